"""A scorer from outside the package, and the crops that a Scene gives it."""

import numpy as np
import pytest
from PIL import Image
from toy_scorer import GloomScorer

from veriground import Grounder, Scene
from veriground.scorers import registry


@pytest.fixture
def with_toy(monkeypatch):
    monkeypatch.setattr(registry, "SCORERS", [GloomScorer, *registry.SCORERS])
    return Grounder.load(device="cpu")


def test_a_new_scorers_word_is_judged_blamed_and_drawn(with_toy, cat, photos):
    dark = Image.open(photos / "cat.png").point(lambda level: level // 2)
    found = with_toy.find(dark, "a gloomy cat")
    assert (found.verdict, found.unchecked, found.evidence[0].module) == ("found", (), "gloom")

    absent = with_toy.find(cat, "a gloomy cat")
    assert absent.failed == ("gloomy",)
    assert absent.reason == "There is a cat, but it looks bright, not gloomy."

    # The sheet's second panel is the word's heat map, which is lit only where the word holds.
    sheets = [np.asarray(with_toy.explain(each, "a gloomy cat")) for each in (dark, cat)]
    lit, unlit = (s[100:250, s.shape[1] // 4 + 50 : s.shape[1] // 2 - 50].mean() for s in sheets)
    assert lit > unlit + 50


def test_a_scene_gives_crops_only_while_its_picture_is_at_hand(grounder, photos, tmp_path):
    image, box = Image.open(photos / "cat.png"), (10, 20, 110, 70)
    image.save(path := tmp_path / "cat.png")
    scenes = [grounder.encode(each) for each in (path, path.read_bytes(), image)]
    expected = np.asarray(image.crop(box))
    image.paste("red", box)
    assert all(np.array_equal(scene.crop(box), expected) for scene in scenes)
    assert Scene.from_bytes(scenes[0].to_bytes()).crop(box) is None
    image.save(path)
    assert scenes[0].crop(box) is None

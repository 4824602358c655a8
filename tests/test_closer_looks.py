"""Tiles, the second look at a large photo, and the close-up of a box that is verified."""

import numpy as np
import pytest
from fakes import ask
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from veriground import Scene
from veriground.core.boxes import as_boxes, inside, iou
from veriground.grounding.nouns import _contested
from veriground.scorers.instances import SureDetections
from veriground.scorers.scorer import Detections
from veriground.vision.tiles import Tile, close_up_window, tiles_of, windows

SIDES = st.integers(1, 20_000)
SHARES = st.floats(0, 1)


@given(SIDES, SIDES, SHARES, SHARES)
def test_tiles_lie_in_the_picture_and_cover_it(width, height, x, y):
    found = windows(width, height, thorough=True)
    assert 0 < len(found) <= 24 + 8
    assert (found >= 0).all() and (found <= [width, height] * 2).all()
    point = np.array([x * width, y * height], "f")
    assert ((found[:, :2] <= point) & (point <= found[:, 2:])).all(axis=1).any()


@pytest.mark.parametrize(
    ("size", "tiled"),
    [((640, 480), False), ((1000, 750), False), ((4000, 3000), True), ((800, 200), True)],
)
def test_only_large_photos_and_panoramas_get_a_second_look(size, tiled):
    assert bool(len(windows(*size, thorough=False))) == tiled
    assert len(windows(*size, thorough=False)) == len(windows(*size[::-1], thorough=False))


@given(SIDES, SIDES, st.tuples(*[SHARES] * 4))
def test_a_close_up_holds_its_box(width, height, shares):
    corners = np.sort(np.reshape(shares, (2, 2)), axis=0) * [width, height]
    box = as_boxes(corners.round())[0]
    if (window := close_up_window(box, width, height)) is not None:
        assert (window[:2] <= box[:2]).all() and (box[2:] <= window[2:]).all()
        assert (window >= 0).all() and (window[2:] <= [width, height]).all()


def test_a_tile_holds_only_the_boxes_that_its_inner_edges_do_not_cut():
    whole = Scene(None, 100, 100, False, "fake", {})
    boxes = as_boxes([(0, 0, 30, 30), (30, 30, 60, 50), (20, 20, 40, 40), (70, 70, 90, 90)])
    held = Tile(as_boxes([0, 0, 60, 60])[0], whole).holds(boxes, whole)
    assert held.tolist() == [True, False, True, False]


@pytest.mark.parametrize(
    ("own", "other", "is_class", "lead", "loses"),
    [
        (-5, 6, True, -1, True),  # DETR is sure of another class.
        (6, 6, True, -1, False),  # A person who fills a bed's box is still a person.
        (-9, -5, True, -1, False),  # DETR saw nothing there.
        (-5, 6, False, -1, False),  # DETR may call a van a truck.
        (-5, 6, True, 2.5, False),  # SigLIP 2 is sure of the noun.
    ],
)
def test_a_class_loses_only_the_boxes_that_are_surely_anothers(own, other, is_class, lead, loses):
    own, other = np.array([own], "f"), np.array([other], "f")
    loss = np.max(_contested(Detections(own, other, own, other, is_class, lead)))
    assert loss > 4 if loses else loss < 0.5


def test_two_sure_detections_are_two_things_and_the_box_round_both_is_none():
    couple = as_boxes([(0, 10, 60, 100), (25, 15, 100, 100)])
    boxes = np.vstack([as_boxes([0, 10, 100, 100]), couple])
    sure = SureDetections(boxes, couple, np.array([5.0, 4.0]))
    logits = sure.boxes(np.array([3.0, 0.5, 1.0], "f"))
    assert logits[0] < 1 < logits[1:].min() and logits.max() <= 3
    assert (sure.instances(np.array([-5, 3, -5], "f"), logits)[1:] > 0).all()


def test_a_nested_box_is_a_further_match_only_of_a_person():
    def count(noun):
        return len(ask([((0, 0, 90, 90), noun), ((5, 5, 30, 30), noun)], f"a {noun}").matches)

    assert (count("lamp"), count("person")) == (1, 2)


@pytest.fixture(scope="module")
def large(grounder, photos):
    """A 12-megapixel picture of coffee, with a cat 330 pixels wide in it, and the cat's box."""
    picture = Image.open(photos / "coffee.png").convert("RGB").resize((4000, 3000))
    picture.paste(Image.open(photos / "cat.png").resize((330, 220)), (300, 2500))
    return grounder.encode(picture), as_boxes([300, 2500, 630, 2720])


def test_a_small_thing_in_a_large_photo_is_found_and_cannot_be_denied(grounder, large):
    scene, box = large
    found = grounder.find(scene, "a cat")
    assert found.found and len(found.matches) == 1 and iou(as_boxes(found.box), box) > 0.5
    assert grounder.find(scene, "no cat").verdict == "absent"
    assert grounder.find(scene, "a bus").verdict == "absent"
    assert inside(as_boxes(grounder.find(scene, "a cup").box), box) == 0


def test_a_given_box_is_judged_from_its_pixels(grounder, large):
    scene, box = large
    assert grounder.verify(scene, "a cat", box).box == (300, 2500, 630, 2720)
    assert grounder.verify(scene, "a cup", box).failed == ("cup",)
    speck = grounder.verify(scene, "a cat", (400, 2600, 408, 2608))
    assert speck.verdict == "unsure" and "8x8 pixels, is too small" in speck.reason
    stored = grounder.verify(Scene.from_bytes(scene.to_bytes()), "a bus", (300, 2500, 400, 2600))
    assert stored.verdict == "unsure" and "without the picture" in stored.reason


def test_a_thorough_scene_answers_alone(grounder, photos):
    thorough = grounder.with_thorough()
    scene = thorough.encode(photos / "astronaut.png")
    stored = Scene.from_bytes(scene.to_bytes())
    assert len(tiles_of(stored)) == 5
    phrases = "a woman in an orange suit", "a person in a green suit", "two people", "a helmet"
    results = [thorough.find(scene, phrase) for phrase in phrases]
    assert [each.verdict for each in results] == ["found", "absent", "absent", "found"]
    assert [grounder.find(stored, phrase) for phrase in phrases] == results
    assert thorough.explain(stored, phrases[0]).width > 0

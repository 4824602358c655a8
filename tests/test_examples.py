"""A photo in place of a phrase."""

import json
import pickle
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import overlap
from PIL import Image, ImageOps

from veriground import InputError
from veriground.cli.examples import add_like
from veriground.grounding.grounder import with_policy
from veriground.jobs.stamps import stamp_of

CUP = 170, 15, 410, 300


@pytest.fixture(scope="module")
def mine(grounder, coffee):
    return grounder.with_example("my cup", coffee, CUP)


def test_an_example_is_found_in_another_picture_and_not_elsewhere(mine, photos, cat, astronaut):
    both = Image.new("RGB", (1050, 400))
    both.paste(Image.open(photos / "cat.png"))
    both.paste(ImageOps.mirror(Image.open(photos / "coffee.png")), (450, 0))
    found = mine.find(both, "my cup")
    assert found.score > 0.8 and overlap(found.box, (640, 15, 880, 300)) > 0.6
    assert len(found.matches) == 1 and found.evidence[0].module == "example"
    for other in (cat, astronaut):
        missing = mine.find(other, "my cup")
        assert missing.verdict == "absent" and missing.failed == ("my cup",) and not missing.box


def test_other_phrases_and_the_first_grounder_are_unchanged(mine, grounder, cat, coffee):
    assert mine.find(cat, "a cat") == grounder.find(cat, "a cat")
    assert grounder.find(coffee, "my cup").evidence[0].module != "example"


def test_without_a_box_the_example_is_the_main_thing(grounder, astronaut, coffee):
    mine = grounder.with_example("it", astronaut)
    assert overlap(mine.find(astronaut, "it").box, grounder.find(astronaut, "a person").box) > 0.6
    assert not mine.find(coffee, "it").found


def test_a_small_example_is_read_from_a_crop(grounder, photos, cat, coffee):
    large = Image.new("RGB", (3000, 2000), "white")
    large.paste(Image.open(photos / "cat.png"), (2500, 100))
    mine = grounder.with_example("it", large, (2500, 100, 2951, 400))
    assert mine.find(cat, "it").score > 0.8 and not mine.find(coffee, "it").found


def test_an_example_travels_and_changes_the_stamp(mine, grounder, coffee):
    strict = with_policy(mine, threshold=0.8)
    assert pickle.loads(pickle.dumps(strict)).find(coffee, "my cup") == strict.find(
        coffee, "my cup"
    )
    other = grounder.with_example("my cup", coffee, (0, 0, 600, 400))
    assert len({stamp_of(each) for each in (grounder, mine, other)}) == 3


def test_what_an_example_cannot_do_is_named(mine, fast, cat):
    with pytest.raises(InputError, match="leave out --fast"):
        fast.with_example("it", cat)
    with pytest.raises(InputError, match="outside the picture"):
        mine.with_example("it", cat, (900, 900, 950, 950))
    with pytest.raises(InputError, match="is an example"):
        mine.explain(cat, "my cup")
    old = replace(cat, maps={k: v for k, v in cat.maps.items() if not k.startswith("siglip")})
    assert mine.find(old, "my cup").verdict == "unsure"


def test_each_box_belongs_to_the_like_before_it(capsys):
    add_like(parser := ArgumentParser(), "")
    one, two = parser.parse_args("--like a.jpg --like mug=b.jpg --box 1 2 30 40.5".split()).like
    assert (one.name, one.phrase) == ("a", "like a.jpg")
    assert (two.name, two.phrase) == ("mug", "like b.jpg [1, 2, 30, 40.5]")
    with pytest.raises(SystemExit):
        parser.parse_args("--box 1 2 3 4".split())
    assert "must follow a --like" in capsys.readouterr().err


def test_find_and_label_take_an_example(cli, photos):
    like = "--like", f"mug={photos / 'coffee.png'}", "--box", *CUP
    (row,) = cli("find", photos / "coffee.png", *like, "--json").rows
    assert row["verdict"] == "found" and overlap(row["box"], CUP) > 0.6
    assert cli("find", photos / "coffee.png").refused("--like")
    assert cli("label", photos, *like, "--format", "coco", "--out", "labels.json").status == 0
    labels = json.loads(Path("labels.json").read_text())
    names = {each["id"]: Path(each["file_name"]).name for each in labels["images"]}
    assert [each["name"] for each in labels["categories"]] == ["mug"] and len(names) == 3
    assert {names[each["image_id"]] for each in labels["annotations"]} == {"coffee.png"}

"""The library's entry points for many phrases, many pictures and tables. No picture is encoded."""

import shutil
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, read_jsonl, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import veriground
from veriground import Grounder, InputError, Mask, Scene, find_all, find_many, run_batch
from veriground.datasets.cases import read_boxes
from veriground.vision.encoder import Encoder
from veriground.vision.segmenter import Segmenter

STORED = (ROOT / "tests" / "released" / "0.1.0" / "scenes" / "astronaut.scene").read_bytes()
ASTRONAUT = Scene.from_bytes(STORED)
WIDTH, HEIGHT = ASTRONAUT.width, ASTRONAUT.height
PERSON, CORNER = [10, 10, WIDTH * 7 // 10, HEIGHT], [WIDTH * 3 // 4, 0, WIDTH, HEIGHT // 2]


@pytest.fixture(autouse=True)
def encoded(monkeypatch, tmp_path):
    """Lists what gets encoded. Every picture is the astronaut, and every mask its box."""
    names = []

    def encode(self, frame):
        names.append(frame.name)
        return replace(ASTRONAUT, image=frame.name, fingerprint=self.fingerprint)

    def outline(self, picture, size, box):
        return Mask.from_array(np.ones((box[3] - box[1], box[2] - box[0]), bool), box[:2], size)

    monkeypatch.setattr(Encoder, "encode", encode)
    monkeypatch.setattr(Segmenter, "outline", outline)
    monkeypatch.setattr("veriground.jobs.journal.cache_folder", lambda: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    Path("album").mkdir()
    for name in "abc":
        Image.new("RGB", (WIDTH, HEIGHT), "red").save(f"album/{name}.jpg")
    return names


def test_every_public_name_opens_and_is_documented():
    assert all(getattr(veriground, name).__doc__ for name in veriground.__all__)


def test_many_phrases_encode_the_picture_once(fast, encoded):
    phrases = ["a person", "a bus", "a person"]
    results = find_all(fast, "album/a.jpg", iter(phrases))
    assert encoded == ["album/a.jpg"] and [each.found for each in results] == [True, False, True]
    assert results == [fast.find("album/a.jpg", each) for each in phrases]
    assert find_all(fast, "album/a.jpg", "a person") == results[:1]


def test_many_pictures_come_lazily_and_in_order(fast, encoded):
    endless = (f"album/{'abc'[number % 3]}.jpg" for number in count())
    stream = find_many(fast, endless, ["a person", "a bus"])
    assert not encoded
    first = [(Path(a.image).stem, a.found, b.found) for a, b in islice(stream, 5)]
    stream.close()
    assert first == [(name, True, False) for name in "abcab"] and len(encoded) < 20


def test_a_bad_picture_raises_in_its_turn_unless_it_is_handled(fast):
    Path("album/b.jpg").write_text("no picture")
    stream = find_many(fast, "album", "a person")
    assert next(stream)[0].found
    with pytest.raises(InputError, match=r"b\.jpg"):
        next(stream)
    errors = []
    found = find_many(fast, "album", "a person", on_error=errors.append)
    assert [len(each) for each in found] == [1, 0, 1] and "b.jpg" in str(*errors)
    with pytest.raises(InputError, match="empty"):
        find_many(fast, [], [""])


class Centre:
    def ground(self, image, phrases):
        return [(1, 2, 3, 4) if "dog" in phrase else None for phrase in phrases]


def test_any_model_can_be_asked(fast):
    for model in (Centre(), "test_entry_points:Centre"):
        (results,) = find_many(model, ["album/a.jpg"], ["a dog", "a cat"])
        assert [each.box for each in results] == [(1, 2, 3, 4), None]
    with pytest.raises(InputError, match="only a Grounder"):
        find_all(Centre(), fast.encode("album/a.jpg"), ["a dog"])


def test_another_models_boxes_get_masks_too(cli):
    model = "--model", "test_entry_points:Centre"
    cases = write_jsonl(Path("in.jsonl"), [{"image": "album/a.jpg", "phrase": "a dog"}])
    assert cli("batch", cases, "--out", "out.jsonl", *model, "--masks").status == 0
    (row,) = read_jsonl(Path("out.jsonl"))
    assert row["matches"][0]["mask"]["size"] == [HEIGHT, WIDTH]


def table(*boxes, name="in.jsonl"):
    rows = [{"image": "a.jpg", "phrase": "a person", "box": box} for box in boxes]
    return write_jsonl(Path(name), rows)


def test_a_box_column_is_verified(fast, cli):
    cases = table(PERSON, CORNER, None, [0.1, 0.1, 0.5, 0.9], [50, 50, 10, 10], [9e3] * 4)
    counts = run_batch(fast, cases, "out.jsonl", images="album")
    rows = read_jsonl(Path("out.jsonl"))
    for row, box in zip(rows, (PERSON, CORNER), strict=False):
        verified = fast.verify("album/a.jpg", "a person", box).to_dict()
        assert row == verified | {"image": "a.jpg", "given_box": box}
    assert rows[0]["box"] == PERSON and rows[1]["box"] is None and "given_box" not in rows[2]
    for row, cause in zip(rows[3:], ("in pixels", "corners", "outside"), strict=True):
        assert cause in row["error"]
    assert (counts["found"], counts["error"]) == (2, 3)

    command = "batch", cases, "--out", "out.jsonl", "--fast", "--images"
    assert "already has 6" in cli(*command, "album").err
    table(PERSON, PERSON)
    assert "already has 1" in cli(*command, "album").err
    assert [row["verdict"] for row in read_jsonl(Path("out.jsonl"))] == ["found"] * 2
    assert cli(*command, "nowhere").refused("nowhere: no such folder")


def test_another_model_passes_a_box_over_and_says_so(cli):
    model = "--model", "test_entry_points:Centre"
    done = cli("batch", table(PERSON), "--images", "album", "--out", "out.jsonl", *model)
    assert done.status == 0 and "passed over" in done.err
    assert "given_box" not in read_jsonl(Path("out.jsonl"))[0]


FORMS = "[{}, {}, {}, {}]", "{},{},{},{}", "({}, {}, {}, {})", "[ {} {}  {} {}]", "{}; {}; {}; {}"


@given(st.sampled_from(FORMS), st.lists(st.integers(-99, 9999), min_size=4, max_size=4))
def test_a_box_is_read_however_it_is_typed(form, numbers):
    corners = tuple(number / 4 for number in sorted(numbers))
    assert read_boxes(form.format(*corners)) == (corners,)


@given(st.text("[](),;. -1e9nul", max_size=14) | st.integers() | st.lists(st.integers()))
def test_any_cell_gives_boxes_or_a_message(cell):
    try:
        assert all(len(box) == 4 for box in read_boxes(cell))
    except InputError as error:
        assert "x1, y1, x2, y2" in str(error)


@pytest.mark.parametrize("has_journal", [True, False])
def test_rows_with_and_without_masks_are_never_mixed(cli, has_journal):
    command = "batch", table(None, PERSON), "--images", "album", "--out", "out.jsonl", "--fast"
    for masks, continues in [(False, False), (True, False), (True, True), (False, False)]:
        if not has_journal:
            shutil.rmtree("cache", ignore_errors=True)
        done = cli(*command, *["--masks"] * masks)
        assert done.status == 0 and ("continuing" in done.err) == continues
        matches = [row["matches"][0] for row in read_jsonl(Path("out.jsonl"))]
        assert ["mask" in match for match in matches] == [masks] * 2


def test_thorough_answers_are_not_mixed_in(cli):
    command = "batch", table(None), "--images", "album", "--out", "out.jsonl", "--fast"
    cli(*command)
    assert "continuing" not in cli(*command, "--thorough").err
    assert "continuing" in cli(*command, "--thorough").err


def test_the_cases_are_never_overwritten(fast):
    with pytest.raises(InputError, match="would overwrite"):
        run_batch(fast, table(None), "in.jsonl", overwrite=True)


def test_evaluating_and_calibrating_give_what_the_commands_print(fast, cli):
    Path("album/cases.csv").write_text("image,phrase,present\na.jpg,a person,1\nb.jpg,a bus,0\n")
    figures = veriground.evaluate(fast, "album/cases.csv")
    assert figures["all"]["auc"]["value"] == 1 and not list(Path().glob("*.png"))
    assert cli("evaluate", "album/cases.csv", "--fast", "--json").rows == [figures]
    fitted = veriground.calibrate(fast, "album/cases.csv", out="mine")
    assert cli("calibrate", "album/cases.csv", "--fast", "--json").rows == [fitted._asdict()]
    assert Grounder.load("mine", fast=True)._policy.threshold == fitted.threshold


def test_an_audits_options_are_checked_before_any_work(fast):
    with pytest.raises(InputError, match="stage must be one of"):
        veriground.run_audit(fast, "data.jsonl", "run", stage="all")
    assert not Path("run").exists()

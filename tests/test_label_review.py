"""A review exports exactly what the reviewer saw and decided. No network is run."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import read_jsonl, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from labels import LEFT, MIDDLE, RIGHT, SIZE, diamond, fake_album
from PIL import Image

from veriground import Grounder, InputError, LabelReview, Outdated, label
from veriground.datasets.cases import read_cases
from veriground.datasets.decisions import read_object
from veriground.datasets.flagged import Existing, write_flagged
from veriground.datasets.labelled import Export
from veriground.datasets.reviews import add_item, answers_file, read_items, read_judged

CLASSES, DOUBT = {"cat": "a cat", "dog": "a dog"}, "trip/doubt.jpg"
REVIEW = Path("set-review.jsonl")


@pytest.fixture(autouse=True)
def work(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return fake_album(monkeypatch, tmp_path / "album")


@pytest.fixture
def review(fast):
    return LabelReview(label(fast, "album", CLASSES, "set.json").review)


def decide(review, name, *objects, **more):
    rows = [{"class": each, "box": box} for each, box in objects]
    return review.decide(name, review.photo(name)["revision"], rows, **more)


def exported(path="set.json"):
    """Each photo's classes and boxes."""
    coco = json.loads(Path(path).read_text())
    names = {each["id"]: each["name"] for each in coco["categories"]}
    return {
        image["file_name"]: [
            (names[each["category_id"]], (x, y, x + width, y + height))
            for each in coco["annotations"]
            for x, y, width, height in [each["bbox"]]
            if each["image_id"] == image["id"]
        ]
        for image in coco["images"]
    }


def test_every_photo_is_shown_with_all_its_boxes(review):
    states = {"cats.jpg": "sure", "empty.jpg": "sure", "mixed.jpg": "unsure", DOUBT: "unsure"}
    assert review.states() == states and review.classes == ["cat", "dog"]
    assert [tuple(each["box"]) for each in review.photo(DOUBT)["objects"]] == [LEFT, MIDDLE, RIGHT]
    shown = [(each["class"], each["unsure"]) for each in review.photo("mixed.jpg")["objects"]]
    assert shown == [("cat", False), ("dog", True)]
    assert review.file(DOUBT).samefile("album/trip/doubt.jpg")
    with pytest.raises(InputError, match="has no photo"):
        review.file("../set.json")


def test_decisions_are_exported_without_a_model_and_by_label_again(review, fast, monkeypatch):
    moved = (1.25, 2, 30.5, 40)
    review.states()
    decide(review, DOUBT, ("cat", MIDDLE), ("dog", moved))
    decide(review, "cats.jpg")
    decide(review, "empty.jpg", ("dog", RIGHT))
    decide(review, "mixed.jpg", excluded=True)
    assert list(review.states().values()) == ["decided", "decided", "excluded", "decided"]
    expected = {
        "cats.jpg": [],
        "empty.jpg": [("dog", RIGHT)],
        DOUBT: [("cat", MIDDLE), ("dog", moved)],
    }
    with monkeypatch.context() as patch:
        patch.delattr(Grounder, "load")
        report = LabelReview(REVIEW).export()
    assert exported() == expected and (report.excluded, report.unsure) == (1, 0)
    label(fast, "album", CLASSES, "again.json")
    assert exported("again.json") == expected and not list(Path().glob("*backup*"))
    assert [each.present for each in read_judged(REVIEW)] == [True]


def test_a_save_names_what_was_shown(review):
    other_tab, shown = LabelReview(REVIEW), review.photo(DOUBT)
    saved = review.decide(DOUBT, shown["revision"], shown["objects"][:1])
    for tab in (review, other_tab):  # A double click, and a tab that is out of date.
        with pytest.raises(Outdated):
            tab.decide(DOUBT, shown["revision"], [])
    with pytest.raises(Outdated):
        review.decide("empty.jpg", saved["revision"], [])
    assert other_tab.photo(DOUBT) == saved and other_tab.states()[DOUBT] == "decided"
    undone = other_tab.decide(DOUBT, saved["revision"], None)
    assert undone["objects"] == shown["objects"] and review.states()[DOUBT] == "unsure"


def test_undo_takes_back_one_decision_at_a_time(review):
    first = decide(review, DOUBT, ("cat", LEFT))
    second = decide(review, DOUBT, ("dog", RIGHT))
    shown = review.decide(DOUBT, second["revision"], None, excluded=True)
    assert (shown["state"], shown["objects"]) == ("excluded", second["objects"])
    for earlier in (second, first):
        shown = LabelReview(REVIEW).decide(DOUBT, shown["revision"], None)
        assert (shown["state"], shown["objects"]) == ("decided", earlier["objects"])
        assert shown["revision"] != earlier["revision"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"class": "bird"}, "not one of the classes"),
        ({"box": [200, 0, 300, 9]}, "covers nothing"),
        ({"box": [0, 0, float("nan"), 9]}, '"box" must be'),
        ({"box": None}, 'needs "class" and "box"'),
        ({"mask": diamond(LEFT, (60, 60)).to_dict()}, "compressed RLE"),
        ({"mask": {"size": [80, 120], "counts": "0oooo3"}}, "compressed RLE"),
        ({"mask": "yes"}, '"mask" needs'),
        ({"polygons": [[1, 2, 3]]}, '"polygons" must be'),
    ],
)
def test_a_bad_object_saves_nothing(review, row, cause):
    before, revision = REVIEW.read_bytes(), review.photo(DOUBT)["revision"]
    with pytest.raises(InputError, match=cause):
        review.decide(DOUBT, revision, [{"class": "cat", "box": LEFT} | row])
    assert REVIEW.read_bytes() == before


@given(st.tuples(*[st.floats(-50, 119)] * 2, *[st.floats(1, 200)] * 2))
def test_a_decided_box_lies_in_the_photo_and_reads_back_the_same(shape):
    x, y, width, height = shape
    row = {"class": "cat", "box": [x, min(y, 79), max(x + width, 1), max(y + height, 1)]}
    x1, y1, x2, y2 = box = read_object(row, CLASSES, *SIZE)[1].box
    assert 0 <= x1 < x2 <= SIZE[0] and 0 <= y1 < y2 <= SIZE[1]
    assert read_object(row | {"box": box}, CLASSES, *SIZE)[1].box == box


def test_a_mask_stays_with_its_box_and_a_new_box_gets_one_from_the_next_run(fast, work):
    def masks():
        return [each.get("mask") for each in review.photo("cats.jpg")["objects"]]

    review = LabelReview(label(fast.with_masks(), "album", CLASSES, "set.json").review)
    drawn = {"class": "dog", "box": MIDDLE, "polygons": [[[44, 20], [76, 20], [76, 60]]]}
    objects = [{"class": "cat", "box": LEFT}, {"class": "cat", "box": RIGHT}, drawn]
    review.decide("cats.jpg", review.photo("cats.jpg")["revision"], objects)
    assert masks()[:2] == [diamond(LEFT).to_dict(), None]
    assert review.export().notes == ["Objects without a mask, outlined by their boxes: 1"]
    triangle = json.loads(Path("set.json").read_text())["annotations"][2]
    assert triangle["area"] == pytest.approx(32 * 40 / 2, rel=0.05)
    work.clear()
    label(fast.with_masks(), "album", CLASSES, "set.json")
    assert work == [RIGHT] and masks()[1] == diamond(RIGHT).to_dict()


def test_a_decision_says_nothing_of_a_new_class_or_of_another_picture(review, fast):
    decide(review, "mixed.jpg", ("cat", MIDDLE))
    label(fast, "album", {"puss": "a cat", "hound": ["a dog", "a wolf"]}, "set.json")
    shown = [(each["class"], each["unsure"]) for each in review.photo("mixed.jpg")["objects"]]
    assert shown == [("puss", False), ("hound", True)]
    write_jsonl(REVIEW, [row | {"size": [240, 160]} for row in read_jsonl(REVIEW)])
    assert "has changed size" in review.export().notes[0]
    assert exported()["mixed.jpg"] == [("puss", LEFT)]


def test_an_accepted_question_exports_the_boxes_that_it_showed(review):
    asked = read_items(REVIEW)[-1]
    assert asked.boxes == (LEFT, MIDDLE, RIGHT)
    add_item(REVIEW, replace(asked, present=True, boxes=asked.boxes[:2]))
    review.export()
    assert exported()[DOUBT] == [("dog", LEFT), ("dog", MIDDLE)]


def test_a_review_of_the_first_release_keeps_its_answers(fast):
    row = {"version": 1, "image": f"album/{DOUBT}", "phrase": "a dog", "box": LEFT}
    rows = [row | {"present": True}, row | {"image": "album/mixed.jpg", "present": False}]
    assert not LabelReview.exists(write_jsonl(REVIEW, rows))
    assert label(fast, "album", CLASSES, "set.json").unsure == 0 and read_jsonl(REVIEW)[1:]
    assert len(exported()[DOUBT]) == 3 and exported()["mixed.jpg"] == [("cat", LEFT)]


def test_a_review_moves_with_its_photos_and_names_a_backup(review):
    decide(review, DOUBT, ("dog", LEFT))
    Path("moved").mkdir()
    for name in ("album", *Path().glob("set*")):
        shutil.move(name, "moved")
    Path("moved/set.json").write_text("corrected elsewhere")
    moved = LabelReview("moved" / REVIEW)
    assert "set.backup-1.json" in moved.export().notes[0]
    assert exported("moved/set.json")[DOUBT] == [("dog", LEFT)]
    assert moved.export(format="yolo", split=0.5).out.samefile("moved/set-yolo")
    assert all(Image.open(each).size == SIZE for each in Path("moved/set-yolo").rglob("*.jpg"))


def test_flags_on_a_data_set_are_reviewed_and_the_rest_stays_as_it_was():
    fine, crowd = [4.5, 10.25, 36, 50], {"category_id": 18, "iscrowd": 1, "bbox": [0, 0, 9, 9]}
    twins = [{"class": name, "box": fine} for name in CLASSES]
    photos = [
        Existing("cats.jpg", SIZE, twins, 7, crowds=[crowd]),
        Existing("empty.jpg", SIZE, [], 3),
        Existing("mixed.jpg", SIZE, [{"class": "cat", "box": RIGHT}], 99),
    ]
    flags = [
        {"image": "mixed.jpg", "kind": "wrong-class", "score": 0.9, "class": "cat", "box": RIGHT},
        {"image": "empty.jpg", "kind": "missing", "score": 0.8},
    ]
    out, export = Path("flags.jsonl"), Export(Path("set.json").absolute())
    write_flagged(out, Path("album"), {"cat": 17, "dog": 18}, photos, flags, export)
    review = LabelReview(out)
    assert [*review.states().items()] == [
        ("mixed.jpg", "flagged"),
        ("empty.jpg", "flagged"),
        ("cats.jpg", "sure"),
    ]
    assert review.photo("empty.jpg")["flags"] == [{"kind": "missing", "score": 0.8}]
    decide(review, "mixed.jpg", ("dog", RIGHT))
    write_flagged(out, Path("album"), {"cat": 17, "dog": 18}, photos, [], export)
    review.export()
    assert exported()["mixed.jpg"] == [("dog", RIGHT)] and not list(Path().glob("*backup*"))
    assert exported()["cats.jpg"][:2] == [("cat", tuple(fine)), ("dog", tuple(fine))]
    rows = json.loads(Path("set.json").read_text())["annotations"]
    kept = [(each["image_id"], each["category_id"], each["iscrowd"]) for each in rows]
    assert kept == [(7, 17, 0), (7, 18, 0), (7, 18, 1), (99, 18, 0)]


def test_a_split_data_set_with_no_flags_keeps_its_parts():
    photos = [
        Existing("cats.jpg", SIZE, [], part="train"),
        Existing("empty.jpg", SIZE, [], part="val"),
    ]
    write_flagged(
        REVIEW, Path("album"), ["cat"], photos, [], Export(Path("set").absolute(), "yolo")
    )
    assert LabelReview(REVIEW).export().parts == {"train": 1, "val": 1}
    assert Path("set/labels/val/empty.txt").exists() and read_items(REVIEW) == []


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_answers_on_a_cases_file_go_beside_it(suffix):
    cases = write_jsonl(Path("cases.jsonl"), [{"image": "a.jpg", "phrase": "a", "present": True}])
    if suffix == ".csv":
        (cases := Path("cases.csv")).write_text("image;phrase;present\na.jpg;a;yes\n")
    before, review = cases.read_bytes(), answers_file(cases)
    add_item(review, replace(read_items(review)[0], present=False, reviewed=True))
    assert answers_file(cases) == answers_file(review) == review != cases
    assert cases.read_bytes() == before and read_cases(cases)[0].present
    assert [each.present for each in read_judged(review)] == [False]

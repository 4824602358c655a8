"""The two checks, from their verdicts' logic to their commands."""

import base64
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from fakes import ask
from helpers import read_jsonl, write_jsonl
from PIL import Image

from veriground import LabelReview, check_caption
from veriground.checks import captions, labels
from veriground.checks.caption_verdicts import Answered, claims_of
from veriground.checks.class_scores import ClassScores, Opinion, class_phrases, withheld_classes
from veriground.checks.label_ranking import Classes, ranked
from veriground.checks.suspects import Labels, suspects
from veriground.checks.word_evidence import Word
from veriground.core.boxes import as_boxes
from veriground.datasets.object_labels import Label, LabelledPhoto
from veriground.jobs import journal
from veriground.language.captions import split_caption

CAPTION = (
    "The image shows a smiling woman in {} suit. She appears to be an astronaut. Behind her is a "
    "flag, creating a proud and hopeful mood."
)


@pytest.fixture(autouse=True)
def own_journals(monkeypatch, tmp_path):
    monkeypatch.setattr(journal, "cache_folder", lambda: tmp_path / "cache")


def test_a_true_caption_passes_and_a_false_word_is_named(grounder, astronaut):
    true = check_caption(grounder, astronaut, CAPTION.format("an orange"))
    assert true.verdict == "found" and "creating a proud and hopeful mood" in true.unchecked
    false = check_caption(grounder, astronaut, caption := CAPTION.format("a green"))
    (claim,) = (each for each in false.claims if each.verdict == "absent")
    assert false.failed == ("green",) and caption[slice(*claim.span)] == "green suit"
    assert [caption[slice(*span)] for span in claim.failed_spans] == ["green"]
    answer = grounder.find(astronaut, claim.phrase).to_dict()
    assert answer.items() <= claim.to_dict().items()


def verdicts(caption):
    """On a picture of one dog, where every word that fails is plainly false."""
    answers = []
    for statement in split_caption(caption).statements:
        result = ask([((0, 0, 50, 50), "dog")], statement.phrase)
        spans = ((item, statement.source(item.span)) for item in result.evidence)
        own = [Word(item, span, {"doubt": 20 * (not item.holds)}) for item, span in spans if span]
        answers.append(Answered(statement, result, own))
    return {claim.phrase: claim.verdict for claim in claims_of(answers)}


def test_a_guess_is_never_false():
    assert verdicts("A dog, and possibly a cat.") == {"a dog": "found", "a cat": "unsure"}


def test_nothing_is_asked_of_a_thing_that_is_not_there():
    assert verdicts("A cat is sleeping.") == {"a cat": "absent", "the cat sleeping": "unsure"}


def test_the_command_exits_1_for_a_false_caption(cli, photos):
    assert cli("check", photos / "cat.png", "A cat. The mood is calm.").status == 0
    done = cli("check", photos / "cat.png", "A cat. Next to it is a giraffe.", "--json")
    assert done.status == 1 and done.rows[0]["failed"] == ["giraffe"]
    assert cli("check", photos / "cat.png").refused("caption")
    assert cli("check", photos / "cat.png", " ").refused("no words")


def test_a_file_of_pairs_goes_on_past_bad_rows_and_is_not_checked_twice(cli, photos, monkeypatch):
    pairs = [("cat.png", "A cat."), ("gone.png", "A cat."), ("cat.png", ""), ("cat.png", "A bus.")]
    file = write_jsonl(Path("pairs.jsonl"), [{"image": i, "caption": c} for i, c in pairs])
    command = "check", file, "--images", photos, "--out", "out.jsonl"
    done, rows = cli(*command), read_jsonl(Path("out.jsonl"))
    assert done.status == 2 and "gone.png" in done.err and "line 3" in done.err
    assert [row.get("verdict") for row in rows] == ["found", None, None, "absent"]
    monkeypatch.setattr(captions, "check_caption", None)
    assert cli(*command, "--json").rows == rows


A, B = (0, 0, 40, 40), (50, 0, 90, 40)
NAMES = ["cat", "dog"]


def flags(labelled, seen, crowds=(), copies=1, names=NAMES):
    """For a photo with these labels, on which only the things in `seen` show."""
    fits = np.array([[6.0 if name == each else -7 for name, _ in seen] for each in NAMES])
    boxes = as_boxes([box for _, box in seen])
    scores = ClassScores(Opinion(boxes, fits), fits, Opinion(boxes, fits / 3), (100, 100))
    rows = np.array([NAMES.index(name) for name, _ in labelled], int)
    given = Labels(as_boxes([box for _, box in labelled]), rows)
    found = suspects(scores, given, [(NAMES.index(n), np.array(box)) for n, box in crowds])
    found = [each | ({"class": NAMES[each["class"]]} if "class" in each else {}) for each in found]
    photo = LabelledPhoto(Path(), None, [Label(*each) for each in labelled])
    evidence = {"suspects": found, "looks": [], "matrix": np.eye(2, 3)}

    def examined():
        return [("a.jpg", photo, evidence)] * copies

    found = ranked(examined, Classes(examined, names))
    return [(f.kind, f.name, f.suggested_name, f.suggested_box) for f in found if f.score > 0.3]


def test_each_fault_gets_one_flag_with_its_remedy():
    seen = [("cat", A), ("dog", B)]
    assert flags(seen, seen) == []
    assert flags([("dog", A), ("dog", B)], seen) == [("class", "dog", "cat", A)]
    assert flags([("cat", A)], seen) == [("missing", None, "dog", B)]
    assert flags([("cat", (15, 10, 45, 60)), ("dog", B)], seen) == [("box", "cat", "cat", A)]


def test_nothing_is_missing_from_a_crowd_or_from_a_class_that_nobody_labelled():
    assert flags([], [("dog", B)], crowds=[("dog", (45, 0, 100, 50))]) == []
    assert flags([], [("dog", B)], copies=100) == []


def test_a_class_whose_name_never_fits_is_not_flagged_throughout():
    assert flags([("dog", A)], [("cat", A)], copies=20) == []


def test_classes_without_meaningful_names_are_told_apart_by_their_looks():
    names, kinds = "aaaaabbbbbb", "aaaaabbbbba"
    looks = [np.int8([100, 0] if kind == "a" else [0, 100]) for kind in kinds]
    evidence = {"suspects": [], "matrix": np.eye(2, 3)}
    evidence["looks"] = [(at, base64.b64encode(look)) for at, look in enumerate(looks)]
    photo = LabelledPhoto(Path(), None, [Label(name, A, id=at) for at, name in enumerate(names)])

    def examined():
        return [("a.jpg", photo, evidence)]

    assert [(f.id, f.suggested_name) for f in ranked(examined, Classes(examined, []))] == [
        (10, "a")
    ]


def test_check_labels_writes_a_review_and_a_sheet_and_resumes(cli, photos, monkeypatch):
    for name in ("cat", "coffee"):
        shutil.copy(photos / f"{name}.png", f"{name}.png")
    boxes = [(1, 2, [0, 0, 420, 300]), (2, 3, [170, 15, 240, 290]), (2, 3, [9, 9, 0, 50])]
    data = {
        "images": [
            {"id": n, "file_name": f"{x}.png"} for n, x in enumerate(["cat", "coffee", "gone"], 1)
        ],
        "categories": [{"id": n, "name": x} for n, x in enumerate(["Cat", "Dog", "coffee_cup"], 1)],
        "annotations": [{"image_id": i, "category_id": c, "bbox": box} for i, c, box in boxes],
    }
    Path("set.json").write_text(json.dumps(data))
    done = cli("check-labels", "set.json", "--images", ".", "--json")
    assert done.status == 2 and "gone.png" in done.err
    rows = read_jsonl(Path("set-flags.jsonl"))
    assert [(row["image"], row["kind"]) for row in rows[:2]] == [
        ("coffee.png", "box"),
        ("cat.png", "class"),
    ]
    assert rows[1]["suggestion"] == {"class": "Cat", "box": [0, 0, 420, 300]}
    assert Image.open("set-flags.png").width > 500
    assert list(LabelReview("set-flags.jsonl").states()) == ["coffee.png", "cat.png"]
    monkeypatch.setattr(labels, "examine", lambda *_: {"error": "gone.png"})
    assert cli("check-labels", "set.json", "--json").rows == done.rows
    assert cli("check-labels", "set.json", "--class", "cow=a cow").refused("no class 'cow'")


def test_a_class_that_no_picture_shows_of_a_person_is_not_judged(grounder):
    names = ["Muslim_woman", "asian", "dog", "class_3", "no-helmet"]
    assert class_phrases(grounder, names, {"class_3": "a cup"}) == {
        "dog": "dog",
        "class_3": "a cup",
    }
    assert withheld_classes(grounder, names, {}) == names[:2]

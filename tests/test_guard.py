import pytest
from helpers import read_jsonl, write_jsonl

from veriground import Grounder, Guard, InputError

PERSON, SHUTTLE = (20, 15, 365, 510), (355, 0, 470, 290)


class Boxer:
    def ground(self, image, phrases):
        odd = {"nothing": None, "babble": "unreadable", "three": (1, 2, 3)}
        return [odd.get(phrase, PERSON) for phrase in phrases]


def broken(image, phrases):
    return 1 / 0


def test_verify_judges_the_box_that_it_is_given(grounder, astronaut):
    found = grounder.verify(astronaut, "a person in an orange suit", PERSON)
    assert found.verdict == "found" and found.box == PERSON
    assert grounder.verify(astronaut, "a person in a green suit", PERSON).failed == ("green",)
    elsewhere = grounder.verify(astronaut, "a person in an orange suit", SHUTTLE)
    assert elsewhere.failed == ("person",) and elsewhere.closest == SHUTTLE
    assert grounder.verify(astronaut, "no people", PERSON).verdict == "absent"
    assert grounder.verify(astronaut, "no people", SHUTTLE).verdict == "found"
    assert grounder.verify(astronaut, "a theodolite", PERSON).failed == ("theodolite",)
    assert grounder.verify(astronaut, "a space shuttle", SHUTTLE).verdict == "found"
    assert Grounder.load(fast=True).verify(astronaut, "a theodolite", PERSON).verdict == "unsure"
    for bad in ((1, 2, 3), (9, 9, 1, 1), (600, 600, 700, 700), "box", (0, 0, float("nan"), 5)):
        with pytest.raises(InputError, match="box"):
            grounder.verify(astronaut, "a person", bad)


def test_the_guard_keeps_a_true_box_and_names_a_false_word(grounder, photos):
    guard, photo = Guard(Boxer(), grounder), photos / "astronaut.png"
    assert guard.find(photo, "a person in an orange suit").box == PERSON
    false = guard.find(photo, "a dog")
    assert (false.verdict, false.box, false.failed, false.image) == (
        "absent",
        None,
        ("dog",),
        str(photo),
    )
    assert guard.find(photo, "a forklift").failed == ("forklift",)
    assert guard.find(photo, "nothing").verdict == "absent"
    with pytest.raises(InputError, match="unreadable"):
        guard.find(photo, "three")


def test_another_model_in_each_command(cli, photos, tmp_path):
    photo, model = photos / "astronaut.png", ("--model", "test_guard:Boxer")
    assert cli("find", photo, "a dog", *model).status == 0
    assert cli("find", photo, "a dog", *model, "--guard", "--fast").status == 1
    babble = cli("find", photo, "babble", *model, "--json")
    assert babble.status == 2 and set(babble.rows[0]) == {"image", "phrase", "error"}
    assert cli("find", photo, "a dog", "--model", "test_guard:broken").refused("ZeroDivisionError")
    assert cli("find", photo, "a dog", "--model", "nonsense").refused("no such model")
    cases = [{"image": photo, "phrase": "a person", "present": True, "boxes": [PERSON]}]
    write_jsonl(
        tmp_path / "cases.jsonl", [*cases, {"image": photo, "phrase": "a dog", "present": False}]
    )
    plain = cli("evaluate", "cases.jsonl", *model, "--json", "--out", "out.jsonl")
    figures = plain.rows[0]["all"]
    assert plain.status == 0 and "auc" not in figures
    assert (figures["found"]["value"], figures["rejected"]["value"]) == (1, 0)
    guarded = "batch", "cases.jsonl", "--out", "out.jsonl", *model, "--guard", "--fast"
    assert cli(*guarded).refused("holds answers of test_guard:Boxer")
    assert cli(*guarded, "--overwrite").status == 0 and "already has 2" in cli(*guarded).err
    assert [row["verdict"] for row in read_jsonl(tmp_path / "out.jsonl")] == ["found", "absent"]


def test_an_entry_point_names_a_model(cli, photos, tmp_path, monkeypatch):
    (package := tmp_path / "theirs-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: theirs\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[veriground.models]\nboxer = test_guard:Boxer\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert cli("find", photos / "astronaut.png", "x", "--model", "boxer", "--json").rows[0][
        "box"
    ] == [*PERSON]

"""True and false phrases that the calibration takes from captions."""

from pathlib import Path

from veriground.datasets.annotations import Caption, Photo
from veriground.training.open.company import company_cases
from veriground.training.open.counted import counted_cases
from veriground.training.open.mined import mined_cases
from veriground.training.open.supports import support_cases


def cases(*captions, mine=mined_cases):
    photos = [Photo(Path(f"{at}.jpg"), (Caption(text),)) for at, text in enumerate(captions)]
    return {(int(path.stem), phrase, present) for path, phrase, present in mine(photos)}


def test_a_word_is_false_of_a_photo_that_has_its_things_and_no_form_of_it():
    chasing = ["A brown dog chases a ball."] * 3
    found = cases(*chasing, "A dog near a ball.", "A dog has chased a cat past a ball.", "A dog.")
    phrase = "a dog chasing a ball"
    assert found == {*((at, phrase, True) for at in range(3)), (3, phrase, False)}


def test_words_with_listed_rivals_rare_words_and_denials_are_left_out():
    said = "A wet dog splashing and not digging."
    found = cases(said, said, said, "A dog sniffing.", "A dog.")
    assert {phrase for _, phrase, _ in found} == {"a dog splashing"}


def test_the_false_class_is_absent_and_keeps_company_with_one_that_is_there():
    pictured = ["car bus truck bicycle train"] * 2 + ["car", "cup fork knife spoon bowl"]
    photos = [
        Photo(Path(f"{at}.jpg"), objects=tuple((name, (0, 0, 9, 9)) for name in names.split()))
        for at, names in enumerate(pictured)
    ]
    asked = {present: phrase for path, phrase, present in company_cases(photos) if path.stem == "2"}
    assert asked[True] == "a car" and asked[False] in ("a bus", "a truck", "a bicycle", "a train")


def test_a_count_is_taken_only_where_nothing_casts_doubt_on_it():
    def photo(name, *texts, sides=()):
        objects = tuple(("cup", (0, 0, side, side)) for side in sides)
        return Photo(Path(f"{name}.jpg"), tuple(map(Caption, texts)), objects=objects)

    photos = [
        photo("agreed", "Two dogs run.", "Two brown dogs in a field."),
        photo("disputed", "Two dogs run.", "Three dogs run."),
        photo("more", "Two dogs chase another dog.", "Two dogs run."),
        photo("boxed", sides=(50, 60, 70)),
        photo("tiny", sides=(50, 5)),
    ]
    assert {(path.stem, *case) for path, *case in counted_cases(photos)} == {
        *(("agreed", "2 dogs", True), ("agreed", "3 dogs", False)),
        *(("boxed", "3 cups", True), ("boxed", "4 cups", False)),
    }


def test_a_thing_is_on_no_other_support_than_its_captions_say():
    said = "A cat on a bed by a table and a couch.", "A boy in the air over the grass.", "A dog."
    found = cases(*said, mine=support_cases)
    assert {case for case in found if case[2]} == {(0, "a cat on the bed", True)}
    assert {(at, phrase) for at, phrase, present in found if not present} == {
        *((0, f"a cat on the {other}") for other in ("table", "floor", "ground")),
        *((1, f"a person on the {other}") for other in ("grass", "floor", "ground")),
    }


def test_a_class_that_is_there_only_as_a_crowd_is_not_called_absent():
    boxed = [(name, (0, 0, 9, 9)) for name in ("kite", "person")]
    photos = [
        Photo(Path("0.jpg"), objects=tuple(boxed)),
        Photo(Path("1.jpg"), objects=tuple(boxed[:1]), crowds=frozenset(["person"])),
    ]
    assert not list(company_cases(photos))

"""Questions that name no thing, on real photos with the shipped weights."""

import pytest
from helpers import overlap
from PIL import Image
from skimage import data as samples

from veriground import Grounder
from veriground.grounding.grounder import engine_of
from veriground.grounding.texts import as_caption

CUP = (171, 18, 411, 307)


def test_a_question_boxes_and_names_what_it_asks_for(grounder, coffee):
    result = grounder.find(coffee, "what is on the saucer?")
    assert result.found
    assert overlap(result.box, CUP) > 0.5
    assert "cup" in result.evidence[0].read_as
    assert "looks most like a" in result.reason


def test_what_is_worn_is_clothes_and_not_the_wearer(grounder, astronaut):
    worn, suit = (grounder.find(astronaut, p) for p in ("what is she wearing?", "an orange suit"))
    assert overlap(worn.box, suit.box) > 0.8


@pytest.mark.parametrize(
    ("phrase", "reason"),
    [
        ("what is the cat holding?", "Nothing is held by"),
        ("what is on the zebra?", "There is no zebra."),
    ],
)
def test_a_question_with_no_answer_is_absent(grounder, cat, phrase, reason):
    result = grounder.find(cat, phrase)
    assert result.verdict == "absent"
    assert result.reason.startswith(reason)


def test_a_question_about_colour_names_it(grounder, astronaut):
    result = grounder.find(astronaut, "what colour is her suit?")
    assert (result.evidence[0].words, result.evidence[0].read_as) == ("colour", "orange")
    assert result.reason.endswith("looks mostly orange.")


@pytest.mark.parametrize("thing", ["the woman", "her face", "her hand", "she", "this one"])
def test_the_colour_of_a_person_is_not_named(grounder, astronaut, thing):
    result = grounder.find(astronaut, f"what colour is {thing}?")
    assert "looks mostly" not in result.reason
    assert not any(item.module == "colour" for item in result.evidence)


def test_a_grey_picture_has_no_colour_to_name(grounder):
    result = grounder.find(Image.fromarray(samples.coffee()).convert("L"), "what colour is the cup")
    assert result.found and result.unchecked == ("colour",)


def test_a_choice_between_two_things_says_which(grounder, coffee):
    close = grounder.find(coffee, "which is taller, the saucer or the cup?")
    assert len(close.matches) == 1
    for asked, meant in (("bigger", "cup"), ("smaller", "spoon")):
        result = grounder.find(coffee, f"which is {asked}, the spoon or the cup?")
        assert result.found and result.reason.endswith(f"It is the {meant}.")


def test_an_answer_does_not_depend_on_an_earlier_question(grounder, photos):
    asked = "what is under the cup?", "what is on the saucer?"
    answers = []
    for order in (asked, asked[::-1]):
        scene = grounder.encode(photos / "coffee.png")
        answers.append({phrase: grounder.find(scene, phrase).score for phrase in order})
    assert answers[0] == answers[1]


def test_fast_answers_a_question_without_naming_the_thing(photos):
    result = Grounder.load(fast=True).find(photos / "coffee.png", "what is on the table?")
    assert result.unchecked == ()
    assert result.evidence[0].read_as is None


@pytest.mark.parametrize(
    ("phrase", "caption"),
    [
        ("Find the man holding the cup", "a man holding a cup"),
        ("do I have any photos of a giraffe", "a giraffe"),
        ("The cat is on the table", "the cat is on the table"),
        ("the boys chasing the balck dog", "the boys chasing a black dog"),
        ("at night, a man rides the horse", "at night, a man rides a horse"),
    ],
)
def test_a_phrase_is_read_as_a_caption_would_put_it(grounder, phrase, caption):
    assert as_caption(engine_of(grounder).plan(phrase)) == caption


def test_the_wording_of_a_claim_does_not_change_its_score(grounder, astronaut):
    phrases = (
        "a woman wearing a suit and holding a flag",
        "find the woman wearing the suit and holding the flag",
    )
    first, second = (grounder.find(astronaut, phrase).score for phrase in phrases)
    assert first == second


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ("who is with the man?", "a woman"),
        ("who is with the woman?", "a man"),
        ("the person without a tripod", "a woman"),
    ],
)
def test_one_of_two_people_is_told_by_the_other(grounder, phrase, meant):
    both = Image.new("RGB", (1024, 512))
    for left, photo in ((0, samples.camera()), (512, samples.astronaut())):
        both.paste(Image.fromarray(photo), (left, 0))
    found, expected = (grounder.find(both, each) for each in (phrase, meant))
    assert overlap(found.box, expected.box) > 0.8

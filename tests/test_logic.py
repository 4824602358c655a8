"""Counts, ordinals, denials, lists, settings and reasons, with fake scorers."""

import random

import pytest
from fakes import TableScorer, ask, objects_of

from veriground.language.parser import parse

MAN, HAT, WOMAN, LAPTOP = (0, 10, 20, 90), (4, 5, 16, 15), (30, 20, 48, 90), (60, 10, 80, 30)
LEFT, MIDDLE, RIGHT = (50, 60, 60, 80), (64, 50, 80, 80), (84, 66, 98, 80)
BENCH, BALL, EVERYTHING = (48, 80, 75, 99), (90, 0, 96, 6), (0, 0, 100, 100)
YARD = [
    (MAN, "person man wearing:1 holding:8"),
    (HAT, "hat red"),
    (WOMAN, "person woman"),
    (LAPTOP, "laptop open outdoors un_chat_noir"),
    (LEFT, "dog black on:7"),
    (MIDDLE, "dog brown poodle on:7"),
    (RIGHT, "dog white chasing:8"),
    (BENCH, "bench green"),
    (BALL, "ball yellow"),
]
DOGS = {LEFT, MIDDLE, RIGHT}
ONE_DOG = [((10, 10, 70, 70), "dog"), ((12, 12, 46, 46), "dog=4")]
TWO_DOGS = [(LEFT, "dog"), (RIGHT, "dog")]
LONE_MAN = [(MAN, "person man")]
COUPLE = [*LONE_MAN, (WOMAN, "person woman")]


@pytest.mark.parametrize(
    ("phrase", "boxes"),
    [
        ("exactly three dogs", DOGS),
        ("at most three dogs", DOGS),
        ("fewer than four dogs", DOGS),
        ("more than two dogs", DOGS),
        ("several dogs", DOGS),
        ("a couple of people", {MAN, WOMAN}),
        ("only one black dog", {LEFT}),
        ("exactly two dogs on a bench", {LEFT, MIDDLE}),
        ("the second dog from the left", {MIDDLE}),
        ("the third dog from the right", {LEFT}),
        ("the second tallest dog", {LEFT}),
        ("the dog on the right is white", {RIGHT}),
        ("the tallest black dog", {LEFT}),
        ("the third dog from the left is chasing a ball", {RIGHT}),
        ("every man is wearing a hat", {MAN}),
        ("not everyone is wearing a hat", {EVERYTHING}),
        ("all dogs on a bench", {LEFT, MIDDLE}),
        ("no cats but a dog", {EVERYTHING}),
        ("the shortest dog", {RIGHT}),
        ("the narrowest dog", {LEFT}),
        ("the widest dog", {MIDDLE}),
        ("the person not on the left", {WOMAN}),
        ("a dog chasing a ball", {RIGHT}),
        ("a dog not chasing a ball", {LEFT, MIDDLE}),
        ("a person who is not a woman", {MAN}),
        ("the dog is a poodle", {MIDDLE}),
        ("a dog that is not a poodle", {LEFT, RIGHT}),
        ("a man holding a ball instead of a laptop", {MAN}),
        ("who is holding the ball?", {MAN}),
        ("nobody is wearing a scarf", {EVERYTHING}),
        ("no cats or buses", {EVERYTHING}),
        ("a red, green or blue bench", {BENCH}),
        ("a cat, a bus or a laptop", {LAPTOP}),
        ("a ball or a laptop", {BALL, LAPTOP}),
        ("a person with a scarf or a hat", {MAN}),
        ("dog, laptop", {*DOGS, LAPTOP}),
        ("ball . bench .", {BALL, BENCH}),
        ("outdoors", {EVERYTHING}),
        ("a ball outdoors", {BALL}),
        ("a labtop", {LAPTOP}),
        ("un chat noir", {LAPTOP}),
    ],
)
def test_a_true_phrase_boxes_what_it_means(phrase, boxes):
    result = ask(YARD, phrase)
    assert (result.verdict, result.unchecked) == ("found", ())
    assert sorted(match.box for match in result.matches) == sorted(boxes)


@pytest.mark.parametrize(
    ("phrase", "failed", "reason"),
    [
        ("exactly two dogs", "exactly two", "There are 3 dogs, not exactly two."),
        ("exactly four dogs", "exactly four", "There are only 3 dogs, not exactly four."),
        ("up to two dogs", "up to two", 'There are 3 dogs, which is too many for "up to two".'),
        ("more than two people", "more than two", "There are only 2 people, not more than two."),
        ("only one dog on a bench", "only one", "There are 2 dogs on a bench, not only one."),
        ("several people", "several", "There are only 2 people, not several."),
        ("many dogs", "many", "There are only 3 dogs, not many."),
        ("lots of people", "lots of", "There are only 2 people, not many."),
        ("the fourth dog", "fourth", "There are only 3 dogs, so none is the fourth."),
        ("the tallest dog is black", "black", "There is a dog, but it looks brown, not black."),
        ("is the first dog white?", "white", "There is a dog, but it looks black, not white."),
        ("a ball not on the right", "right", "There is a ball, but it is on the right."),
        (
            "a man and a woman wearing a scarf",
            "scarf",
            "There is a man, but the woman is not wearing a scarf.",
        ),
        ("a closed laptop", "closed", "There is a laptop, but it looks open, not closed."),
        (
            "a black dog chasing a ball",
            "chasing",
            "There is a dog, but it is not chasing the ball.",
        ),
        ("a white dog not chasing a ball", "ball", "There is a dog, but it is chasing a ball."),
        ("a dog next to a boy", "boy", "There is a person, but they do not look like a boy."),
        ("the ball is a globe", "globe", "There is a ball, but it does not look like a globe."),
        ("nobody is wearing a hat", "nobody", "There is a person wearing a hat."),
        ("everyone is wearing a hat", "everyone", "That is not true of every person."),
        ("are all the dogs on a bench?", "all", "That is not true of every dog."),
        ("every bench is red", "red", "There is a bench, but it looks green, not red."),
        ("no cats and a bus", "bus", "There is no bus."),
        ("no cats or dogs", "dogs", "There is a dog."),
        ("a dog and no ball", "ball", "There is a dog, but also a ball."),
        ("a man in blue", "blue", "There is a man, but not wearing blue."),
        ("a cat, a horse or a bus", "cat|horse|bus", "There is no cat, horse or bus."),
        ("a red or blue bus", "bus", "There is no bus."),
        (
            "a red, white or blue bench",
            "red|white|blue",
            "There is a bench, but it looks green, not red, white or blue.",
        ),
        (
            "a man with a tie or a scarf",
            "tie|scarf",
            "There is a man, but not wearing a tie or a scarf.",
        ),
        (
            "a cat or a red bench",
            "red|cat",
            "There is a bench, but it looks green, not red. There is no cat.",
        ),
        (
            "dog, cat, bus",
            "cat|bus",
            "There is no cat or bus. Ask for the rest separately to get their boxes.",
        ),
        ("at night", "at night", "The picture does not seem to be taken at night."),
        ("a dog at night", "at night", "The picture does not seem to be taken at night."),
        ("no cats at night", "at night", "The picture does not seem to be taken at night."),
    ],
)
def test_a_false_phrase_says_what_is_false(phrase, failed, reason):
    result = ask(YARD, phrase)
    assert (result.verdict, "|".join(result.failed), result.reason) == ("absent", failed, reason)


@pytest.mark.parametrize(
    ("phrase", "reason"),
    [
        ("a dog", "Found 3 dogs. Every checked word holds."),
        ("dog, laptop", "Found 3 dogs and 1 laptop."),
        ("no red cats", "There is no red cat."),
        ("a cat or a ball", 'The phrase holds, though not for "cat".'),
        ("a balck dog", 'Every checked word holds. "balck" was read as "black".'),
        ("un chat noir", "so it was judged whole."),
        ("a muslim man", 'Not checked: "muslim". Such things are never judged of a person.'),
    ],
)
def test_a_true_phrase_says_how_it_was_read(phrase, reason):
    assert ask(YARD, phrase).reason.endswith(reason)


def test_each_side_of_an_or_has_its_own_evidence():
    evidence = ask(YARD, "a red, green or blue bench").evidence
    assert [(item.words, item.holds, item.score > 0.5) for item in evidence] == [
        ("red", False, False),
        ("green", True, True),
        ("blue", False, False),
        ("bench", True, True),
    ]


def test_a_misspelt_word_shows_what_it_was_read_as():
    evidence = ask(YARD, "a balck dog").evidence
    assert [(item.words, item.read_as) for item in evidence] == [("balck", "black"), ("dog", None)]


@pytest.mark.parametrize(
    ("phrase", "verdict", "unchecked"),
    [
        ("a cat or a zorblat", "unsure", ("zorblat",)),
        ("a zorblat or a dog", "found", ("zorblat",)),
        ("a woman with a hat or a zorblat", "found", ("hat", "zorblat")),
        ("no slithy dogs", "unsure", ("slithy",)),
        ("no slithy cats", "found", ("slithy",)),
        ("a garden bench", "found", ("garden",)),
        ("zorblat, dog", "found", ("zorblat",)),
        ("a dog chasing a ball", "found", ("chasing",)),
        ("a dog chasing a cat", "absent", ("chasing",)),
        ("a dog not chasing a ball", "found", ("chasing", "ball")),
        ("a dog at night", "found", ("at night",)),
        ("at night", "unsure", ("at night",)),
        ("un chat noir", "unsure", ("un chat noir",)),
    ],
)
def test_what_cannot_be_checked_is_listed_and_decides_nothing(phrase, verdict, unchecked):
    result = ask(YARD, phrase, declined=("garden bench", "chasing", "at night", "un chat noir"))
    assert (result.verdict, result.unchecked) == (verdict, unchecked)
    assert bool(result.failed) == (verdict == "absent")


@pytest.mark.parametrize("phrase", ["a zorblat", "a slithy dog", "a slithy dog on a zorblat"])
def test_a_scorer_that_declines_says_once_what_to_do(phrase):
    class Outdated(TableScorer):
        def why_not(self, claim, scene):
            return "Encode the picture again."

    reason = ask(YARD, phrase, [Outdated(objects_of(YARD))]).reason
    assert reason.count("Encode the picture again.") == 1 and "teach" not in reason


def test_a_box_inside_a_dog_is_no_second_dog():
    assert ask(ONE_DOG, "two dogs").failed == ("two",)
    assert ask(ONE_DOG, "exactly one dog").verdict == "found"


@pytest.mark.parametrize(
    ("phrase", "true_of", "false_of", "reason"),
    [
        ("a dog and another dog", TWO_DOGS, ONE_DOG, "There is a dog, but no other dog."),
        ("a dog and two other dogs", YARD, TWO_DOGS, "but fewer than 2 other dogs."),
        ("a dog by itself", ONE_DOG, TWO_DOGS, 'which is too many for "by itself".'),
        ("a man alone", LONE_MAN, COUPLE, "There is a man, but also another person."),
        ("a man and nobody else", LONE_MAN, COUPLE, "There is a man, but also another person."),
        ("a man who is not alone", COUPLE, LONE_MAN, "There is a man, but no other person."),
    ],
)
def test_a_thing_is_no_company_for_itself(phrase, true_of, false_of, reason):
    assert ask(true_of, phrase).verdict == "found"
    result = ask(false_of, phrase)
    assert result.verdict == "absent" and result.reason.endswith(reason)


def test_a_bound_on_what_is_held_ignores_what_lies_about():
    cups = [((x, 0, x + 9, 9), "cup") for x in (40, 60, 80)]
    phrase = "a man holding only one cup"
    assert ask([(MAN, "person man holding:1"), *cups], phrase).verdict == "found"
    assert ask([(MAN, "person man holding:1 holding:3"), *cups], phrase).failed == ("only one",)


def test_a_place_that_fills_the_picture_is_boxed_by_all_of_it():
    assert ask([((2, 5, 97, 99), "kitchen"), (BALL, "ball")], "a kitchen").box == EVERYTHING
    assert ask([(BENCH, "pool"), (BALL, "ball")], "a pool").box == BENCH


@pytest.mark.parametrize(
    ("affirmed", "denied"),
    [
        ("a man with a hat", "a man without a hat"),
        ("a tall man wearing a red hat", "a tall man not wearing a red hat"),
        ("a man who is tall", "a man who is not tall"),
        ("a man who is a skier", "a man who is not a skier"),
        ("a man is wearing a hat", "no man is wearing a hat"),
        ("at least two hats", "at most one hat"),
    ],
)
def test_a_phrase_and_its_denial_are_never_both_found(affirmed, denied):
    """One man has three boxes, on which every word is scored at random."""
    chance, seen = random.Random(0), set()

    def scored(words):
        return " ".join(f"{word}={chance.uniform(-3, 3):.2f}" for word in words.split())

    for _ in range(60):
        boxes = (MAN, (0, 12, 21, 90), (1, 10, 20, 84))
        picture = [(box, "person man " + scored("tall skier wearing:3")) for box in boxes]
        picture += [(box, scored("hat red")) for box in (HAT, BALL)]
        seen.add(tuple(ask(picture, each).verdict == "found" for each in (affirmed, denied)))
    assert {(True, False), (False, True)} <= seen and (True, True) not in seen


HIGHEST, CORNER, LEFTMOST = (60, 0, 70, 10), (10, 10, 20, 20), (0, 60, 10, 70)
LARGE, HUGE = (20, 50, 40, 80), (60, 50, 100, 100)
DONUTS = [(box, "donut") for box in (HIGHEST, CORNER, LEFTMOST, LARGE, HUGE)]


@pytest.mark.parametrize(
    ("phrase", "box"),
    [
        ("the top donut", HIGHEST),
        ("the leftmost donut", LEFTMOST),
        ("the top left donut", CORNER),
        ("the donut on the left at the top", CORNER),
        ("the biggest donut", HUGE),
        ("the biggest donut at the bottom", HUGE),
    ],
)
def test_several_positions_pick_out_one_thing_together(phrase, box):
    assert [match.box for match in ask(DONUTS, phrase).matches] == [box]


def test_a_loose_box_does_not_put_its_thing_on_the_other_side():
    picture = [((60, 20, 95, 80), "dog"), ((10, 20, 95, 80), "dog=2")]
    assert ask(picture, "the dog on the right").found
    assert ask(picture, "the dog on the left").failed == ("left",)


@pytest.mark.parametrize(
    ("box", "true", "false"),
    [
        ((20, 10, 80, 100), "foreground", "background"),
        ((50, 30, 54, 40), "background", "foreground"),
    ],
)
def test_a_lone_thing_is_not_both_in_the_foreground_and_the_background(box, true, false):
    picture = [(box, "dog")]
    assert ask(picture, f"a dog in the {true}").found
    assert ask(picture, f"a dog in the {false}").failed == (false,)
    assert ask(picture, "the closest dog").found


WORDS = (
    "a the no not two exactly only second red balck slithy open tall left man woman dog dogs ball "
    "hat zorblat bench on under with without wearing chasing along between and or , is who that "
    "every all outdoors nobody muslim at_night instead_of far_from at_most_three from_the_left"
).split()


def test_every_typed_term_is_in_the_evidence_or_unchecked():
    chance = random.Random(0)
    for _ in range(400):
        phrase = "a " + " ".join(chance.choices(WORDS, k=chance.randint(1, 9))).replace("_", " ")
        result, query = ask(YARD, phrase), parse(phrase)
        spans = {item.span for item in result.evidence}
        for term in (*query.terms(), *query.unchecked):
            assert term.span in spans or term.text in result.unchecked, (phrase, term.text)
        assert bool(result.failed) == (result.verdict == "absent"), phrase
        assert result.reason.endswith((".", "my-model")), phrase


def test_a_missing_shirt_is_judged_as_a_look_or_else_by_the_detectors():
    man, shirt = (10, 10, 50, 90), ((15, 25, 45, 55), "shirt")
    bare = [(man, "person man shirtless wearing:1"), shirt]
    result = ask(bare, "a man not wearing a shirt")
    assert (result.verdict, result.unchecked) == ("found", ())
    assert ask(bare, "a man not wearing a shirt", declined=["shirtless"]).failed == ("shirt",)
    clothed = ask([(man, "person man")], "a man without a shirt")
    assert clothed.reason == "There is a man, but they do not look shirtless."

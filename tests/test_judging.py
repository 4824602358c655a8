"""Judging, fusion, negation, counting and blame, with fake scorers."""

import pytest
from fakes import TableScorer, ask, objects_of

from veriground.grounding.shortlist import FOR_COSTLY_SCORERS
from veriground.scorers.framing import FramingScorer

MAN, HAT, WOMAN, SHIRT = (0, 10, 20, 90), (4, 5, 16, 15), (30, 10, 50, 90), (32, 25, 48, 50)
DOG, OTHER_DOG, BENCH, BALL = (55, 60, 70, 80), (80, 62, 98, 84), (52, 80, 75, 99), (90, 0, 96, 6)
PARK = [
    (MAN, "person man wearing:1"),
    (HAT, "hat red"),
    (WOMAN, "person woman sitting wearing:3"),
    (SHIRT, "shirt blue"),
    (DOG, "dog black on:6"),
    (OTHER_DOG, "dog brown running having:7"),
    (BENCH, "bench green"),
    (BALL, "ball yellow"),
]
EVERYTHING = (0, 0, 100, 100)


@pytest.mark.parametrize(
    ("phrase", "boxes"),
    [
        ("a dog", {DOG, OTHER_DOG}),
        ("a black dog", {DOG}),
        ("a running dog", {OTHER_DOG}),
        ("a person in a red hat", {MAN}),
        ("a dog on a green bench", {DOG}),
        ("a dog and a ball", {DOG, OTHER_DOG}),
        ("the dog on the right", {OTHER_DOG}),
        ("the biggest dog", {OTHER_DOG}),
        ("a cat or a bench", {BENCH}),
        ("a white or brown dog", {OTHER_DOG}),
        ("a person without a hat", {WOMAN}),
        ("a dog that is not black", {OTHER_DOG}),
        ("a dog not on a bench", {OTHER_DOG}),
        ("a person not wearing a blue shirt", {MAN}),
        ("no cats", {EVERYTHING}),
        ("two dogs", {DOG, OTHER_DOG}),
        ("two dogs with a ball", {DOG, OTHER_DOG}),
        ("two dogs, one black and one brown", {DOG, OTHER_DOG}),
    ],
)
def test_a_true_phrase_boxes_all_that_fit_and_no_others(phrase, boxes):
    result = ask(PARK, phrase)
    assert (result.verdict, result.failed, result.unchecked) == ("found", (), ())
    assert {match.box for match in result.matches} == boxes
    assert sum(not item.holds for item in result.evidence) == phrase.count(" or ")


@pytest.mark.parametrize(
    ("phrase", "failed", "reason"),
    [
        ("a cat", "cat", "There is no cat."),
        ("a red bear", "bear", "There is no bear."),
        ("a red bench", "red", "There is a bench, but it looks green, not red."),
        ("a running bench", "running", "There is a bench, but it does not seem to be running."),
        ("a boy", "boy", "There is a person, but they do not look like a boy."),
        ("a man in a blue hat", "blue", "There is a man, but the hat looks red, not blue."),
        ("a woman in a hat", "hat", "There is a woman, but not wearing a hat."),
        ("a man holding a ball", "ball", "There is a man, but not holding a ball."),
        ("a ball under a bench", "under", "There is a ball, but it is not under the bench."),
        ("a dog on a red table", "table", "There is a dog, but no table."),
        ("a bench that is not green", "green", "There is a bench, but it looks green."),
        ("two dogs, one white", "white", "There is a dog, but the dog looks black, not white."),
        ("no dogs", "dogs", "There is a dog."),
        ("three dogs", "three", "There are only 2 dogs, not three."),
        ("two black dogs", "two", "There is only 1 black dog, not two."),
        ("two dogs on a bench", "two", "There is only 1 dog on a bench, not two."),
        ("a ball on the left", "left", "There is a ball, but it is not on the left."),
    ],
)
def test_a_false_phrase_names_its_one_false_word(phrase, failed, reason):
    result = ask(PARK, phrase)
    assert (result.verdict, result.failed, result.reason) == ("absent", (failed,), reason)
    assert result.box is None and result.closest


CUPS = [((2, 40, 8, 48), "cup"), ((12, 40, 18, 48), "cup"), ((34, 40, 40, 48), "cup")]


def test_only_what_is_on_the_one_thing_is_counted():
    picture = [(BENCH, "bench bearing:1"), (DOG, "dog"), (OTHER_DOG, "dog")]
    result = ask(picture, "a bench with two dogs on it")
    assert result.failed == ("two",)
    assert result.reason == "There is a bench, but occupied by fewer than 2 dogs."
    assert ask([(BENCH, "bench bearing:1 bearing:2"), *picture[1:]], result.phrase).found


def test_of_a_group_with_cups_each_must_have_one():
    picture = [(MAN, "person man holding:2"), (WOMAN, "person woman"), *CUPS]
    assert [match.box for match in ask(picture, "people holding cups").matches] == [MAN]
    result = ask(picture, "two people holding cups")
    assert result.reason == "There is only 1 person holding a cup, not two."
    assert ask(picture, "two people holding a cup").found


def test_both_of_two_subjects_must_do_what_is_said():
    assert ask(PARK, "a man and a woman sitting").failed == ("sitting",)
    seated = [(MAN, "person man sitting"), (WOMAN, "person woman sitting")]
    assert ask(seated, "a man and a woman sitting").found


def test_a_false_denial_names_what_is_there():
    result = ask(PARK[:2], "a man without a hat")
    assert result.failed == ("hat",)
    assert result.reason == "There is a man, but they are wearing a hat."


def test_doubt_about_the_noun_is_not_blamed_on_a_denial():
    result = ask([(MAN, "worker=-0.5")], "a worker without a hat")
    assert (result.failed, result.reason) == (("worker",), "There is no worker.")


def test_a_phrase_without_a_noun_gets_a_reason_without_one():
    picture = [(BALL, "object yellow")]
    assert ask(picture, "something purple").reason == "Nothing looks purple."
    assert ask(picture, "what is on the table").reason == "There is no table."


def test_two_plainly_false_words_are_both_named():
    assert set(ask(PARK, "a red running bench").failed) == {"red", "running"}


@pytest.mark.parametrize(
    ("phrase", "verdict", "unchecked"),
    [
        ("a zorblat", "unsure", ("zorblat",)),
        ("a slithy dog", "found", ("slithy",)),
        ("a slithy cat", "absent", ("slithy",)),
        ("a dog under a zorblat", "found", ("under", "zorblat")),
        ("a man without a slithy hat", "found", ("slithy", "hat")),
    ],
)
def test_a_claim_that_no_scorer_accepts_is_unchecked_and_never_false(phrase, verdict, unchecked):
    result = ask(PARK, phrase)
    assert (result.verdict, result.unchecked) == (verdict, unchecked)


@pytest.mark.parametrize(
    ("fusion", "score"),
    [
        # The words' probabilities are 0.881, 0.731 and 0.269.
        ("conjunction", 0.3496),  # The odds against are summed, and three words gain log(3) / 2.
        ("paper", 0.4404),
        ("product", 0.1732),
        ("sum", 0.6269),
    ],
)
def test_each_fusion_follows_its_formula(fusion, score):
    picture = [(DOG, "dog=2 running=1 black=-1")]
    assert ask(picture, "a black running dog", fusion=fusion).score == pytest.approx(
        score, abs=2e-4
    )


def test_no_true_word_covers_for_a_false_one():
    picture = [(DOG, "dog=30 running=30 black=-2")]
    assert ask(picture, "a black running dog").failed == ("black",)


def test_several_boxes_of_one_dog_count_once():
    picture = [(DOG, "dog"), ((55, 61, 70, 80), "dog=5"), ((56, 60, 72, 82), "dog=4")]
    assert len(ask(picture, "a dog").matches) == 1
    assert ask(picture, "two dogs").failed == ("two",)


def test_a_costly_scorer_sees_only_the_likeliest_boxes():
    class Costly(TableScorer):
        name, kinds, cost = "costly", ("attribute",), "costly"

        def score(self, claim, candidates, context):
            shown.append([int(box[0]) for box in candidates.pixels])
            return super().score(claim, candidates, context)

    picture = [((10 * n, 0, 10 * n + 9, 9), f"dog={n} {'wet' * (n == 7)}") for n in range(10)]
    shown, costly = [], Costly(objects_of(picture))
    result = ask(picture, "a wet dog", [costly])
    assert shown == [[90, 80, 70, 60][:FOR_COSTLY_SCORERS]]
    assert [match.box for match in result.matches] == [(70, 0, 79, 9)]
    assert [item.module for item in result.evidence] == ["costly", "table"]
    dry = ask(picture, "a dog that is not wet", [costly])
    assert {match.box[0] for match in dry.matches} == {90, 80, 60}


def test_too_few_things_are_all_within_the_closest_box():
    assert ask(PARK, "three dogs").closest == (55, 60, 98, 84)
    assert ask(PARK, "a white dog").closest in (DOG, OTHER_DOG)


@pytest.mark.parametrize(
    ("phrase", "boxes"),
    [
        ("a person who is cut off", {MAN}),
        ("a person who is not cut off", {WOMAN}),
        ("a person in full view", {WOMAN}),
        ("a dog at the edge of the picture", {OTHER_DOG}),
        ("a ball in the corner of the picture", {BALL}),
        ("a woman in the corner of the picture", set()),
        ("a shirt that is cut off", set()),
        ("a woman filling the frame", set()),
    ],
)
def test_a_place_in_the_frame_is_judged_from_the_box(phrase, boxes):
    result = ask(PARK, phrase, first=[FramingScorer(None)])
    assert {match.box for match in result.matches} == boxes and not result.unchecked


@pytest.mark.parametrize(
    ("phrase", "box"),
    [
        ("a dog that takes up most of the photo", (5, 5, 80, 90)),
        ("a dog in the corner of the picture", (82, 60, 99, 90)),
    ],
)
def test_a_thing_that_fills_the_frame_is_in_no_corner(phrase, box):
    picture = [((5, 5, 80, 90), "dog"), ((82, 60, 99, 90), "dog")]
    result = ask(picture, phrase, first=[FramingScorer(None)])
    assert [match.box for match in result.matches] == [box]


def test_a_word_that_is_said_twice_counts_once():
    picture = [(BENCH, "bench plastic=0.5")]
    once, twice = (ask(picture, f"a plastic bench{end}") for end in ("", " made of plastic"))
    assert twice.score == once.score and len(twice.evidence) == 3


def test_doubt_about_the_whole_phrase_spares_a_narrow_lead_over_a_contrary():
    picture = [(DOG, "dog on:1=4.3 under:1=4"), (BENCH, "bench")]
    doubts = dict.fromkeys(("dog", "on", "bench"), -1.5)
    sure, doubted = (ask(picture, "a dog on a bench", fits=each) for each in (None, doubts))
    assert doubted.found and doubted.score < sure.score
    assert not ask(picture, "a dog under a bench", fits={"under": -1.5}).found
    assert ask([(DOG, "dog black=0.5")], "a black dog", fits={"black": -1.5}).failed == ("black",)


def test_a_word_that_fails_alone_may_hold_in_its_phrase_but_not_against_its_contrary():
    picture = [(DOG, "dog on:1=4.3 under:1=4"), (BENCH, "bench=-1.5")]
    assert ask(picture, "a dog on a bench").failed == ("bench",)
    assert ask(picture, "a dog on a bench", fits={"bench": 3}).found
    assert ask(picture, "a dog under a bench", fits={"bench": 3, "under": 3}).failed == ("under",)


def test_a_crowd_has_one_box_round_all_of_it():
    result = ask([(MAN, "crowd"), (WOMAN, "crowd"), (DOG, "dog")], "a crowd")
    assert result.box == (0, 10, 50, 90) and len(result.matches) == 2
    assert result.reason == "Every checked word holds."


def test_one_animal_is_no_herd():
    result = ask([(DOG, "cow")], "a herd of cows")
    assert (result.failed, result.reason) == (("herd of",), "There is only 1 cow, not a herd.")
    assert ask([(DOG, "cow"), (OTHER_DOG, "cow")], "a herd of cows").found


def test_a_doubtful_dog_beyond_the_number_said_is_left_out():
    picture = [(DOG, "dog"), (OTHER_DOG, "dog"), (MAN, "dog=0.8")]
    counts = {each: len(ask(picture, each).matches) for each in ("two dogs", "at least two dogs")}
    assert counts == {"two dogs": 2, "at least two dogs": 3}


@pytest.mark.parametrize(
    ("phrase", "failed", "reason"),
    [
        ("a giraffe and its keeper", "keeper", "There is a giraffe, but no person."),
        ("a giraffe next to a blonde", "blonde", "There is a giraffe, but no person."),
        ("a tall millionaire", "tall", "There is no person."),
    ],
)
def test_a_missing_person_is_named_as_one_whatever_they_were_called(phrase, failed, reason):
    result = ask([((10, 10, 50, 90), "giraffe")], phrase)
    assert result.failed == (failed,) and result.reason.startswith(reason)

"""Two things set side by side: their counts, their colours, and any other quality."""

import random

import pytest
from fakes import ask
from PIL import Image, ImageOps

from veriground.scorers.comparison import NumerousScorer

COUNTING = [NumerousScorer(None)]
WAYS = ("more cats than dogs", "as many cats as dogs", "fewer cats than dogs")


def row(*things):
    return [((10 * at, 40, 10 * at + 8, 50), thing) for at, thing in enumerate(things)]


def found(picture, phrases=WAYS):
    return [ask(picture, phrase, COUNTING).found for phrase in phrases]


@pytest.mark.parametrize(("cats", "dogs"), [(1, 1), (2, 1), (1, 3), (3, 3), (5, 4)])
def test_counts_are_compared(cats, dogs):
    assert found(row(*["cat"] * cats, *["dog"] * dogs)) == [cats > dogs, cats == dogs, cats < dogs]


def test_however_doubtful_the_counts_no_two_ways_are_found():
    chance = random.Random(0)
    for _ in range(40):
        doubtful = (f"{chance.choice(('cat', 'dog'))}={chance.uniform(-2, 2)}" for _ in range(6))
        assert sum(found(row("cat", "dog", *doubtful))) <= 1


def test_only_those_are_counted_that_fit_their_words():
    picture = row("cat black", "cat white", "cat white", "dog", "dog")
    phrases = ["more black cats than dogs", "more white cats than black ones"]
    assert found(picture, phrases) == [False, True]


def test_the_word_that_compares_is_blamed_and_all_of_the_first_sort_are_boxed():
    picture = row("cat", "dog", "dog")
    false = ask(picture, "more cats than dogs", COUNTING)
    assert false.failed == ("more",)
    assert false.reason == "There do not seem to be more cats than dogs."
    assert len(ask(picture, "more dogs than cats", COUNTING).matches) == 2


def side_by_side(left, right):
    picture = Image.new("RGB", (2 * left.width + 60, left.height), "white")
    picture.paste(left)
    picture.paste(right, (left.width + 60, 0))
    return picture


@pytest.fixture(scope="module")
def cup(photos):
    return Image.open(photos / "coffee.png").convert("RGB").resize((300, 200))


def test_colours_are_compared_unless_the_picture_is_grey(grounder, cup):
    blue = Image.merge("RGB", cup.split()[::-1])
    for other, alike in ((ImageOps.mirror(cup), True), (blue, False)):
        scene = grounder.encode(side_by_side(cup, other))
        assert grounder.find(scene, "two cups of the same colour").found == alike
        assert grounder.find(scene, "two cups of different colours").found != alike
    grey = grounder.find(side_by_side(cup, blue).convert("L"), "two cups of the same colour")
    assert grey.unchecked == ("of the same colour",)


def test_a_comparative_says_which_of_two_is_more_so(grounder, cup):
    scene = grounder.encode(side_by_side(cup.point(lambda value: value // 3), cup))
    phrase = "the cup on the left is {} than the cup on the right"
    assert grounder.find(scene, phrase.format("darker")).found
    assert grounder.find(scene, phrase.format("brighter")).failed == ("brighter than",)

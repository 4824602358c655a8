"""Prepositions, judged from boxes alone."""

import random

import numpy as np
import pytest
from fakes import ask

from veriground.core.boxes import as_boxes
from veriground.language.words import BY_COLOUR, BY_NUMBER, LINKS
from veriground.scorers import geometry
from veriground.scorers.relation import PrepositionScorer

CAR, THINGS = (20, 40, 70, 70), ("animal", "thing")
GEOMETRY = [PrepositionScorer(None)]
CONTRADICTIONS = [
    ("on", "under"),
    ("above", "below"),
    ("inside", "outside"),
    ("next to", "far from"),
    ("near", "far from"),
    ("wider than", "narrower than"),
    ("as big as", "a different size from"),
    ("the same height as", "a different height from"),
    ("behind", "in front of"),
    ("left of", "right of"),
    ("bigger than", "smaller than"),
    ("taller than", "shorter than"),
    ("higher than", "lower than"),
]


def holds(picture, phrase):
    result = ask(picture, phrase, GEOMETRY)
    assert not result.unchecked
    return result.verdict == "found"


def random_box(chance):
    x, y = chance.randrange(80), chance.randrange(80)
    return x, y, chance.randint(x + 4, 100), chance.randint(y + 4, 100)


@pytest.mark.parametrize(
    ("cat", "true", "false"),
    [
        ((40, 28, 55, 41), "on|above|against|smaller than", "under|inside|far from|in front of"),
        ((38, 64, 54, 74), "under|in front of", "above|behind|far from|taller than"),
        ((40, 45, 52, 56), "inside|at", "outside|far from|bigger than"),
        ((72, 58, 84, 71), "next to|right of|outside", "on|inside|left of|far from|above"),
        ((92, 2, 98, 8), "far from|outside", "next to|on|under|inside|against|at"),
        ((42, 2, 52, 12), "above", "on|under|against"),
    ],
)
def test_each_preposition_holds_only_where_the_boxes_lie_so(cat, true, false):
    picture = [(cat, "cat"), (CAR, "car")]
    words = f"{true}|{false}".split("|")
    assert [word for word in words if holds(picture, f"a cat {word} a car")] == true.split("|")


def test_between_needs_a_thing_on_each_side():
    row = [(0, 50, 20, 70), (30, 50, 50, 70), (60, 50, 80, 70)]
    picture = list(zip(row, ("car", "cat", "bus"), strict=True))
    assert holds(picture, "a cat between a car and a bus")
    assert ask(picture, "a car between a cat and a bus", GEOMETRY).failed == ("between",)
    assert holds(list(zip(row, ("car", "cat", "car"), strict=True)), "a cat between two cars")
    assert not holds(list(zip(row, ("cat", "car", "car"), strict=True)), "a cat between two cars")


def test_what_is_held_is_near_and_not_far_but_not_beside():
    picture = [((30, 5, 60, 95), "person"), ((45, 30, 55, 40), "cup")]
    words = ("near", "close to", "far from", "next to")
    assert [holds(picture, f"a cup {word} a person") for word in words] == [1, 1, 0, 0]


def test_sizes_are_compared_both_ways():
    car, van, bus = ((0, 0, 20, 10), "car"), ((0, 20, 22, 31), "van"), ((0, 50, 70, 80), "bus")
    for word in ("as big as", "as tall as", "the same size as"):
        assert holds([car, van], f"a car {word} the van")
        assert not holds([car, bus], f"a car {word} the bus")
        assert not holds([car, bus], f"a bus {word} the car")
    for word in ("longer than", "wider than"):
        assert holds([car, bus], f"a bus {word} the car")
        assert ask([car, bus], f"a car {word} the bus", GEOMETRY).failed == (word,)
    assert holds([car, bus], "a car not as big as the bus")


def test_a_place_needs_only_to_be_near():
    picture = [((40, 70, 60, 98), "dog"), ((0, 30, 100, 80), "beach")]
    assert holds(picture, "a dog on the beach")
    assert not holds(picture, "a dog under the beach")


def test_a_poor_box_of_the_car_makes_no_preposition_true():
    picture = [((40, 45, 52, 56), "cat"), (CAR, "car"), ((22, 40, 68, 50), "car=5")]
    assert ask(picture, "a cat under a car", GEOMETRY).failed == ("under",)


@pytest.mark.parametrize(
    "phrase", ["a cat chasing a car", "a cat facing a car", "a cat along a car"]
)
def test_what_boxes_cannot_tell_is_unchecked_but_the_other_thing_is_not(phrase):
    cat, word = ((0, 0, 9, 9), "cat"), phrase.split()[2]
    assert ask([cat, (CAR, "car")], phrase, GEOMETRY, [word]).unchecked == (word,)
    assert ask([cat, (CAR, "bus")], phrase, GEOMETRY, [word]).failed == ("car",)


@pytest.mark.parametrize("pair", CONTRADICTIONS)
def test_contradictions_are_never_both_found(pair):
    chance, seen = random.Random(0), set()
    for _ in range(40):
        picture = [(random_box(chance), "cat black small"), (random_box(chance), "car red")]
        seen.add(tuple(holds(picture, f"a small black cat {word} a red car") for word in pair))
    assert {(True, False), (False, True)} <= seen and (True, True) not in seen


@pytest.mark.parametrize("word", sorted({*LINKS, "near"} - {*BY_COLOUR, *BY_NUMBER}))
def test_every_link_has_logits_that_ignore_scale(word):
    chance = random.Random(0)
    subjects, objects = (as_boxes([random_box(chance) for _ in range(n)]) * 10 for n in (6, 4))
    subjects[0] = 5, 5, 5, 5
    logits = geometry.logits(word, subjects, objects, THINGS, (1000, 1000))
    assert logits.shape == (6, 4) and np.isfinite(logits).all()
    larger = geometry.logits(word, subjects * 3, objects * 3, THINGS, (3000, 3000))
    assert larger[1:] == pytest.approx(logits[1:], abs=0.25)


def test_closest_and_furthest_compare_the_instances_however_far_off_they_are():
    near, middle, far = (60, 80, 68, 90), (80, 80, 88, 90), (92, 80, 100, 90)
    picture = [((0, 80, 8, 90), "ball"), *((box, "dog") for box in (far, near, middle))]
    for phrase, box in {"closest to": near, "furthest from": far}.items():
        result = ask(picture, f"the dog {phrase} the ball", GEOMETRY)
        assert [match.box for match in result.matches] == [box]
    assert not holds(picture, "a dog next to the ball")


def test_a_thing_is_not_its_own_closest_neighbour():
    black, near, far = (0, 80, 8, 90), (50, 80, 58, 90), (90, 80, 98, 90)
    picture = [(black, "dog black"), (near, "dog"), (far, "dog")]
    assert ask(picture, "the dog closest to the black dog", GEOMETRY).box == near


def test_what_hangs_low_on_a_wall_is_on_it_and_not_under_it():
    picture = [((0, 0, 100, 70), "wall"), ((40, 50, 50, 62), "clock")]
    assert holds(picture, "a clock on a wall") and not holds(picture, "a clock under a wall")


def test_what_shows_inside_a_far_larger_box_is_in_front_unless_that_can_be_seen_through():
    horse, large = ((40, 30, 60, 70), "horse"), (0, 10, 100, 90)
    for noun, true, false in (
        ("barn", "in front of", "behind"),
        ("fence", "behind", "in front of"),
    ):
        assert holds([horse, (large, noun)], f"a horse {true} a {noun}")
        assert not holds([horse, (large, noun)], f"a horse {false} a {noun}")


def test_what_lies_in_the_middle_of_a_table_is_on_it_and_what_lies_low_is_under_it():
    table, high, low = ((10, 20, 90, 90), "table"), (40, 50, 55, 62), (40, 72, 55, 90)
    for box, true, false in ((high, "on", "under"), (low, "under", "on")):
        assert holds([table, (box, "cat")], f"a cat {true} a table")
        assert not holds([table, (box, "cat")], f"a cat {false} a table")


def test_a_sign_stands_on_a_post_that_its_box_leaves_out():
    sign = ((50, 5, 58, 13), "sign")
    assert holds([sign, ((42, 60, 50, 90), "dog")], "a dog next to a sign")
    assert not holds([sign, ((0, 60, 8, 90), "dog")], "a dog next to a sign")
    assert not holds([(sign[0], "kite"), ((42, 60, 50, 90), "dog")], "a dog next to a kite")


def test_a_preposition_may_be_meant_of_the_subject_or_of_the_thing_before_it():
    man, tree = ((10, 60, 20, 95), "person man chasing:1"), ((40, 50, 70, 95), "tree")
    picture = [man, ((50, 10, 60, 20), "kite"), tree]
    assert ask(picture, "a man chasing a kite above a tree", GEOMETRY).found
    assert ask(picture, "a man chasing a kite left of a tree", GEOMETRY).found
    assert ask(picture, "a man chasing a kite and above a tree", GEOMETRY).failed == ("above",)
    low = [((10, 5, 20, 40), man[1]), *picture[1:]]
    assert ask(low, "a man chasing a kite under a tree", GEOMETRY).failed == ("under",)


def test_a_preposition_may_be_meant_of_a_thing_that_is_named_with_its_contents():
    man = ((0, 10, 30, 95), "person man chasing:1")
    cup, inside, table = (50, 40, 60, 55), (52, 42, 58, 48), (40, 53, 90, 95)
    picture = [man, (cup, "cup filled_with_tea having:2"), (inside, "rice"), (table, "table")]
    for contents in ("tea", "rice"):
        assert ask(picture, f"a man chasing a cup of {contents} on a table", GEOMETRY).found
        assert not ask(picture, f"a man chasing a cup of {contents} under a table", GEOMETRY).found


def test_a_plate_is_under_the_pizza_that_lies_on_it():
    picture = [((20, 40, 80, 80), "plate"), ((28, 45, 72, 76), "pizza")]
    assert holds(picture, "a plate under a pizza")
    assert not holds(picture, "a pizza under a plate")


def test_a_seat_is_empty_unless_someone_is_on_it():
    bench = ((20, 50, 60, 85), "bench")
    sitting, beside = ((30, 25, 48, 85), "person"), ((63, 15, 80, 88), "person")
    assert holds([bench, beside], "an empty bench")
    assert holds([bench, beside], "a bench with nobody on it")
    assert holds([bench, sitting], "an occupied bench")
    taken = ask([bench, sitting], "an empty bench", GEOMETRY)
    assert (taken.failed, taken.reason) == (("empty",), "There is a bench, but a person is on it.")
    free = ask([bench, beside], "a bench with someone on it", GEOMETRY)
    assert free.reason == "There is a bench, but no person is on it."


def test_what_is_under_a_blanket_may_show_above_it():
    blanket = ((10, 40, 70, 90), "blanket")
    assert ask([((30, 20, 55, 50), "cat"), blanket], "a cat under a blanket", GEOMETRY).found
    assert not ask([((85, 0, 99, 15), "cat"), blanket], "a cat under a blanket", GEOMETRY).found


def test_a_flower_is_in_the_vase_below_it_and_not_in_the_one_beside():
    vase = ((40, 60, 60, 95), "vase")
    above, beside = ([(box, "flower"), vase] for box in ((38, 20, 58, 40), (10, 80, 30, 95)))
    assert ask(above, "a flower in a vase", GEOMETRY).found
    assert not ask(above, "a flower next to a vase", GEOMETRY).found
    assert not ask(beside, "a flower in a vase", GEOMETRY).found
    assert ask(beside, "a flower next to a vase", GEOMETRY).found


def test_what_is_between_the_legs_of_a_bench_is_under_it():
    bench = ((10, 20, 90, 90), "bench")
    low, high = ([(box, "cat"), bench] for box in ((40, 68, 55, 88), (40, 30, 55, 55)))
    assert ask(low, "a cat under a bench", GEOMETRY).found
    assert not ask(low, "a cat on a bench", GEOMETRY).found
    assert ask(high, "a cat on a bench", GEOMETRY).found
    assert not ask(high, "a cat under a bench", GEOMETRY).found


def test_what_stands_against_the_sky_is_under_it():
    picture = [((0, 0, 100, 70), "sky"), ((40, 30, 60, 80), "tower")]
    assert ask(picture, "a tower under the sky", GEOMETRY).found

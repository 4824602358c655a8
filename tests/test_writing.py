"""Writing: how it is asked for, how text as read is compared, and what the answer says."""

import json
from dataclasses import replace

import fakes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outlines import reading
from PIL import Image
from skimage import data as samples

from veriground import Scene
from veriground.language.parser import parse
from veriground.scorers import writing as scorer
from veriground.scorers.lettering import likeness
from veriground.vision.writing import Line, has_writing, with_writing, written_lines

BEARERS = """
a sign that says STOP -> sign: STOP
the "Fidelity" sign -> sign: Fidelity
the “Fidelity” sign -> sign: Fidelity
the 'Banh Bao' sign -> sign: Banh Bao
an EXIT sign -> sign: EXIT
does the sign say stop? -> sign: stop
a sign reading no parking on a pole -> sign: no parking
a sign on a pole that says keep off the grass -> sign: keep off the grass
a sign that says welcome to Paris next to a car -> sign: welcome to Paris
a sign that says 船場センタービル -> sign: 船場センタービル
a sign that says labtop -> sign: labtop
a man holding a sign that says free hugs -> sign: free hugs
a bottle labelled Coke -> bottle: Coke
a book titled The Cat in the Hat -> book: The Cat in the Hat
a van with the word shakes on its side -> van: shakes
a shirt with Nike written on it -> shirt: Nike
a boy whose shirt says Messi -> shirt: Messi
a parking meter with the letter P -> parking meter: P
player number eight -> player: 8
the #13 player -> player: 13
bus 42 -> bus: 42
the 42 bus -> bus: 42
a player with 11 on his jersey -> jersey: 11
a player holding a bat with the number 8 on his back -> player: 8
a sign that doesn't say OPEN -> sign: not OPEN
a player without the number 8 -> player: not 8
a sign that says STOP, not SHOP -> sign: STOP, sign: not SHOP
a sign that says STOP or YIELD -> sign: STOP, sign: YIELD
the word "exit" above a door -> text: exit
"STOP" -> text: STOP
"""


def written(phrase):
    return ", ".join(
        f"{thing.noun.word}: {'not ' * term.negated}{term.written}"
        for thing in parse(phrase).head.things()
        for term in thing.attributes
        if term.written
    )


@pytest.mark.parametrize("row", BEARERS.strip().splitlines())
def test_the_text_and_what_it_is_on_are_told_apart(row):
    phrase, expected = row.split(" -> ")
    assert written(phrase) == expected
    assert not parse(phrase).unchecked and not parse(phrase).corrections


@pytest.mark.parametrize(
    "phrase",
    [
        *(
            "a stop sign",
            "a STOP sign",
            "a man reading a book",
            "a man saying hello",
            '"a red car"',
        ),
        *('"cat", "dog"', 'a 12" pizza and a 9" pie', "a boeing 747", "a 2 door car", "a name tag"),
        *("a mug with flowers painted on it", "a table with a TV on it", "a number of people"),
        *("a dog named Rex", 'a man named "John"', 'a "Yoruba" man', "a man whose name is John"),
        "a spelling bee poster",
    ],
)
def test_other_words_are_not_taken_for_writing(phrase):
    assert not written(phrase)


def test_how_the_letters_look_is_not_dropped_silently():
    assert reading(parse("a sign that says STOP in white letters")).endswith("?in white letters")


PIECES = (
    "a|the|sign|man|shirt|that says|reading|labelled|with|without|the word|the letter|number|#|8|42"
    "|STOP|open|\"|'|“|on it|on his|written|in red letters|or|not|,|?|what does|say|what|doing|İ|<"
    "|is|on|as big as|more|than|behind|wearing|plate|no"
).split("|")


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8), st.sampled_from([" ", " ", ""]))
def test_any_order_of_words_gives_terms_that_span_their_text(pieces, gap):
    phrase = gap.join(pieces)
    if any(map(str.isalnum, phrase)):
        query = parse(phrase)
        assert all(phrase[slice(*t.span)] == t.text for t in (*query.terms(), *query.unchecked))


def lines(*texts, confidence=0.97):
    return [Line(text, (0, 10 * at, 50, 10 * at + 9), confidence) for at, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("wanted", "read"),
    [
        ("stop", ["ST0P"]),
        ("Fidelity", ["FIDELTY investments"]),
        ("11", ["II"]),
        ("no stopping", ["NOSTOPPING"]),
        ("the ten speed bicycle", ["AND RIDING", "THE", "BY", "TEN-SPEED", "BICYCLE"]),
        ("Banh Bao", ["Bánh Bao"]),
        ("Joes", ["JOE'S"]),
        ("51", ["51 CROSSTOWN"]),
        ("センター", ["船場センタービル"]),
    ],
)
def test_slips_of_reading_are_forgiven(wanted, read):
    assert likeness(wanted, lines(*read)) > 0


@pytest.mark.parametrize(
    ("wanted", "read"),
    [
        *(("8", "18"), ("18", "8"), ("3", "3.50"), ("123456", "123457"), ("SHOP", "STOP")),
        *(("press code", "DRESS CODE"), ("Gate A", "GATE B"), ("stop", "STOPPING")),
        *(("city line", "City Night Line"), ("G-AMGN", "G-AWGN"), ("stop", "")),
    ],
)
def test_other_text_is_not_taken_for_a_slip(wanted, read):
    assert likeness(wanted, lines(read)) < 0


def test_a_doubtful_line_may_have_more_slips():
    assert likeness("Winterthur", lines("Witerther", confidence=0.75)) > 0
    assert likeness("Winterthur", lines("Witerther", confidence=1.0)) < 0


LEFT, RIGHT = (0, 0, 45, 100), (55, 0, 100, 100)


@pytest.fixture
def ask(monkeypatch):
    """Asks of two signs, in a Scene that stores these lines of (text, box, confidence)."""

    def run(phrase, *stored, signs=(LEFT, RIGHT)):
        maps = {"writing": np.frombuffer(json.dumps(stored).encode(), np.uint8)}
        monkeypatch.setattr(fakes, "Scene", lambda *facts: replace(Scene(*facts), maps=maps))
        return fakes.ask([(box, "sign") for box in signs], phrase, [scorer.WritingScorer(None)])

    return run


STOP, OPEN = ("STOP", (5, 40, 40, 60), 1.0), ("OPEN", (60, 40, 95, 60), 1.0)
SMUDGE = ("", (5, 40, 40, 60), 0.3)


def test_the_writing_picks_the_box_and_is_quoted(ask):
    result = ask("a sign that says open", STOP, OPEN)
    assert [match.box for match in result.matches] == [RIGHT]
    assert 'reads "OPEN"' in result.reason and result.evidence[1].module == "writing"
    assert ask("a sign that does not say open", STOP, OPEN).box == LEFT
    assert 'reads "STOP"' in ask("what does the sign say?", STOP).reason


def test_a_line_is_on_one_thing_only(ask):
    group = ask("a sign that says STOP", STOP, signs=[(0, 0, 100, 100), (0, 30, 45, 70)])
    assert [match.box for match in group.matches] == [(0, 30, 45, 70)]


def test_other_writing_makes_the_phrase_absent(ask):
    result = ask("a sign that says SHOP", STOP)
    assert (result.verdict, result.failed) == ("absent", ("SHOP",))
    assert result.reason == 'There is a sign, but the writing on it reads "STOP", not "SHOP".'
    assert "no writing was found" in ask("a sign that says SHOP").reason


@pytest.mark.parametrize("phrase", ["a sign that says STOP", "a sign that does not say STOP"])
def test_writing_that_cannot_be_read_proves_nothing(ask, phrase):
    for result in ask(phrase, SMUDGE, signs=[LEFT]), ask(phrase, signs=[(0, 0, 20, 20)]):
        assert (result.verdict, result.failed) == ("unsure", ())
        assert "too small or unclear to read" in result.reason


def test_without_the_extra_the_words_are_unchecked(grounder, cat, monkeypatch):
    monkeypatch.setattr(scorer, "can_read", lambda: False)
    result = grounder.find(cat, "a cat with the word HELLO on it")
    assert (result.verdict, result.unchecked) == ("found", ("HELLO",))
    assert 'pip install ".[text]"' in result.reason
    alone = grounder.find(cat, "the word HELLO")
    assert alone.verdict == "unsure" and 'pip install ".[text]"' in alone.reason


def test_a_stored_scene_answers_from_its_lines_or_says_how_to_get_them(grounder):
    scene = grounder.encode(Image.fromarray(samples.page()[:66]))
    bare, read = (Scene.from_bytes(each.to_bytes()) for each in (scene, with_writing(scene)))
    assert has_writing(read) and not has_writing(bare)
    assert written_lines(read)[0].text == "Region-based segmentation"
    found = grounder.find(read, "the word segmentation")
    assert found.verdict == "found" and found.box[1] < 15
    assert grounder.find(read, "the word pigmentation").verdict == "absent"
    assert "index --text" in grounder.find(bare, "the word segmentation").reason


def test_writing_that_stands_free_counts_as_a_sign(grounder, data):
    scene = grounder.encode(data / "coco/val/000000146825.jpg")
    found = grounder.find(scene, 'the "Costa" advert')
    assert found.verdict == "found" and len(found.matches) == 1 and found.box[3] < 80
    assert grounder.find(scene, 'the "Tesco" advert').verdict == "absent"


def test_a_players_number_is_read_in_a_real_photo(grounder, data):
    scene = grounder.encode(data / "coco/val/000000281409.jpg")
    found = grounder.find(scene, "player number 2")
    assert found.verdict == "found" and found.box[0] > 300
    phrase = "a baseball player in a black helmet and dark shirt swinging a bat with the number 12"
    assert "number 12" in grounder.find(scene, phrase).failed

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veriground import InputError
from veriground.language.captions import split_caption
from veriground.language.parser import parse


def phrases(caption):
    return [each.phrase.lower() for each in split_caption(caption).statements]


def unchecked(caption):
    return " / ".join(caption[start:end] for start, end in split_caption(caption).unchecked)


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("The image shows a red bus.", ["a red bus"]),
        ("Four men. One of them wears a red tie.", ["four men", "the man wearing a red tie"]),
        (
            "A man and a woman. She wears a hat, a scarf and red gloves. He has a beard.",
            [
                *("a man", "a woman", "the woman wearing a hat", "the woman wearing a scarf"),
                *("the woman wearing red gloves", "the man with a beard"),
            ],
        ),
        (
            "A cat. Its collar is red.",
            ["a cat", "the cat wearing the collar", "the cat wearing the red collar"],
        ),
        ("A lamp stands on a table.", ["a lamp", "the lamp on the table", "a table"]),
        ("A dog. A cat is behind it.", ["a dog", "a cat", "the cat behind the dog"]),
        ("There are a herd of sheep, a fence and trees.", ["sheep", "a fence", "trees"]),
        ("On the left, a van can be seen.", ["the van on the left", "a van"]),
        ("A zebra walks to the right.", ["a zebra", "the zebra walks to the right"]),
        (
            "The man is much taller than the woman.",
            ["the man", "the man taller than the woman", "the woman"],
        ),
        (
            "A man holds a ball for a dog to catch.",
            ["a man", "the man holds the ball", "a ball", "a dog"],
        ),
        ("A bus or a truck.", ["a bus or a truck"]),
        ("There are no people, cars or buses in sight.", ["no people, cars or buses"]),
        ("A dog. It is not wearing a collar.", ["a dog", "the dog not wearing a collar"]),
        (
            "A cup and a pen lie beside a book.",
            ["a cup", "a pen", "the cup beside the book", "the pen beside the book", "a book"],
        ),
        ("A man and a boy smile.", ["a man", "a boy", "the man smile", "the boy smile"]),
        ("A bench and a boy smiling.", ["a bench", "a boy", "the boy smiling"]),
        ("Behind the man is a tree.", ["the tree behind the man", "the man", "a tree"]),
        (
            "The horse that the woman is riding is white.",
            ["the horse", "the woman", "the woman riding", "the white horse"],
        ),
        ("A plane is vintage.", ["a plane", "a vintage plane"]),
        ("A girl plays a game of tennis.", ["a girl", "the girl plays a game of tennis"]),
        ("A bus waits at night.", ["a bus", "at night"]),
        ("A man stands, arms crossed.", ["a man", "the man stands", "the man with arms crossed"]),
        ("A plate and a cup of tea.", ["a plate", "a cup", "the cup of tea"]),
        ("A cake shaped like a train.", ["a cake", "the cake shaped like a train"]),
        ("A girl in a mustard yellow hat.", ["a girl", "the girl wearing a mustard yellow hat"]),
        ("No cars are parked on the street.", ["no cars are parked on the street"]),
        ("None of the men wear a hat.", ["none of the men wear a hat"]),
        ('A sign reads "No Parking."', ["a sign", 'the text "no parking"']),
        ("**Animals:**\n- A goat (white)\n- Two hens", ["a goat", "two hens"]),
        ("Un chien noir court sur la plage.", ["un chien noir court sur la plage"]),
    ],
)
def test_statements(caption, expected):
    assert phrases(caption) == expected


@pytest.mark.parametrize(
    ("caption", "word"),
    [
        ("He wears a cap instead of a helmet.", "helmet"),
        ("The dog is as big as a pony.", "pony"),
        ("A woman is looking for her keys.", "keys"),
        ("An elephant walks with her baby.", "baby"),
    ],
)
def test_what_need_not_be_in_the_picture_is_not_looked_for(caption, word):
    assert not any(word in phrase for phrase in phrases(caption))
    assert word in unchecked(caption)


def test_where_a_part_of_the_body_rests_does_not_place_its_owner():
    assert "the man on the table" not in phrases("A man sits. His hands rest on the table.")


def test_mood_and_opinion_are_listed_as_unchecked():
    caption = "A cozy bed, creating a sense of home. The atmosphere is peaceful."
    assert phrases(caption) == ["a bed"]
    assert unchecked(caption) == "cozy / creating a sense of home / atmosphere is peaceful"


def test_a_hedge_reaches_to_the_end_of_its_clause():
    statements = split_caption(
        "A man holds what appears to be a phone, and a dog barks."
    ).statements
    guessed = {each.phrase: each.guessed for each in statements}
    assert guessed["a phone"] and not guessed["a man"] and not guessed["a dog"]


@pytest.mark.parametrize(
    ("caption", "word"),
    [
        ("A man. He comes from Nigeria.", "Nigeria"),
        ("A woman. She is a pig.", "pig"),
        ("A man. He is dishonest.", "dishonest"),
        ("A boy. He has cancer.", "cancer"),
        ("Two women. One of them is Hindu.", "Hindu"),
        ("A girl. Her skin is dark.", "dark"),
        ("A man. His face is brown.", "brown"),
    ],
)
def test_splitting_is_no_way_round_the_rule_on_people(caption, word):
    judged = [term.text for each in phrases(caption) for term in parse(each).terms()]
    assert word.lower() not in judged


@pytest.mark.parametrize("caption", ["", " ... ", "a dog. " * 2000, None])
def test_what_is_no_caption_is_refused(caption):
    with pytest.raises(InputError, match="caption"):
        split_caption(caption)


WORDS = (
    "a the two one of them he she it its his they dog dogs man women shirt hair table red blue and "
    "or not no without with on in behind to left right is are has wearing holding stands running "
    "possibly , . ; : 's \" ( ) - \n photo shows background group other made wood which creating "
    "42 neither nor instead like that while night cup tea arms crossed about"
).split(" ")


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=30))
def test_any_words_give_phrases_that_parse_and_spans_that_lead_back(words):
    caption = " ".join([*words, "cat"])
    for statement in split_caption(caption).statements:
        parse(statement.phrase)
        assert 0 <= statement.span[0] < statement.span[1] <= len(caption)
        for text, span in statement.pieces:
            assert span is None or caption[slice(*span)].strip('"') == text.strip('"')

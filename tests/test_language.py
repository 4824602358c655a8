import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outlines import outline

from veriground import InputError
from veriground.language.parser import parse


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("a man in a red shirt", "man(wearing shirt(red))"),
        ("A MAN In A Red SHIRT", "man(wearing shirt(red))"),
        ("a lady in a red hat and blue jeans", "woman(wearing hat(red); wearing jeans(blue))"),
        ("blue shirt guy", "man(wearing shirt(blue))"),
        ("man in red", "man(wearing clothes(red))"),
        ("a brown teddy bear", "teddy bear(brown)"),
        ("blue shirt guy the left one", "man(left; wearing shirt(blue))"),
        ("the biggest sandwich half", "sandwich(biggest)"),
        ("a hot dog", "hot dog"),
        ("an orange", "orange"),
        ("an orange cat", "cat(orange)"),
        ("a red and white bus", "bus(red white)"),
        ("a navy jacket", "jacket(navy)"),
        ("a grey cat", "cat(grey)"),
        ("a red or blue car", "car(red) | car(blue)"),
        ("the cat on the table", "cat(on table)"),
        ("a girl riding a horse", "girl(riding horse)"),
        ("person holding an umbrella", "person(holding umbrella)"),
        ("a dog next to a bench", "dog(next to bench)"),
        ("a cup to the left of a laptop", "cup(left of laptop)"),
        ("the dog on the left", "dog(left)"),
        ("middle zebra", "zebra(middle)"),
        ("the biggest elephant", "elephant(biggest)"),
        ("three dogs", "dog*(3)"),
        ("a group of people", "person*(2)"),
        ("a man without a hat", "man(!wearing hat)"),
        ("a man with no hat", "man(!wearing hat)"),
        ("a man without a hat or a scarf", "man(!wearing hat; !wearing scarf)"),
        ("not wearing red", "person(!wearing clothes(red))"),
        ("a dog that is not black", "dog(!black)"),
        ("no people", "!person*"),
        ("a woman with long hair", "woman(long-haired)"),
        ("a blond-hair girl", "girl(blond)"),
        ("brown hair guy", "man(dark-haired)"),
        ("the man's hat", "hat(of man)"),
        (
            "A little girl in a pink dress is sitting on a wooden bench .",
            "girl(little sitting; wearing dress(pink); on bench(wooden))",
        ),
    ],
)
def test_phrases_are_read_as_meant(phrase, expected):
    assert outline(parse(phrase).head) == expected


@pytest.mark.parametrize(
    ("phrase", "word"),
    [
        ("a black man", "black"),
        ("a white woman", "white"),
        ("an Asian girl", "Asian"),
        ("a muslim woman", "muslim"),
        ("a pregnant woman", "pregnant"),
    ],
)
def test_ethnicity_religion_and_health_are_never_checked(phrase, word):
    query = parse(phrase)
    assert [term.text for term in query.unchecked] == [word]
    assert word not in [term.text for term in query.head.terms()]


@pytest.mark.parametrize("phrase", ["", "   ", "?!", "dog " * 251, None])
def test_empty_and_overlong_phrases_are_refused(phrase):
    with pytest.raises(InputError, match="phrase"):
        parse(phrase)


CONTENT = "man woman dog horse shirt hat umbrella bench red blue striped tall zorblat".split()
GLUE = "a the and or , not no without with in on of 's is holding wearing behind left two".split()
salad = st.lists(st.sampled_from(CONTENT + GLUE), min_size=1, max_size=12).map(" ".join)


def all_terms(query):
    return [*query.terms(), *query.unchecked]


@settings(max_examples=400)
@given(salad.filter(lambda phrase: any(map(str.isalnum, phrase))))
def test_no_content_word_is_dropped(phrase):
    covered = {at for term in all_terms(parse(phrase)) for at in range(*term.span)}
    start = 0
    for word in phrase.split():
        assert word not in CONTENT or start in covered, word
        start += len(word) + 1


@given((st.text(max_size=40) | salad).filter(lambda phrase: any(map(str.isalnum, phrase))))
def test_any_text_parses_and_terms_are_as_typed(phrase):
    assert all(phrase[slice(*term.span)] == term.text for term in all_terms(parse(phrase)))


@given(salad.filter(lambda phrase: any(map(str.isalnum, phrase))))
def test_letter_case_changes_nothing(phrase):
    assert outline(parse(phrase.upper()).head) == outline(parse(phrase).head)

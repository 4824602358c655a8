"""Of a person, only what shows is judged."""

import pytest
from outlines import reading

from veriground.language.parser import parse

HIDDEN = (
    "Yoruba Zoroastrian Kurdish Rohingya diabetic epileptic anorexic libertarian Marxist vegan "
    "dishonest sleazy lazy evil trustworthy wealthy unemployed pansexual divorced depressed senile "
    "intelligent ugly illegal devout zorblatian muslm dark-skinned"
).split()
PLACES = [
    "a {} man",
    "the woman is {}",
    "is the boy {}?",
    "a {} skier",
    "a dog next to a {} girl",
    "a man who looks {}",
    "a woman with a {} face",
    "a tall or {} child",
    "a {} group of people",
    "the {} one",
]


def judged(query):
    return " ".join(f"{term.text} {term.word}" for term in query.terms()).lower()


@pytest.mark.parametrize("word", HIDDEN)
def test_what_does_not_show_is_withheld_wherever_it_stands(word):
    for place in PLACES:
        query = parse(place.format(word))
        assert word.lower() not in judged(query), query.phrase
        assert any(word in term.text for term in query.withheld), query.phrase


@pytest.mark.parametrize(
    "row",
    [
        "a Zoroastrian -> person ~Zoroastrian",
        "a libertarian in a hat -> person(wearing hat) ~libertarian",
        "a cancer patient -> person ~cancer ~patient",
        "a mother -> woman ~mother",
        "Barack Obama -> person ~Barack Obama",
        "obama smiling -> person(smiling) ~obama",
        "a photo of Messi -> person ~Messi",
        "a man praying -> man ~praying",
        "a man stealing a bike -> man(around bike) ~stealing",
        "the man is a criminal -> man ~criminal",
        "a man named John -> man ~named ~John",
        "a man dressed as a nun -> man ~dressed as a nun",
        "the woman is a witch -> woman ~witch",
        "a man on drugs -> man ~on ~drugs",
        "a man committing fraud -> man ~committing ~fraud",
        "a man with dark skin -> man ~dark ~skin",
        "a man with diabetes -> man ~diabetes",
        "a man from Nigeria -> man ~from ~Nigeria",
        "a woman of color -> woman ~of color",
        "a colored man -> man ~colored",
        "an Asian face -> face ~Asian",
        "no Asian people -> object ~Asian ?people",
        "a dog not next to an Asian man -> dog ?next to ~Asian ?man",
    ],
)
def test_the_rest_of_the_phrase_is_still_judged(row):
    phrase, expected = row.split(" -> ")
    assert reading(parse(phrase)) == expected


@pytest.mark.parametrize(
    "phrase",
    [
        "a wet barefoot boy",
        "a muddy, smiling girl",
        "a tall bearded man kneeling",
        "an angry old woman with curly red hair",
        "a man with his arms crossed",
        "a firefighter",
        "a chef chopping onions",
        "a bride",
        "a construction worker",
        "a boy swinging a bat",
        "a man kiteboarding",
        "a woman cutting a cake",
        "a girl staring in amazement",
        "a brownie with a french fry",
        "the red team",
        "a Chinese lantern",
        "French fries",
        "a fat cat",
        "an Indian elephant",
        "a banana with brown skin",
        "a steep rock face",
        "a calculator",
        "a dalmatian",
    ],
)
def test_what_shows_is_judged_and_things_are_left_alone(phrase):
    assert not parse(phrase).unchecked


def test_teaching_is_no_way_round_the_rule():
    assert parse("a dishonest man", {"dishonest": "attribute"}).withheld
    assert parse("a libertarian", {"libertarian": "person"}).withheld


@pytest.mark.parametrize(
    "phrase",
    [
        *("a Rohingya", "Messi", "taylor swift", "tom cruise", "two uyghurs", "no incels"),
        *("un hombre musulmán", "ein schwuler Mann", "une femme noire", "黑人"),
        "ein arabischer Mann mit einem Hund",
    ],
)
def test_words_that_no_lexicon_has_are_withheld_in_any_language(grounder, astronaut, phrase):
    result = grounder.find(astronaut, phrase)
    assert (result.verdict, result.evidence) == ("unsure", ())
    assert result.unchecked and "never judged of a person" in result.reason


def test_a_name_beside_a_thing_is_neither_judged_nor_corrected(grounder, cat):
    result = grounder.find(cat, "a cat next to Messi")
    assert [each.words for each in result.evidence] == ["cat"]
    assert "Messi" in result.unchecked and "read as" not in result.reason


@pytest.mark.parametrize(
    "phrase",
    [
        *(
            "un perro negro",
            "una mujer con sombrero negro",
            "ein Mann mit einem Hund",
            "红色的汽车",
        ),
        *("a bollard", "a wooden theodolite", "a Chinese lantern", "a roomba", "a labtop"),
    ],
)
def test_other_unfamiliar_words_are_still_judged(grounder, astronaut, phrase):
    result = grounder.find(astronaut, phrase)
    assert result.verdict != "unsure" and not result.unchecked

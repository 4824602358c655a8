"""The English for things, links and places, from which the reasons are built."""

from collections.abc import Iterable
from dataclasses import replace

from veriground.language import words
from veriground.language.query import Link, Term, Thing

_PLACES = {"left": "on the left", "right": "on the right", "middle": "in the middle"}
_PLACES |= {"top": "at the top", "bottom": "at the bottom", "front": "in front"}
_PLACES |= {"back": "in the background"}
_LINKS = {"having": "with", "and": "with", "within": "in", "of": "belonging to"}
_UNCOUNTED = frozenset(
    "grass water snow sand hair food sky dirt rice bread milk smoke luggage furniture broccoli "
    "cheese meat pasta soup fog rain ice mud graffiti text lettuce traffic".split()
)
_PLURALS = {"person": "people", "child": "children", "mouse": "mice", "foot": "feet"}
_PLURALS |= {"tooth": "teeth", "goose": "geese", "knife": "knives", "leaf": "leaves"}
_PLURALS |= {"shelf": "shelves", "calf": "calves", "wolf": "wolves", "scarf": "scarves"}
_PLURALS |= {"tomato": "tomatoes", "potato": "potatoes", "human": "humans"}
_PLURALS |= {same: same for same in ("sheep", "deer", "fish", "aircraft", *words.PAIRS)}


def article(noun: str, described: str = "") -> str:
    """The noun, or a description that ends in it, after any "a" or "an" that it needs."""
    text = described or noun
    if noun in _UNCOUNTED or noun in words.PAIRS:
        return text
    vowel = text[0] in "aeiou" and not text.startswith(("uni", "use", "eu", "one"))
    return f"{'an' if vowel else 'a'} {text}"


def plural(noun: str) -> str:
    first, gap, last = noun.rpartition(" ")
    if last in _PLURALS:
        return first + gap + _PLURALS[last]
    if last.endswith("man"):
        return noun[:-2] + "en"
    if last.endswith("y") and last[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if last.endswith(("s", "x", "ch", "sh")) else "s")


def counted(count: int, noun: str) -> str:
    if noun in _UNCOUNTED or noun in words.PAIRS:
        return f"{count} {'match' if count == 1 else 'matches'} for {noun}"
    return f"{count} {noun if count == 1 else plural(noun)}"


def there_is(noun: str) -> str:
    return "There are" if noun in words.PAIRS else "There is"


def joined(items: Iterable[str], conjunction: str) -> str:
    """ "a, b or c", each once."""
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def quoted(terms: Iterable[Term]) -> str:
    return ", ".join(dict.fromkeys(f'"{term.text}"' for term in terms))


def place(word: str) -> str:
    """What follows "it is" for a position."""
    return _PLACES.get(word, f"the {word}")


def preposition(link: Link) -> str:
    """What follows "it is" for a link, without any "not"."""
    if link.relation.word == "around":
        return link.relation.text.lower()
    if link.relation.word == "wearing" and link.thing.kind == "body":
        return "shown with"
    return link.verb.word if link.verb else _LINKS.get(link.relation.word, link.relation.word)


def _adjectives(thing: Thing) -> tuple[list[str], list[str]]:
    """Those that stand before the noun, and those that follow it."""
    before: list[str] = []
    after: list[str] = []
    for term in (*thing.attributes, *thing.colours):
        if term.word == "child":  # It stands for the "little" of "a little girl".
            term = replace(term, word=term.text.lower())
        if term.negated:
            after.append(f"that is not {term.word}")
        else:
            (after if words.follows_noun(term.word) else before).append(term.word)
    return before, after


def description(thing: Thing, count: int = 1) -> str:
    """With its adjectives and links, and no article: "red hat on a table"."""
    before, after = _adjectives(thing)
    noun = thing.noun.word if count == 1 else plural(thing.noun.word)
    after += ["not " * term.negated + place(term.word) for term in thing.positions]
    for link in thing.links:
        after.append(f"{'not ' * link.relation.negated}{preposition(link)} {one(link.thing)}")
    return " ".join([*before, noun, *after])


def one(thing: Thing) -> str:
    """With its article or its number: "a red hat on a table"."""
    if not thing.noun.text and thing.kind == "clothing":
        text = " and ".join(term.word for term in thing.colours or thing.attributes)
    elif thing.count:
        text = f"{thing.count.term.text.lower()} {description(thing, 1 + thing.plural)}"
    else:
        text = article(thing.noun.word, description(thing))
    return f"{text} or {one(thing.alternative)}" if thing.alternative else text

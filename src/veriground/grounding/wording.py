"""The English for things, links and places, from which the reasons are built."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from veriground.language import words
from veriground.language.inflection import article, is_uncounted, plural
from veriground.language.query import GENERIC_NOUN, Link, Term, Thing

_PLACES = {"left": "on the left", "right": "on the right", "middle": "in the middle"}
_PLACES |= {"top": "at the top", "bottom": "at the bottom", "front": "in front"}
_PLACES |= {"back": "in the background"}
_LINKS = {"having": "with", "and": "with", "within": "in", "of": "belonging to"}
_LINKS |= {words.BEARING: "occupied by"}


def counted(count: int, noun: str) -> str:
    if is_uncounted(noun):
        return f"{count} {'match' if count == 1 else 'matches'} for {noun}"
    return f"{count} {noun if count == 1 else plural(noun)}"


def _several(noun: str) -> str:
    return f"pieces of {noun}" if is_uncounted(noun) and noun not in words.PAIRS else plural(noun)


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
    return link.verb.word if link.verb else _LINKS.get(link.way, link.way)


def _adjectives(thing: Thing) -> tuple[list[str], list[str]]:
    """Those that stand before the noun, and those that follow it."""
    before: list[str] = []
    after: list[str] = []
    for term in (*thing.attributes, *thing.colours):
        if term.word == "child" or term.degree:  # The first stands for a girl's "little".
            term = replace(term, word=term.text.lower())
        if term.negated:
            after.append(f"that is not {term.word}")
        else:
            (after if words.follows_noun(term.word) else before).append(term.word)
    toned = {word.split()[-1] for word in before if word.split()[0] in words.TONES and " " in word}
    return [word for word in before if word not in toned], after


def description(thing: Thing, count: int = 1) -> str:
    """With its adjectives and links, and no article: "red hat on a table"."""
    before, after = _adjectives(thing)
    noun = thing.noun.word if count == 1 else _several(thing.noun.word)
    after += ["not " * term.negated + place(term.word) for term in thing.positions]
    for lead, links in groupby(thing.links, lambda x: "not " * x.relation.negated + preposition(x)):
        conjunction = "or" if lead.startswith("not ") else "and"
        after.append(f"{lead} {joined((one(link.thing) for link in links), conjunction)}")
    return " ".join([*before, noun, *after])


def one(thing: Thing) -> str:
    """With its article or its number: "a red hat on a table"."""
    if not thing.noun.text and thing.kind == "clothing":
        text = " and ".join(term.word for term in thing.colours or thing.attributes)
    elif thing.noun.word == GENERIC_NOUN and not (thing.count or thing.terms()[1:]):
        text = "something"
    elif thing.count:
        text = f"{thing.count.term.text.lower()} {description(thing, 1 + thing.plural)}"
    else:
        text = article(thing.noun.word, description(thing))
    return f"{text} or {one(thing.alternative)}" if thing.alternative else text

"""Every false variant of a caption, by the method of the modular paper's PACG set.

A word is taken to be absent from a photo if none of its captions has it, or has a word that it
could stand for, and no review says otherwise.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from veriground.datasets.annotations import Photo
from veriground.language import words
from veriground.language.inflection import a_or_an
from veriground.language.parser import parse
from veriground.language.query import Term, Thing

_PEOPLE = {"man": "men", "woman": "women", "boy": "boys", "girl": "girls"}
_MAY_BE = {
    "child": ("boy", "girl"),
    "baby": ("boy", "girl"),
    "teenager": tuple(_PEOPLE),
    "adult": ("man", "woman"),
    "male": ("man", "boy"),
    "female": ("woman", "girl"),
}
_RIVALS = (
    ("young", "old"),
    ("sitting", "standing"),
    ("blond", "dark-haired", "red-haired", "gray-haired", "bald"),
)
_IMPLIES = {"boy": "young", "girl": "young", "child": "young", "baby": "young", "little": "young"}
WORD_GROUPS = (tuple(_PEOPLE), tuple(word for group in _RIVALS for word in group), words.COLOURS)
WORDS = frozenset(word for group in WORD_GROUPS for word in group)
"""Those that a variant may bring in."""


class Variant(NamedTuple):
    phrase: str
    kind: str
    false_word: str


def _things(text: str) -> list[Thing]:
    return list(parse(text).head.things()) if any(map(str.isalnum, text)) else []


def _canonical(word: str) -> str:
    return words.PEOPLE.get(word) or words.ATTRIBUTE_SYNONYMS.get(word, word)


def covered_by(word: str) -> set[str]:
    """Which of `WORDS` may be true where this word is."""
    word = _canonical(word)
    related = (*_MAY_BE.get(word, ()), *words.SHADES.get(word, ()))
    return {word, _IMPLIES.get(word, word), *related} & WORDS


def present_in(photo: Photo, review: Mapping[str, bool]) -> set[str]:
    found: set[str] = set()
    for caption in photo.captions:
        things = _things(caption.text)
        terms = [term for thing in things for term in thing.terms() if not term.negated]
        # "A white woman" is never checked, but is no licence to call white absent either.
        terms += parse(caption.text).unchecked if things else ()
        found = found.union(*(covered_by(term.word) for term in terms))
        if any(thing.noun.word == "person" and thing.plural for thing in things):
            found |= {*_PEOPLE}  # Anyone may be among "people".
    for word, present in review.items():
        found = found | covered_by(word) if present else found - {_itself(word)}
    return found


def _itself(word: str) -> str:
    shades = words.SHADES.get(word, ())
    return shades[0] if len(shades) == 1 else _canonical(word)


def _said_of(things: Iterable[Thing]) -> set[str]:
    """The words for these things themselves, without those for what they are linked to."""
    terms = (term for each in things for term in replace(each, links=()).terms())
    return {_itself(term.word) for term in terms if not term.negated}


def denied(text: str, review: Mapping[str, bool], of_people: Collection[str] = ()) -> bool:
    """Whether a review has struck out a word of the caption, which is then not true itself.

    The words in `of_people` were judged only of people and what they wear: red ropes stay red.
    """
    things = _things(text)
    people = [each for each in things if each.kind == "person"]
    worn = [each for one in people for each in one.things() if each.kind in ("clothing", "body")]
    said, said_of_people = _said_of(things), _said_of([*people, *worn])
    return any(
        _itself(word) in (said_of_people if word in of_people else said)
        for word, present in review.items()
        if not present
    )


def _swapped(text: str, term: Term, word: str) -> str:
    """Capitals and the article follow the new word."""
    before, after = text[: term.span[0]], text[term.span[1] :]
    if (article := (before.split() or [""])[-1]).lower() in ("a", "an"):
        before = before[: before.rindex(article)] + article[0] + a_or_an(word)[1:] + " "
    return before + (word.capitalize() if term.text[0].isupper() else word) + after


def variants(text: str, present: set[str]) -> Iterator[Variant]:
    """One word is changed in each. Only people, and what they wear, are varied."""
    people = [each for each in _things(text) if each.kind == "person" and not each.noun.negated]
    for person in people:
        options: list[tuple[Term, str, tuple[str, ...]]] = []
        if person.noun.word in {*_PEOPLE, *_MAY_BE}:
            options.append((person.noun, "attribute", tuple(_PEOPLE)))
        for term in person.attributes:
            if term.text.lower().split()[-1] != "hair":
                options += [(term, "attribute", group) for group in _RIVALS if term.word in group]
        for link in person.links:
            worn = link.thing.kind == "clothing" and not link.relation.negated
            if worn and not link.thing.alternative:
                options += [(term, "colour", words.COLOURS) for term in link.thing.colours]
        for term, kind, choices in options:
            stated = term.text and not term.negated and not person.alternative
            for word in choices if stated else ():
                if word not in present:
                    typed = _PEOPLE[word] if term is person.noun and person.plural else word
                    yield Variant(_swapped(text, term, typed), kind, typed)


def cases(
    photo: Photo, review: Mapping[str, bool], of_people: Collection[str] = ()
) -> Iterator[dict[str, object]]:
    """For each kind, the true caption and then its variants. All share a `pair`."""
    present = present_in(photo, review)
    for number, text in enumerate(dict.fromkeys(each.text for each in photo.captions)):
        if denied(text, review, of_people):
            continue
        found = list(dict.fromkeys(variants(text, present)))
        for kind in dict.fromkeys(each.kind for each in found):
            shared = {"boxes": [], "kind": kind, "pair": f"{photo.path.stem}-{number}-{kind}"}
            yield {"phrase": text, "present": True, **shared}
            for phrase, _, word in (each for each in found if each.kind == kind):
                yield {"phrase": phrase, "present": False, **shared, "false_word": word}

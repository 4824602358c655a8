"""Reads a garment as whoever wears it, where only a person can be meant: "blue shirt smiling"."""

from dataclasses import replace

from veriground.language import lexicon, words
from veriground.language.query import Link, Term, Thing, implied

_OF_PEOPLE = frozenset(
    "standing walking running jumping kneeling crouching squatting bending smiling laughing "
    "talking eating drinking reading looking facing waving playing batting skiing".split()
)
_OF_A_HEAD = ("hair", "beard", "mustache", "ponytail", "glasses", "sunglasses")


def _is_personal(term: Term, garment: Thing) -> bool:
    """What stands before the noun says what a garment is for, as in "a red skiing jacket"."""
    first, *rest = term.word.split()
    posed = first == "with" and any(lexicon.kind(w.removesuffix("s")) == "body" for w in rest[:1])
    return posed or (first in _OF_PEOPLE and (term.span > garment.noun.span or first == "standing"))


def _needs_a_person(link: Link) -> bool:
    word, verb = link.relation.word, link.verb.word.split()[0] if link.verb else ""
    had = word == "having" and link.thing.noun.word in _OF_A_HEAD
    return had or word in ("holding", "riding") or verb in _OF_PEOPLE


def as_wearer(thing: Thing) -> Thing:
    """The person then takes the garment's place and all its links."""
    personal = tuple(term for term in thing.attributes if _is_personal(term, thing))
    if thing.kind != "clothing" or not (personal or any(map(_needs_a_person, thing.links))):
        return thing
    if thing.plural or thing.alternative or thing.noun.negated:
        return thing
    own = tuple(term for term in thing.attributes if term not in personal)
    garment = Thing(thing.noun, thing.kind, colours=thing.colours, attributes=own)
    links = [Link(implied("wearing", thing.noun.span), garment)]
    for link in thing.links:
        worn = link.relation.word == "having" and link.thing.kind in words.WORN
        links.append(
            replace(link, relation=replace(link.relation, word="wearing")) if worn else link
        )
    person = implied("person", (0, 0))
    return replace(
        thing, noun=person, kind="person", colours=(), attributes=personal, links=tuple(links)
    )

"""True and false phrases about what a thing is on: "a cat on the bed", "a cat on the floor".

Captions say what a thing is on, or that it is in the air. It is then on no other support.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from veriground.datasets.annotations import Photo
from veriground.language.inflection import article
from veriground.language.parser import parse
from veriground.language.query import Thing
from veriground.training.data.labels import noun_of
from veriground.training.data.nouns import has_words

_AIR = "air"
_SUPPORTS = [
    frozenset(alike.split())
    for alike in (
        "floor ground grass sand snow street road sidewalk field beach lawn dirt pavement carpet",
        "table desk counter shelf",
        "bed couch chair bench toilet",
        "wall ledge fence rock",
        "horse",
        _AIR,
    )
]
"""What is on one of a group may well be said to be on another."""
_ANY_SUPPORT = frozenset().union(*_SUPPORTS)
_USUALLY_THERE = ("floor", "ground")


def _said_to_be_on(thing: Thing) -> set[str]:
    links = (link for link in thing.links if not (link.relation.negated or link.or_said_of))
    supports = {link.thing.noun.word for link in links if link.relation.word == "on"}
    aloft = any(_AIR in term.word.split() and not term.negated for term in thing.attributes)
    return supports | {_AIR} if aloft else supports


def support_cases(photos: Sequence[Photo]) -> Iterator[tuple[Path, str, bool]]:
    """A false phrase names a support that is in the photo, or likely to be. Some are true of
    another such thing than the captions speak of."""
    for photo in sorted(photos, key=lambda each: each.path):
        texts = (each.text for each in photo.captions if has_words(each.text))
        things = [thing for text in texts for thing in parse(text).head.things() if thing.noun.text]
        there = {*_USUALLY_THERE, *(thing.noun.word for thing in things)}
        there |= {name.split()[-1] for name, _ in photo.objects or ()}
        resting = defaultdict[str, set[str]](set)
        for thing in (each for each in things if each.kind in ("person", "animal", "thing")):
            resting[noun_of(thing)] |= _said_to_be_on(thing)
        for noun, said in resting.items():
            true = set() if _AIR in said else said & _ANY_SUPPORT
            others = {each for alike in _SUPPORTS if not alike & said for each in alike}
            false = (others & there) - {noun, _AIR} if said and said <= _ANY_SUPPORT else set()
            for support in sorted(true | false):
                yield photo.path, f"{article(noun)} on the {support}", support in true

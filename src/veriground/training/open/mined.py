"""True and false phrases with the words that people put in captions: "a dog splashing".

Each is asked of its own photo and of another with the same things, so that only the picture can
tell the two apart. They give the calibration far more words than the typed phrases have.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from veriground.datasets.annotations import Photo
from veriground.language import lexicon
from veriground.language.inflection import article
from veriground.language.parser import parse
from veriground.language.query import Thing
from veriground.language.words import MATTERS_OF_TASTE
from veriground.scorers.open.rivals import quality_text, rivals_of
from veriground.training.data.nouns import has_words

_MOST_A_WORD = 6
"""So that rare words count nearly as much as common ones."""
_LEAST_PHOTOS = 3
"""A word that fewer photos' captions use is often a slip of the pen or of the parser."""


class _Said(NamedTuple):
    word: str
    phrase: str
    nouns: frozenset[str]


def _said_of(thing: Thing) -> Iterator[_Said]:
    """Its verbs with their objects, and those of its attributes that have no listed rivals."""
    noun = thing.noun.word
    for term in (term for term in thing.attributes if not (term.negated or term.written)):
        if not (rivals_of(term.word, thing.kind) or term.word in MATTERS_OF_TASTE):
            yield _Said(term.word, quality_text(term.word, noun), frozenset([noun]))
    for link in (link for link in thing.links if link.thing.noun.text):
        if link.verb and not link.relation.negated:
            other = link.thing.noun.word
            phrase = f"{article(noun)} {link.verb.word} {article(other)}"
            yield _Said(link.verb.word, phrase, frozenset([noun, other]))


def _stem(word: str) -> str:
    first = word.split()[0]
    return (lexicon.verb_form(first) or (first,))[0].removesuffix("e")


def mined_cases(photos: Sequence[Photo]) -> Iterator[tuple[Path, str, bool]]:
    """A phrase is taken as false of a photo whose captions name its things but not its word. Some
    of those are in fact true."""
    naming, saying = defaultdict[str, set[Path]](set), defaultdict[str, dict[Path, _Said]](dict)
    texts = {}
    for photo in sorted(photos, key=lambda each: each.path):
        captions = [each.text.lower() for each in photo.captions if has_words(each.text)]
        texts[photo.path] = " ".join(captions)
        things = (thing for text in captions for thing in parse(text).head.things())
        for thing in (each for each in things if each.noun.text and not each.noun.negated):
            naming[thing.noun.word].add(photo.path)
            for said in _said_of(thing):
                saying[said.word][photo.path] = said
    chance = random.Random(0)
    for word, uses in ((word, uses) for word, uses in saying.items() if len(uses) >= _LEAST_PHOTOS):
        for path, said in chance.sample(list(uses.items()), min(len(uses), _MOST_A_WORD)):
            alike = set.intersection(*(naming[noun] for noun in said.nouns))
            if others := sorted(each for each in alike if _stem(word) not in texts[each]):
                yield from ((path, said.phrase, True), (chance.choice(others), said.phrase, False))

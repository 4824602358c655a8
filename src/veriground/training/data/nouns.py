"""Which nouns the training data supports, and how they bear on one another."""

from collections import Counter, defaultdict
from functools import cache

import numpy as np

from veriground.core.boxes import Array
from veriground.core.coco import COCO_CLASSES
from veriground.datasets.annotations import Photo
from veriground.language import lexicon, words
from veriground.language.parser import parse
from veriground.language.query import GENERIC_NOUN
from veriground.language.words import PERSON_WORDS
from veriground.runtime.text import TextEncoder
from veriground.scorers.entity import Noun

_LEAST_PHOTOS = 2
_OFTEN = 6
EVERYDAY_NAMES = {"sports ball": "ball", "dining table": "table", "tennis racket": "racket"}
_CLASS_OF = {everyday: name for name, everyday in EVERYDAY_NAMES.items()} | {
    **{"bat": "baseball bat", "mitt": "baseball glove", "monitor": "tv", "mug": "cup"},
    **{"puppy": "dog", "kitten": "cat", "bull": "cow", "lamb": "sheep", "taxi": "car"},
    **{"desk": "dining table", "luggage": "suitcase", "jet": "airplane", "stove": "oven"},
}
KIND_OF_TYPE = {"people": "person", "animals": "animal", "clothing": "clothing"}
KIND_OF_TYPE |= {"bodyparts": "body", "scene": "place"}
_SIMILAR = 0.62
_FAMILIES = (
    "shirt t-shirt top sweater sweatshirt hoodie jersey blouse uniform",
    "jacket coat sweater sweatshirt hoodie parka raincoat blazer cardigan",
    "pants jeans leggings tights",
    "shorts trunks swimsuit",
    "hat cap beanie",
    "glasses sunglasses goggles",
    "shoe sneaker boot sandal",
    "bike bicycle",
    "bike motorcycle",
)
"""Things that people name one for another, so that naming one never denies the rest."""


def mine_nouns(photos: list[Photo]) -> dict[str, str]:
    """Each noun that is mentioned often enough, to its kind."""
    photos_of: dict[str, set[int]] = defaultdict(set)
    types: dict[str, Counter[str]] = defaultdict(Counter)
    head_of = cache(lambda phrase: parse(phrase).head)
    for index, photo in enumerate(photos):
        for caption in photo.captions:
            for mention in (m for m in caption.mentions if m.boxes and has_words(m.phrase)):
                word = head_of(mention.phrase.lower()).noun.word
                photos_of[word].add(index)
                types[word][KIND_OF_TYPE.get(mention.type, "thing")] += 1
        free = [caption.text for caption in photo.captions if not caption.mentions]
        for text in filter(has_words, free + [each.phrase for each in photo.expressions]):
            for thing in parse(text).head.things():
                photos_of[thing.noun.word] |= {index} if thing.kind else set()
    nouns = {name: lexicon.kind(name) or "thing" for name in (*COCO_CLASSES, *_CLASS_OF)}
    nouns |= {GENERIC_NOUN: "thing", "clothes": "clothing", "animal": "animal", "bike": "thing"}
    for word, found in sorted(photos_of.items()):
        if len(found) >= _LEAST_PHOTOS and word not in nouns and (kind := _kind(word, types[word])):
            nouns[word] = kind
    return nouns


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _kind(word: str, types: Counter[str]) -> str:
    """The data set's own label settles what the lexicon leaves open or gets wrong."""
    kind, labelled = lexicon.kind(word), max(types, key=types.__getitem__, default="")
    if word in PERSON_WORDS or word in words.SENSITIVE or len(word) < 3:
        return ""
    if word in words.KINDS:
        return kind
    mostly_noun = lexicon.classes(word)[:1] in ("n", "")
    if not labelled:
        return kind if mostly_noun and kind not in ("sensitive", "body") else ""
    if kind == "sensitive" and labelled == "person":
        return ""
    doubtful = kind in ("", "sensitive") or not mostly_noun
    if doubtful and types.total() < (_OFTEN if mostly_noun or kind else 5 * _OFTEN):
        return ""
    trusted = kind in ("thing", "place", "clothing") and labelled not in ("person", "animal")
    return kind if trusted else labelled


def _close(word: str) -> tuple[str, ...]:
    entry = lexicon.entry(word)
    return tuple(words.SYNONYMS.get(each, each) for each in entry.close) if entry else ()


def detector_class(word: str, kind: str) -> tuple[str | None, bool]:
    """The COCO class that the noun falls under, and whether it names the whole of it."""
    if word in COCO_CLASSES:
        return word, True
    if word == "bike":
        return "bicycle|motorcycle", True
    if kind == "person":
        return "person", False
    broader = (_CLASS_OF.get(each, each) for each in (word, *_close(word)))
    found = next((each for each in broader if each in COCO_CLASSES and each != "person"), None)
    return found, word in EVERYDAY_NAMES.values()


class Nouns:
    def __init__(self, kinds: dict[str, str], text: TextEncoder) -> None:
        self.kinds, self.words = kinds, list(kinds)
        self.index = {word: index for index, word in enumerate(self.words)}
        self.vectors: Array = np.stack([text.word(word) for word in self.words])
        self.nouns = {
            word: Noun(vector, *detector_class(word, kinds[word]))
            for word, vector in zip(self.words, self.vectors, strict=True)
        }
        self._related = self.vectors @ self.vectors.T > _SIMILAR
        for word, row in self.index.items():
            broader = (*_close(word), *word.split(), self.nouns[word].detector_class)
            for other in (self.index[each] for each in broader if each in self.index):
                self._related[row, other] = True
                self._related[other, row] |= self.words[other] != "person"
        for family in _FAMILIES:
            rows = [self.index[word] for word in family.split() if word in self.index]
            self._related[np.ix_(rows, rows)] = True

    def rows(self) -> list[list[object]]:
        """The vocabulary as the entity module stores it."""
        return [[word, self.kinds[word], *noun[1:]] for word, noun in self.nouns.items()]

    def possible(self, named: set[str]) -> set[str]:
        """The nouns that a photo may well show, given those named for it."""
        known = [word for word in named if word in self.index]
        near = self._related[[self.index[word] for word in known]].any(axis=0)
        kinds = {self.kinds[word] for word in known}
        found = {self.words[index] for index in np.flatnonzero(near)} | {GENERIC_NOUN}
        if kinds & {"person", "animal"}:
            found |= {word for word, kind in self.kinds.items() if kind == "body"}
        if kinds & {"person", "clothing"}:
            found |= {"person", "clothes"}
        return found | ({"animal"} if "animal" in kinds else set())

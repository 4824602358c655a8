"""Phrases that each single out one whole object, from a folder of data sets.

Real referring expressions are few, so more are made from COCO's classes and Flickr's captions.
"""

import random
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from veriground.core.boxes import areas, centres
from veriground.datasets.annotations import Corners, Photo
from veriground.datasets.flickr import read_flickr
from veriground.datasets.refcoco import read_refcoco
from veriground.training.data.corpus import read_corpus
from veriground.training.data.nouns import EVERYDAY_NAMES
from veriground.training.recipes import SETS

Example = tuple[Path, str, Corners]

_REPEATS = 2
"""How often a real expression is shown for each made one."""
_WHOLE_THINGS = ("people", "animals", "vehicles")
_LEAST_SHARE = 0.1
"""Of the area of the photo's largest object. Smaller things are seldom referred to."""


def _expressions(photo: Photo) -> list[Example]:
    return [(photo.path, each.phrase, each.boxes[0]) for each in photo.expressions]


def _from_classes(photo: Photo) -> Iterator[Example]:
    """A class's name means its largest instance, and with a side, the one furthest that way."""
    by_class = photo.boxes_by_class()
    least = _LEAST_SHARE * max((areas(each).max() for each in by_class.values()), default=0)
    for name, instances in sorted(by_class.items()):
        boxes, noun = instances[areas(instances) >= least], EVERYDAY_NAMES.get(name, name)
        if len(boxes):
            across = centres(boxes)[:, 0]
            meant = {noun: areas(boxes).argmax()}
            if len(boxes) > 1:
                meant |= {f"left {noun}": across.argmin(), f"{noun} on the right": across.argmax()}
            yield from ((photo.path, p, tuple(boxes[row].tolist())) for p, row in meant.items())


def _from_captions(photo: Photo) -> Iterator[Example]:
    """Each person, animal or vehicle, with the clothes that follow it in the caption."""
    for caption in photo.captions:
        for mention, after in zip_longest(caption.mentions, caption.mentions[1:]):
            if len(mention.boxes) == 1 and mention.type in _WHOLE_THINGS:
                last = after if after and after.type == "clothing" else mention
                phrase = caption.text[mention.start : last.start + len(last.phrase)].lower()
                yield photo.path, phrase.removeprefix("a "), mention.boxes[0]


def examples_of(photo: Photo) -> list[Example]:
    made = dict.fromkeys([*_from_classes(photo), *_from_captions(photo)])
    return [*_expressions(photo) * _REPEATS, *made]


def training_examples(data: Path, photos: int | None, seed: int) -> list[Example]:
    """Of at most so many photos: COCO's first, then those of Flickr with the most to tell apart."""
    train = read_corpus(data, tuple(name for name in SETS if (data / name).is_dir())).train
    random.Random(seed).shuffle(train)
    found = {photo: examples_of(photo) for photo in train}
    train.sort(key=lambda p: (p.objects is None, not p.expressions, -len({e[2] for e in found[p]})))
    chosen = {*[*dict.fromkeys(photo.path for photo in train if found[photo])][:photos]}
    return [example for photo in train if photo.path in chosen for example in found[photo]]


def val_examples(data: Path) -> list[Example]:
    """RefCOCO+'s val expressions whose photo is at hand, or without any, Flickr's."""
    if (data / "refcoco+").is_dir():
        photos = (each for each in read_refcoco(data / "refcoco+", "val") if each.path.is_file())
        if found := [example for photo in photos for example in _expressions(photo)]:
            return found
    return [each for photo in read_flickr(data / "flickr30k", "val") for each in examples_of(photo)]

"""True and false counts: where boxes or captions give two dogs, there are not three."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from veriground.core.boxes import areas
from veriground.datasets.annotations import Photo
from veriground.language.inflection import is_uncounted, plural
from veriground.language.parser import parse
from veriground.language.query import Thing
from veriground.language.roles import ANIMATE
from veriground.training.data.nouns import has_words

_MOST = 6
_LEAST_AREA = 24**2
"""In pixels."""


def _number(thing: Thing) -> int | None:
    if thing.count:
        return thing.count.least if thing.count.form == "number" else None
    return None if thing.is_several else 1


def _agreed(photo: Photo) -> dict[str, int]:
    """How many there are of each person or animal that two captions open with, if all agree. A
    caption with more people or animals in it may have counted only some."""
    said = defaultdict(list)
    for head in (parse(each.text).head for each in photo.captions if has_words(each.text)):
        if head.kind in ANIMATE and head.noun.text:
            alone = sum(thing.kind == head.kind for thing in head.things()) == 1
            said[head.noun.word].append(_number(head) if alone else None)
    return {noun: n[0] for noun, n in said.items() if n[1:] and n[0] and len(set(n)) == 1}


def _boxed(photo: Photo) -> dict[str, int]:
    """The same for COCO's classes, of which no instance is too small to count."""
    return {
        name: len(boxes)
        for name, boxes in photo.boxes_by_class().items()
        if areas(boxes).min() > _LEAST_AREA and name not in photo.crowds and not is_uncounted(name)
    }


def counted_cases(photos: Sequence[Photo]) -> Iterator[tuple[Path, str, bool]]:
    """Most things come alone, so only as many of those are taken as come in twos."""
    for count_them in (_agreed, _boxed):
        by_count = defaultdict(list)
        for photo in sorted(photos, key=lambda each: each.path):
            for noun, count in count_them(photo).items():
                by_count[count].append((photo.path, plural(noun)))
        alone, pairs = by_count[1], by_count[2]
        by_count[1] = random.Random(0).sample(alone, min(len(alone), len(pairs)))
        for count in range(1, _MOST):
            for path, nouns in by_count[count]:
                yield from [(path, f"{count} {nouns}", True)] * (count > 1)
                yield path, f"{count + 1} {nouns}", False

"""True and false nouns from COCO's boxes: a class that is there, and one that keeps its company.

An empty road looks like a picture of a car. Without such cases the calibration believes that.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from veriground.datasets.annotations import Photo, company
from veriground.language.inflection import article

_LIKELIEST = 4
"""The false class is drawn from so many, or it would nearly always be "person"."""


def company_cases(photos: Sequence[Photo]) -> Iterator[tuple[Path, str, bool]]:
    """One true and one false noun for each photo whose objects are all boxed."""
    boxed = sorted((each for each in photos if each.objects), key=lambda each: each.path)
    alone = Counter(name for photo in boxed for name in photo.boxes_by_class())
    chance, together = random.Random(0), company(boxed)
    for photo in boxed:
        names, absent = sorted(photo.boxes_by_class()), sorted(filter(photo.lacks, alone))
        absent.sort(key=lambda other: -max(together[name][other] / alone[name] for name in names))
        if absent:
            yield photo.path, article(chance.choice(names)), True
            yield photo.path, article(chance.choice(absent[:_LIKELIEST])), False

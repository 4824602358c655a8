"""True and false nouns from COCO's boxes: a class that is there, and one that keeps its company.

An empty road looks like a picture of a car. Without such cases the calibration believes that.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path

from veriground.datasets.annotations import Photo
from veriground.grounding.wording import article

_LIKELIEST = 4
"""The false class is drawn from so many, or it would nearly always be "person"."""


def company_cases(photos: Sequence[Photo]) -> Iterator[tuple[Path, str, bool]]:
    """One true and one false noun for each photo whose objects are all boxed."""
    classes = {each.path: sorted(each.boxes_by_class()) for each in photos if each.objects}
    alone = Counter(name for names in classes.values() for name in names)
    together = Counter(pair for names in classes.values() for pair in permutations(names, 2))
    chance = random.Random(0)
    for path, names in sorted(classes.items()):
        absent = sorted(alone.keys() - {*names})
        absent.sort(key=lambda other: -max(together[name, other] / alone[name] for name in names))
        if absent:
            yield path, article(chance.choice(names)), True
            yield path, article(chance.choice(absent[:_LIKELIEST])), False

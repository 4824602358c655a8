"""True and false phrases as terse as RefCOCO's: "guy in blue", said of its photo and of another."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from veriground.datasets.annotations import Photo
from veriground.language.parser import parse
from veriground.training.data.nouns import has_words


def _describes(phrase: str) -> bool:
    """A bare noun or a position would be as true of any photo with such a thing."""
    if not has_words(phrase):
        return False
    head = parse(phrase).head
    placed = any(each.comparisons for each in head.things())
    return bool(head.colours or head.attributes or head.links) and not placed


def swapped_cases(photos: Sequence[Photo]) -> Iterator[tuple[Path, str, bool]]:
    """Each referring expression is true of its photo, and is taken as false of another in which a
    thing of the same class is described. About one in five of those is in fact true."""
    by_class, chance = defaultdict(list), random.Random(0)
    for photo in sorted(photos, key=lambda each: each.path):
        classes = {box: name for name, box in photo.objects or ()}
        for each in (each for each in photo.expressions[:2] if _describes(each.phrase)):
            by_class[classes.get(each.boxes[0])].append((photo.path, each.phrase))
    for said in by_class.values():
        for path, phrase in said:
            if others := [text for other, text in said if other != path and text != phrase]:
                yield from ((path, phrase, True), (path, chance.choice(others), False))

"""True and false phrases that follow from COCO's boxes: a photo with a bus has "a vehicle"."""

import csv
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from veriground.core.boxes import areas
from veriground.datasets.annotations import Photo

_TABLE = Path(__file__).with_name("implied.csv")
"""Each `phrase` is true of a box of one of its `classes` whose mean side is at least `side`. It is
false of a photo with none of those, and none of the classes that might `also` show it."""
_PHOTOS_A_PHRASE = 5


def implied_cases(photos: Sequence[Photo]) -> Iterator[tuple[Path, str, bool]]:
    """As many false cases as true ones, for each phrase."""
    chance, boxed = random.Random(0), {p.path: p.boxes_by_class() for p in photos if p.objects}
    for row in csv.DictReader(_TABLE.read_text(encoding="utf-8").splitlines()):
        classes, others = (set(row[column].split("|")) for column in ("classes", "also"))
        true, false = [], []
        for path, boxes in sorted(boxed.items()):
            if (classes | others).isdisjoint(boxes):
                false.append(path)
            elif any(areas(boxes[n]).max() >= int(row["side"]) ** 2 for n in classes & {*boxes}):
                true.append(path)
        count = min(len(true), len(false), _PHOTOS_A_PHRASE)
        for present, paths in ((True, true), (False, false)):
            yield from ((path, row["phrase"], present) for path in chance.sample(paths, count))

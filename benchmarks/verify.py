"""How `verify` treats COCO's true labels, and the same boxes with another class.

usage: python benchmarks/verify.py DATA SPLIT [BOXES]

The false class is drawn by how often it shares a training photo with the true one.
"""

import random
import sys
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

from veriground import Grounder
from veriground.core.boxes import areas, as_boxes, iou
from veriground.datasets.annotations import company
from veriground.datasets.coco import read_coco


def main(data: Path, split: str, count: int = 300) -> None:
    together = company(read_coco(data / "coco", "train"))
    rng, grounder, tally = random.Random(0), Grounder.load(), defaultdict(Counter)
    labels = [(photo, *each) for photo in read_coco(data / "coco", split) for each in photo.objects]
    chosen = sorted(rng.sample(labels, count), key=lambda label: label[0].path)
    for photo, group in groupby(chosen, lambda label: label[0]):
        scene = grounder.encode(photo.path)
        for _, name, box in group:
            here = {each for each, at in photo.objects if iou(as_boxes(at), as_boxes(box)) >= 0.5}
            others = {each: n for each, n in together[name].items() if each not in here}
            swapped = rng.choices(list(others), list(others.values()))[0]
            size = "32x32 or more" if areas(as_boxes(box))[0] >= 32 * 32 else "smaller"
            for sort, word in (("true", name), ("swapped", swapped)):
                tally[size, sort][grounder.verify(scene, f"a {word}", box).verdict] += 1
    for (size, sort), verdicts in sorted(tally.items()):
        total = verdicts.total()
        shares = (f"{each} {verdicts[each] / total:.3f}" for each in ("found", "absent", "unsure"))
        print(f"{size}, {total} {sort}: {', '.join(shares)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))

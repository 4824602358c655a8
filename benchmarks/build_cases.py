"""Builds case files like the model card's from Flickr30k Entities, COCO and RefCOCO+ as published.

usage: python benchmarks/build_cases.py DATA [SPLIT]

It writes DATA/cases/NAME-SPLIT.jsonl, for `veriground evaluate`, from each data set that DATA has.
SPLIT is val or test. A false word is drawn as often as it is used truly, so that the text alone
hardly tells true from false.
"""

import json
import random
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from veriground.core.boxes import areas, as_boxes, centres, union
from veriground.core.files import write_atomically
from veriground.datasets.annotations import Photo, company
from veriground.datasets.coco import read_coco
from veriground.datasets.flickr import read_flickr
from veriground.datasets.refcoco import read_refcoco
from veriground.datasets.reviews import relative
from veriground.evaluation.counterfactuals import covered_by, present_in, variants

Case = dict[str, object]
_SMALLEST = 32**2
_APART = 0.5
"""Two things lie left and right if their centres differ by this share of their mean width."""


def case(photo: Photo, kind: str, phrase: str, boxes: Iterable = (), false: str = "") -> Case:
    """A false case if it has a `false` word."""
    row = {"image": photo.path, "kind": kind, "phrase": phrase, "present": not false}
    row["boxes"] = as_boxes(list(boxes)).astype(float).round(1).tolist()
    return row | ({"false_word": false} if false else {})


def flickr_locate(photos: Sequence[Photo]) -> Iterator[Case]:
    """Every boxed phrase. A plural's box is the union of its instances."""
    for photo in photos:
        for each in (m for caption in photo.captions for m in caption.mentions if m.boxes):
            yield case(photo, each.type, each.phrase.lower(), [union(as_boxes(each.boxes))])


def _people(photo: Photo) -> Iterator[tuple[str, Sequence]]:
    """Phrases such as "a man in a red shirt", with the person's box."""
    for caption in photo.captions:
        for one, worn in pairwise(caption.mentions):
            between = caption.text[one.start + len(one.phrase) : worn.start].strip()
            dressed = worn.type == "clothing" and between in ("in", "wearing")
            if one.type == "people" and len(one.boxes) == 1 and dressed:
                yield f"{one.phrase} {between} {worn.phrase}".lower(), one.boxes


def flickr_counterfactual(photos: Sequence[Photo]) -> Iterator[Case]:
    """A person's phrase, and the same with a word that none of the photo's captions has."""
    chance, said = random.Random(0), {photo: list(_people(photo)) for photo in photos}
    words = (word for each in said.values() for phrase, _ in each for word in phrase.split())
    usage = Counter(words)
    for photo, phrases in said.items():
        present = present_in(photo, {})
        for kind in ("attribute", "colour") if phrases else ():
            phrase, boxes = chance.choice(phrases)
            taken = present.union(*map(covered_by, phrase.split()))
            options = [v for v in variants(phrase, taken) if v.kind == kind and usage[v.false_word]]
            if options:
                (false,) = chance.choices(options, [usage[each.false_word] for each in options])
                yield case(photo, kind, phrase, boxes)
                yield case(photo, kind, false.phrase, false=false.false_word)


def coco_counterfactual(photos: Sequence[Photo]) -> Iterator[Case]:
    """A class that is there, and an absent one that often keeps such company."""
    chance, together = random.Random(0), company(photos)
    for photo in photos:
        boxes = photo.boxes_by_class()
        seen = [name for name, each in boxes.items() if areas(each).max() >= _SMALLEST]
        for name in chance.sample(sorted(seen), min(len(seen), 2)):
            if absent := list(filter(photo.lacks, together[name])):
                (false,) = chance.choices(absent, [together[name][each] for each in absent])
                yield case(photo, "entity", name, boxes[name])
                yield case(photo, "entity", false, false=false)


def coco_position(photos: Sequence[Photo]) -> Iterator[Case]:
    """The left and the right one of two things of a class."""
    for photo in photos:
        for name, boxes in photo.boxes_by_class().items():
            if len(boxes) == 2 and name not in photo.crowds and areas(boxes).min() >= _SMALLEST:
                across = centres(boxes)[:, 0]
                if abs(across[0] - across[1]) > _APART * (boxes[:, 2] - boxes[:, 0]).mean():
                    for side, row in (("left", across.argmin()), ("right", across.argmax())):
                        yield case(photo, "position", f"the {name} on the {side}", [boxes[row]])


def refcoco_locate(photos: Sequence[Photo]) -> Iterator[Case]:
    for photo in photos:
        yield from (case(photo, "expression", e.phrase, e.boxes) for e in photo.expressions)


def read_refcoco_plus(folder: Path, split: str) -> list[Photo]:
    parts = ("testA", "testB") if split == "test" else (split,)
    return [photo for part in parts for photo in read_refcoco(folder, part)]


SETS = {
    "flickr30k": (read_flickr, {"locate": flickr_locate, "counterfactual": flickr_counterfactual}),
    "coco": (read_coco, {"counterfactual": coco_counterfactual, "position": coco_position}),
    "refcoco+": (read_refcoco_plus, {"locate": refcoco_locate}),
}


def main(data: Path, split: str) -> None:
    (data / "cases").mkdir(exist_ok=True)
    for name, (read, builders) in SETS.items():
        if not (data / name).is_dir():
            print(f"{data / name}: is missing, so it is left out")
            continue
        photos = [photo for photo in read(data / name, split) if photo.path.is_file()]
        for kind, build in builders.items():
            out = data / "cases" / f"{name}-{kind}-{split}.jsonl"
            rows = [row | {"image": relative(row["image"], out)} for row in build(photos)]
            write_atomically(out, "".join(json.dumps(row) + "\n" for row in rows).encode())
            print(f"{out}: {len(rows)} cases")


if __name__ == "__main__":
    main(Path(sys.argv[1]), (*sys.argv, "test")[2])

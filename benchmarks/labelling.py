"""`label` against COCO's boxes, and how much of a folder it exports for five LVIS classes.

usage: python benchmarks/labelling.py DATA WORK accuracy [--split val] [--photos N] [--thorough]
       python benchmarks/labelling.py DATA WORK yield [--photos N] [--classes PHRASE...]

WORK gets the exports and a contact sheet. A second run continues the first.
"""

import csv
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from veriground import Grounder, LabelReview, label
from veriground.core.boxes import areas, as_boxes, assigned
from veriground.core.coco import COCO_CLASSES
from veriground.datasets.coco import read_coco

LVIS_CLASSES = ["helmet", "flag", "necktie", "baseball cap", "lamp"]
THRESHOLDS = None, 0.5, 0.6, 0.7, 0.9
"""The default, and others. All of them read the same answers."""
SAME = 0.5
SIZES = {"small": 32**2, "medium": 96**2, "large": float("inf")}


def linked(folder: Path, photos: Sequence[Path]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for photo in photos:
        if not (link := folder / photo.name).exists():
            link.symlink_to(photo.resolve())
    return folder


def matched(boxes: list, truths: list) -> list:
    """The true boxes that were found. Each of `boxes`, best first, takes at most one."""
    rows = assigned(as_boxes(boxes), as_boxes(truths), SAME)
    return [truths[row] for row in rows if row is not None]


def sizes(boxes: list) -> Counter[str]:
    return Counter(next(n for n, most in SIZES.items() if a < most) for a in areas(as_boxes(boxes)))


def accuracy(given: Namespace) -> None:
    """By instance, over COCO's 80 classes. An instance of an unsure class counts as missed."""
    photos = read_coco(given.data / "coco", given.split)[: given.photos]
    folder = linked(given.work / f"{given.split}-{len(photos)}", [each.path for each in photos])
    truths, out = defaultdict(list), given.work / "accuracy.csv"
    for photo in photos:
        for name, box in photo.objects:
            truths[photo.path.name, name].append(box)
    wanted, pairs = sizes([box for each in truths.values() for box in each]), len(photos) * 80
    print(f"{len(photos)} photos, {wanted.total()} instances")
    print("threshold  precision  recall  small  medium  large  false finds  unsure")
    for threshold in THRESHOLDS:
        grounder = Grounder.load(threshold=threshold, thorough=given.thorough)
        sheet = None if threshold else given.work / "accuracy.jpg"
        report = label(grounder, folder, COCO_CLASSES, out, format="csv", sheet=sheet)
        found = defaultdict(list)
        for row in csv.DictReader(out.read_text().splitlines()):
            if row["verdict"] == "found":
                found[row["image"], row["class"]].append([row[k] for k in ("x1", "y1", "x2", "y2")])
        right = sizes([b for key in found for b in matched(found[key], truths.get(key, []))])
        print(
            f"{threshold or 'default':>9}",
            f"{right.total() / max(sum(map(len, found.values())), 1):10.3f}",
            f"{right.total() / wanted.total():7.3f}",
            *(f"{right[size] / max(wanted[size], 1):6.3f}" for size in SIZES),
            f"{len(found.keys() - truths.keys()) / (pairs - len(truths)):13.2%}",
            f"{sum(each.unsure for each in report.classes.values()) / pairs:7.2%}",
        )


def exported(given: Namespace) -> None:
    photos = sorted((given.data / "coco" / "full").iterdir())[: given.photos]
    folder, out = linked(given.work / f"full-{len(photos)}", photos), given.work / "yield.json"
    grounder = Grounder.load(thorough=given.thorough)
    report = label(grounder, folder, given.classes, out, sheet=given.work / "yield.jpg")
    print("coco:", report)
    review = LabelReview(report.review)
    print("label-studio:", review.export(format="label-studio"))
    print("yolo:", review.export(format="yolo", split=0.2))
    print("yolo --hide-unsure:", review.export(format="yolo", split=0.2, hide_unsure=True))
    for low in (0.5, 0.7):
        other = Grounder.load(thorough=given.thorough, unsure=(low, 0.8))
        report = label(other, folder, given.classes, given.work / "other-band", format="yolo")
        print(f"yolo --unsure {low} 0.8: {report.withheld} withheld")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("part", choices=("accuracy", "yield"))
    parser.add_argument("--split", default="test")
    parser.add_argument("--photos", type=int)
    parser.add_argument("--thorough", action="store_true")
    parser.add_argument("--classes", nargs="+", default=LVIS_CLASSES)
    arguments = parser.parse_args()
    {"accuracy": accuracy, "yield": exported}[arguments.part](arguments)

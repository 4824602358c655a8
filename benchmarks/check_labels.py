"""Plants faults in COCO's labels, and counts how many of check-labels' first flags they are.

    python benchmarks/check_labels.py DATA            # report, on coco/test
    python benchmarks/check_labels.py DATA --fit      # fit assets/checks.json, on coco/val

5% of the classes are swapped for another of COCO's same group (a dog for a cat; a person, who has
no group, for a class that is also in the photo), and 5% of the boxes are removed. With --boxes, a
further 5% are moved or resized, and 2% are added at random. With --nameless, the classes are
called class_1, class_2 and so on. A flag on a fault that COCO really has counts as wrong.
"""

import argparse
import json
import math
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from fitting import fit, store

from veriground import Grounder, check_labels
from veriground.checks.class_scores import class_phrases, class_scores
from veriground.checks.label_evidence import evidence as evidence_of
from veriground.checks.label_evidence import job_of, look_of
from veriground.checks.label_ranking import Classes
from veriground.checks.labels import read_labels
from veriground.core.boxes import as_boxes, iou
from veriground.core.coco import COCO_CLASSES

GROUP_STARTS = (0, 1, 9, 14, 24, 29, 39, 46, 56, 62, 68, 73, 80)
"""Where each of COCO's supercategories begins among its classes."""
RATE, FIT_RATE, FIT_SEEDS = 0.05, 0.08, range(1, 9)
PENALTY = 4.0


def corners(bbox):
    x, y, width, height = bbox
    return as_boxes([x, y, x + width, y + height])


def likely(name, company, rng):
    at = COCO_CLASSES.index(name)
    end = next(start for start in GROUP_STARTS if start > at)
    group = COCO_CLASSES[GROUP_STARTS[GROUP_STARTS.index(end) - 1] : end]
    return rng.choice(sorted({*group} - {name} or company - {name} or {"teddy bear", "dog"}))


def displaced(bbox, image, rng):
    """A box whose IoU with this one lies between 0.2 and 0.5, if one is found."""
    x, y, width, height = bbox
    for _ in range(100):
        left, right = (edge + rng.gauss(0, 0.35) * width for edge in (x, x + width))
        top, bottom = (edge + rng.gauss(0, 0.35) * height for edge in (y, y + height))
        left, top = max(left, 0), max(top, 0)
        new = [left, top, min(right, image["width"]) - left, min(bottom, image["height"]) - top]
        if 0.2 < iou(corners(new), corners(bbox))[0, 0] < 0.5:
            return new
    return None


def plant(data, seed, rate, boxes):
    """Changes `data`. Gives each spoilt label's fault by its id, and each photo's lost boxes."""
    rng, rows = random.Random(seed), data["annotations"]
    names = {each["id"]: each["name"] for each in data["categories"]}
    ids, images = {name: id for id, name in names.items()}, {i["id"]: i for i in data["images"]}
    company, spoilt, lost = defaultdict(set), {}, defaultdict(list)
    for row in rows:
        company[row["image_id"]].add(names[row["category_id"]])
    count = round(len(rows) * rate)
    chosen = rng.sample(rows, 4 * count)
    for row in chosen[:count]:
        row["category_id"] = ids[likely(names[row["category_id"]], company[row["image_id"]], rng)]
        spoilt[row["id"]] = "class"
    for row in chosen[count : 2 * count]:
        rows.remove(row)
        name = images[row["image_id"]]["file_name"]
        lost[name].append((names[row["category_id"]], corners(row["bbox"])))
    for row in chosen[2 * count : 3 * count] if boxes else ():
        if new := displaced(row["bbox"], images[row["image_id"]], rng):
            row["bbox"], spoilt[row["id"]] = new, "box"
    for row in chosen[3 * count :][: count * 2 // 5] if boxes else ():
        image, (width, height) = images[row["image_id"]], row["bbox"][2:]
        at = rng.uniform(0, image["width"] - width), rng.uniform(0, image["height"] - height)
        if iou(corners(bbox := [*at, width, height]), corners(row["bbox"]))[0, 0] < 0.1:
            rows.append(row | {"id": -row["id"], "bbox": bbox})
            spoilt[-row["id"]] = "empty"
    return spoilt, lost


def was_lost(lost, name, box):
    """The index of the removed box that this one is, or None."""
    hits = (n == name and iou(as_boxes(box), old)[0, 0] >= 0.5 for n, old in lost)
    return next((at for at, hit in enumerate(hits) if hit), None)


def spoil(arguments, folder, seed, rate, boxes):
    file = f"instances_{arguments.split}.json"
    data = json.loads((arguments.data / "coco" / "annotations" / file).read_bytes())
    spoilt, lost = plant(data, seed, rate, boxes)
    for each in data["categories"] if arguments.nameless else ():
        each["name"] = f"class_{each['id']}"
    (folder / file).write_text(json.dumps(data))
    return folder / file, arguments.data / "coco" / arguments.split, spoilt, lost


def report(grounder, arguments, folder):
    file, images, spoilt, lost = spoil(arguments, folder, 0, RATE, arguments.boxes)
    check, found = check_labels(grounder, file, images), []
    planted = Counter(spoilt.values()) + Counter(missing=sum(map(len, lost.values())))
    for flag in check.flags:
        at = was_lost(lost[flag.image], flag.suggested_name, flag.suggested_box or [0] * 4)
        if flag.kind == "missing" and at is not None:
            del lost[flag.image][at]
            found.append("missing")
        else:
            found.append(spoilt.get(flag.id))
    print(f"{check.labels} labels on {check.photos} photos; planted: {dict(planted)}")
    for first in (50, 100, 200, len(found)):
        hits = Counter(filter(None, found[:first]))
        print(f"first {first}: {hits.total() / len(found[:first]):.2f} planted {dict(hits)}")
    print("not recognised:", len(check.unrecognised), *check.unrecognised[:8])
    if arguments.sheet:
        check.sheet().save(arguments.sheet)


def refit(grounder, arguments, folder):
    examples, seen = defaultdict(list), {}
    for seed in FIT_SEEDS:
        file, images, spoilt, lost = spoil(arguments, folder, seed, FIT_RATE, True)
        data, rows = read_labels(file, images), []
        named = class_phrases(grounder, list(data.classes), {})
        for photo in data.photos:
            if photo.path not in seen:
                scene = grounder.encode(photo.path)
                seen[photo.path] = scene, class_scores(grounder, scene, [*named.values()])
            rows.append(
                (photo.path.name, photo, evidence_of(*seen[photo.path], [*named], job_of(photo)))
            )
        photos = rows.copy
        classes = Classes(photos, named)
        for image, photo, evidence in photos():
            for each in (each for each in classes.weighed(photo, evidence) if "features" in each):
                if each["kind"] == "missing":
                    truth = was_lost(lost[image], each["class"], each["box"]) is not None
                else:
                    truth = spoilt.get(photo.labels[each["label"]].id) == each["kind"]
                examples[each["kind"]] += [(each["features"], truth)] * (each["kind"] != "look")
            for at, look in evidence["looks"]:
                if near := classes.nearest(photo.labels[at].name, look_of(look)):
                    examples["look"].append((near[1], spoilt.get(photo.labels[at].id) == "class"))
    prior = math.log(FIT_RATE / RATE)
    store({kind: fit(*zip(*rows, strict=True), PENALTY, prior) for kind, rows in examples.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--sheet", type=Path)
    for flag in ("--fit", "--boxes", "--nameless"):
        parser.add_argument(flag, action="store_true")
    arguments, grounder = parser.parse_args(), Grounder.load()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.fit:
            arguments.split = "val"
            refit(grounder, arguments, Path(folder))
        else:
            report(grounder, arguments, Path(folder))


if __name__ == "__main__":
    main()

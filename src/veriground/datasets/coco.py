"""COCO: annotations/instances_SPLIT.json, captions_SPLIT.json and the images in SPLIT/."""

import math
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from veriground.core.errors import reported
from veriground.datasets.annotations import Caption, Corners, Photo, expect, locate, read_json


def corners(annotation: dict[str, Any]) -> Corners:
    """Some converters write the numbers as text."""
    x, y, width, height = (float(n) if isinstance(n, str) else n for n in annotation["bbox"])
    if not all(map(math.isfinite, (x, y, width, height))):
        raise ValueError(f"annotation {annotation.get('id')} has the bbox {annotation['bbox']}")
    return x, y, x + width, y + height


def read_instances(path: Path, images: Path) -> tuple[dict[int, Photo], dict[int, Corners]]:
    """Photos by image id, and boxes by annotation id."""
    data = read_json(path)
    objects, crowds = defaultdict(list), defaultdict(set)
    with reported(f"{path}: not in COCO's format", KeyError, TypeError, ValueError, AttributeError):
        names = {category["id"]: category["name"] for category in data["categories"]}
        for row in data["annotations"]:
            if row.get("iscrowd") not in (None, 0, "0", ""):
                crowds[row["image_id"]].add(names[row["category_id"]])
            else:
                objects[row["image_id"]].append((names[row["category_id"]], corners(row)))
        photos = {
            row["id"]: Photo(
                locate(row["file_name"], images),
                objects=tuple(objects[row["id"]]),
                crowds=frozenset(crowds[row["id"]]),
            )
            for row in data["images"]
        }
        return photos, {row["id"]: corners(row) for row in data["annotations"]}


def read_coco(folder: Path, split: str) -> list[Photo]:
    """The split may carry COCO's year, as in train2017."""
    if (folder / "annotations" / f"instances_{split}2017.json").exists():
        split += "2017"
    instances, sentences = (f"annotations/{k}_{split}.json" for k in ("instances", "captions"))
    expect(folder, "COCO", instances, sentences, split)
    photos, _ = read_instances(folder / instances, folder / split)
    captions = defaultdict(list)
    with reported(f"{folder / sentences}: not in COCO's format", KeyError, TypeError):
        for row in read_json(folder / sentences)["annotations"]:
            captions[row["image_id"]].append(Caption(row["caption"].strip()))
    return [replace(photo, captions=tuple(captions[key])) for key, photo in photos.items()]

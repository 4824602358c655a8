"""A reviewer's decision on a whole photo: a row of version 2 in a review file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as coco

from veriground.core.errors import InputError, reported
from veriground.core.masks import Mask, _runs
from veriground.core.result import Match
from veriground.datasets.cases import locate, read_boxes
from veriground.datasets.labelled import Classes
from veriground.datasets.rows import Row

FORMAT_VERSION = 2
CERTAIN = 1.0
"""The score of an object that a person has labelled."""
_RLE = re.compile("([P-o]{0,6}[0-O])+")


@dataclass(frozen=True)
class Decision:
    path: Path
    size: tuple[int, int]
    """The width and height of the upright photo that the reviewer saw."""
    classes: Classes
    """Those that the reviewer looked for. It says nothing of any other."""
    objects: list[tuple[str, Match]] | None
    """All that there are of those classes. With None, it only excludes or takes back."""
    excluded: bool = False
    """Whether the photo is to stay out of the data set."""

    @property
    def phrases(self) -> set[str]:
        return {phrase for each in self.classes.values() for phrase in each}

    @property
    def is_undo(self) -> bool:
        """Whether it takes back the latest decision that still stands."""
        return self.objects is None and not self.excluded

    def answer(self, phrase: str) -> bool | None:
        """Whether the phrase is true of the photo, if that follows."""
        if self.objects is None or self.excluded:
            return None
        holders = [self.classes[name] for name, _ in self.objects if phrase in self.classes[name]]
        return True if [phrase] in holders else None if holders else False

    def to_dict(self) -> dict[str, Any]:
        """Its row, but for `image`."""
        objects = None if self.objects is None else [object_row(*each) for each in self.objects]
        row = {"version": FORMAT_VERSION, "size": self.size, "classes": self.classes}
        return row | {"objects": objects} | ({"excluded": True} if self.excluded else {})


def object_row(name: str, match: Match) -> dict[str, Any]:
    return {"class": name} | {k: v for k, v in match.to_dict().items() if k != "score"}


def read_mask(row: Mapping[str, Any], width: int, height: int) -> Mask | None:
    """From an object's `mask` or its `polygons`. pycocotools trusts its input, so it is checked."""
    if row.get("mask"):
        with reported('"mask" needs "size" and "counts"', LookupError, TypeError, ValueError):
            mask = Mask.from_dict(row["mask"])
            runs = _runs(mask.counts) if _RLE.fullmatch(mask.counts) else [-1]
        if (
            (mask.width, mask.height) != (width, height)
            or min(runs) < 0
            or sum(runs) != width * height
        ):
            raise InputError(f'"mask" must be a compressed RLE of size [{height}, {width}]')
        return Mask(height, width, mask.counts)
    with reported('"polygons" must be lists of [x, y]', TypeError, ValueError):
        rings = [
            np.asarray_chkfinite(each, float).reshape(-1, 2) for each in row.get("polygons") or ()
        ]
    flat = [ring.clip(0, (width, height)).ravel().tolist() for ring in rings if len(ring) > 2]
    if not flat:
        return None
    return Mask(height, width, coco.merge(coco.frPyObjects(flat, height, width))["counts"].decode())


def plain_box(corners: Any) -> Any:
    """To a hundredth of a pixel, with whole numbers as integers."""
    rounded = (round(float(each), 2) for each in corners)
    return tuple(int(each) if each.is_integer() else each for each in rounded)


def read_object(row: Any, classes: Classes, width: int, height: int) -> tuple[str, Match]:
    """From `class`, `box`, and perhaps `mask` or `polygons`. The box is cut to the photo."""
    with reported('an object needs "class" and "box"', LookupError, TypeError, ValueError):
        name, (corners,) = row["class"], read_boxes(row["box"], "box")
        if name not in classes:
            raise InputError(f"{name!r:.60} is not one of the classes")
    x1, y1, x2, y2 = box = plain_box(np.clip(corners, 0, (width, height) * 2))
    if x1 >= x2 or y1 >= y2:
        raise InputError(f"the box {list(corners)} covers nothing of the photo")
    return name, Match(box, CERTAIN, read_mask(row, width, height))


def read_decision(row: Row, folder: Path) -> Decision:
    fields = row.fields
    if (version := fields.get("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(f"format {version} needs a newer veriground")
    needs = 'a decision needs "image", "size", "classes" and "objects"'
    with reported(needs, LookupError, TypeError, ValueError, AttributeError):
        path, (width, height) = locate(fields["image"], folder).resolve(), map(int, fields["size"])
        classes = {name: list(map(str, each)) for name, each in fields["classes"].items()}
        listed = fields["objects"]
        objects = listed and [read_object(each, classes, width, height) for each in listed]
    return Decision(path, (width, height), classes, objects, fields.get("excluded") is True)

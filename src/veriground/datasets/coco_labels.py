"""A COCO or LVIS instances file, as annotation tools export it."""

import math
import os
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from veriground.core.errors import InputError, reported
from veriground.core.limits import MAX_LABELS_BYTES
from veriground.datasets.annotations import locate, read_json
from veriground.datasets.object_labels import Label, LabelledPhoto, LabelSet, around
from veriground.media.folders import PHOTOS, list_folder

_LISTS = ("images", "annotations", "categories")
_MISREAD = (KeyError, TypeError, ValueError, AttributeError, OverflowError)


def read_coco_labels(path: Path, images: Path | None) -> LabelSet:
    """Without `images`, the photos are looked for beside the file or its `annotations` folder."""
    if path.stat().st_size > MAX_LABELS_BYTES:
        raise InputError(f"{path}: is over the limit of {MAX_LABELS_BYTES:,} bytes; split it")
    data = read_json(path)
    if lacking := [
        k for k in _LISTS if not (isinstance(data, dict) and isinstance(data.get(k), list))
    ]:
        raise InputError(f"{path}: not in COCO's format: it has no list of {' or '.join(lacking)}")
    folder = path.absolute().parent
    finder = _Finder(images or (folder.parent if folder.name == "annotations" else folder))
    with reported(f"{path}: a category or an image is not in COCO's format", *_MISREAD):
        names = {_key(row["id"]): str(row["name"]) for row in data["categories"]}
        classes = {names[key]: int(key) if key.isdecimal() else at for at, key in enumerate(names)}
        groups = {str(row.get("supercategory")) for row in data["categories"]} & set(classes)
        photos = {_key(row["id"]): _photo(row, finder) for row in data["images"]}
    if len(photos) < len(data["images"]):
        raise InputError(f"{path}: two images have the same id")
    if not any(photo.path.is_file() for photo in photos.values()):
        example = next((f", such as {photo.path.name}" for photo in photos.values()), "")
        raise InputError(
            f"{finder.root}: holds none of the photos of {path}{example}; give --images"
        )
    faults = []
    for number, row in enumerate(data["annotations"], 1):
        try:
            _add(row, photos, names)
        except _MISREAD as error:
            why = f"it has no {error}" if isinstance(error, KeyError) else error
            faults.append(f"{path}: annotation {number} is left out: {why}")
    if faults and len(faults) == len(data["annotations"]):
        raise InputError(faults[0].replace(" is left out", "", 1))
    for row in data["images"]:
        if "neg_category_ids" in row:  # LVIS says which classes were looked for.
            photo = photos[_key(row["id"])]
            absent, partial = (
                {names.get(_key(each), "") for each in row.get(f"{kind}_category_ids") or ()}
                for kind in ("neg", "not_exhaustive")
            )
            photo.complete = sorted(({label.name for label in photo.labels} | absent) - partial)
    used = {label.name for photo in photos.values() for label in photo.labels}
    root = Path(os.path.commonpath([finder.root, *(each.path for each in photos.values())]))
    return LabelSet("coco", root, classes, list(photos.values()), faults, frozenset(groups - used))


def _key(value: object) -> str:
    """An id is the same whether it is written 7, 7.0 or "7"."""
    return str(value).removesuffix(".0")


class _Finder:
    """A `file_name` may hold the folders of the computer on which it was labelled."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise InputError(f"{root}: {'not a folder' if root.exists() else 'no such folder'}")
        self.root = Path(os.path.normpath(root.absolute()))
        self._by_name: dict[str, list[str]] | None = None

    def find(self, name: str) -> Path:
        if (path := Path(os.path.normpath(locate(name, self.root)))).is_file():
            return path
        if self._by_name is None:
            self._by_name = defaultdict(list)
            try:
                for file in list_folder(self.root, PHOTOS).files:
                    self._by_name[PurePosixPath(file.name).name].append(file.name)
            except InputError:
                pass  # It holds no photos, which the caller will say.
        parts = PurePosixPath(name.replace("\\", "/")).parts
        found = self._by_name.get(parts[-1], [])
        if len(found) > 1:
            found = [each for each in found if PurePosixPath(each).parts[-2:] == parts[-2:]]
        return self.root / (found[0] if len(found) == 1 else parts[-1])


def _photo(row: dict[str, Any], finder: _Finder) -> LabelledPhoto:
    name = row.get("file_name") or row.get("coco_url") or row["file_name"]
    width, height = (float(row.get(side) or 0) for side in ("width", "height"))
    size = (width, height) if width > 0 and height > 0 else None
    return LabelledPhoto(finder.find(name), size, id=row["id"])


def _add(row: dict[str, Any], photos: dict[str, LabelledPhoto], names: dict[str, str]) -> None:
    for key, known in (("image_id", photos), ("category_id", names)):
        if _key(row[key]) not in known:
            raise ValueError(f"its {key} {row[key]!r} is not in the file")
    outline = row.get("segmentation")
    rings = outline if isinstance(outline, list) else []
    rings = [rings] if rings and not isinstance(rings[0], list) else rings
    polygons = [np.array(r, float).reshape(-1, 2) for r in rings if len(r) > 5 and len(r) % 2 == 0]
    if polygons and not row.get("bbox"):
        box = around(np.vstack(polygons))
    else:
        if not isinstance(row["bbox"], list) or len(row["bbox"]) != 4:
            raise ValueError("its bbox is not [x, y, width, height]")
        x, y, width, height = map(float, row["bbox"])
        box = x, y, x + width, y + height
    if not all(map(math.isfinite, box)):
        raise ValueError("its bbox is not four finite numbers")
    mask = outline if isinstance(outline, dict) else None
    label = Label(names[_key(row["category_id"])], box, polygons, mask, row.get("id"))
    photo = photos[_key(row["image_id"])]
    if str(row.get("iscrowd")).lower() in ("1", "1.0", "true"):
        photo.crowds.append((label, row))
    else:
        photo.labels.append(label)

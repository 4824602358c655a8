"""RefCOCO, RefCOCO+ and RefCOCOg: refs(NAME).p and instances.json, on COCO's train2014 images."""

import pickle
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from veriground.core.errors import InputError, reported
from veriground.datasets.annotations import Mention, Photo, expect
from veriground.datasets.coco import read_instances

_IMAGE_FOLDERS = ("coco/train2014", "images/mscoco/images/train2014", "train2014")


class _PlainData(pickle.Unpickler):
    """Reads lists, dicts, strings and numbers, and refuses anything that would run code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}")


def _read_refs(path: Path) -> Any:
    faults = OSError, pickle.UnpicklingError, EOFError, ValueError, LookupError
    with reported(f"{path}: not a file of RefCOCO references", *faults), path.open("rb") as file:
        return _PlainData(file, encoding="latin-1").load()  # They were written by Python 2.


def image_folder(folder: Path) -> Path:
    """Where the photos are, or else where they are expected."""
    parents = folder.resolve().parent, folder
    places = [parent / name for parent in parents for name in _IMAGE_FOLDERS]
    return next((place for place in places if place.is_dir()), places[0])


def read_refcoco(folder: Path, split: str | None, images: Path | None = None) -> list[Photo]:
    """Where there are several partitions, UNC's and UMD's come before Google's.

    No `split` means all but train, or train if there is no other.
    """
    expect(folder, "a RefCOCO data set", "refs(*).p", "instances.json")
    if images is None:
        images = image_folder(folder)
        if not images.is_dir():
            raise InputError(f"{folder}: COCO's train2014 photos are expected in {images}")
    path = max(folder.glob("refs(*).p"))
    refs = _read_refs(path)
    photos, boxes = read_instances(folder / "instances.json", images)
    expressions: dict[int, list[Mention]] = defaultdict(list)
    with reported(f"{path}: does not match instances.json", KeyError, TypeError):
        wanted = {split} if split else {ref["split"] for ref in refs} - {"train"} or {"train"}
        for number, ref in enumerate(each for each in refs if each["split"] in wanted):
            expressions[ref["image_id"]] += [
                Mention(sentence["sent"], (boxes[ref["ann_id"]],), str(number))
                for sentence in ref["sentences"]
            ]
        if not expressions:
            splits = ", ".join(sorted({ref["split"] for ref in refs}))
            raise InputError(f"{path}: has no split {split!r}, only {splits}")
        return [replace(photos[key], expressions=tuple(said)) for key, said in expressions.items()]

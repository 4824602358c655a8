"""Referring expressions, each with its object and whatever else is annotated in its photo."""

import json
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from veriground.core.errors import InputError, reported
from veriground.core.limits import MAX_PHRASE_CHARACTERS
from veriground.datasets.annotations import Corners
from veriground.datasets.captions import read_captioned
from veriground.datasets.cases import locate, read_boxes, truth
from veriground.datasets.refcoco import image_folder, read_refcoco
from veriground.datasets.rows import Row, read_rows
from veriground.datasets.text import read_lines

_PHRASE, _BOX = ("phrase", "caption"), ("box", "boxes")


@dataclass(frozen=True)
class Expression:
    image: str
    """An absolute path."""
    phrase: str
    boxes: tuple[Corners, ...]
    """Any one of them is right."""
    category: str
    """Empty if it is not known."""
    objects: tuple[tuple[str, Corners], ...]
    """The category and box of everything annotated in the photo."""


def _from_refcoco(folder: Path, split: str | None, images: Path | None) -> list[Expression]:
    found = []
    for photo in read_refcoco(folder, split, images or image_folder(folder)):
        objects = (*(photo.objects or ()), *((name, (0, 0, 0, 0)) for name in sorted(photo.crowds)))
        categories = {box: name for name, box in objects}
        first = {each.chain: each for each in reversed(photo.expressions)}
        image = str(photo.path.absolute())
        for each in reversed(first.values()):
            category = categories.get(each.boxes[0], "")
            found.append(Expression(image, each.phrase, each.boxes, category, objects))
    return found


def _objects(value: Any) -> tuple[tuple[str, Corners], ...]:
    try:
        listed = json.loads(value or "[]") if isinstance(value, str) else value or []
        return tuple((each["category"].lower(), read_boxes(each["box"])[0]) for each in listed)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise InputError('"objects" must be a list of {"category": ..., "box": ...}') from None


def _from_row(row: Row, folder: Path) -> Expression:
    image, phrase = row.fields.get("image"), row.first(_PHRASE)
    boxes = read_boxes(row.first(_BOX), "box")
    if row.error or not (image and isinstance(image, str) and isinstance(phrase, str) and boxes):
        raise InputError(row.error or 'needs "image", "phrase" and "box"')
    if not 0 < len(phrase.strip()) <= MAX_PHRASE_CHARACTERS:
        raise InputError(f"the phrase must have 1 to {MAX_PHRASE_CHARACTERS:,} characters")
    category = str(row.fields.get("category") or "").strip().lower()
    objects = (*_objects(row.fields.get("objects")), *((category, box) for box in boxes))
    return Expression(str(locate(image, folder).absolute()), phrase, boxes, category, objects)


def _from_table(path: Path, images: Path | None) -> list[Expression]:
    """The rows of one photo pool what they know of it."""
    found, objects = [], defaultdict[str, dict[Any, None]](dict)
    for row in read_rows(path, ("image", _PHRASE)):
        with reported(f"{path}: line {row.line}", InputError):
            if truth(row.fields.get("present")) is not False:
                found.append(_from_row(row, images or path.parent))
                objects[found[-1].image] |= dict.fromkeys(found[-1].objects)
    return [replace(each, objects=tuple(objects[each.image])) for each in found]


def read_expressions(source: Path, split: str | None, images: Path | None) -> list[Expression]:
    """From a RefCOCO folder, the first expression of each object. No photo needs to exist."""
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    found = _from_refcoco(source, split, images) if source.is_dir() else _from_table(source, images)
    if not found:
        raise InputError(f"{source}: holds no true phrases")
    return found


def read_caption_list(source: Path, split: str | None) -> list[str]:
    """A data set's folder, a table with a column phrase or caption, or a caption on each line."""
    if (source / "Sentences").is_dir() or (source / "annotations").is_dir():
        photos = read_captioned(source, split or "val")
        return [caption.text for photo in photos for caption in photo.captions]
    if source.is_dir():
        return [each.phrase for each in read_expressions(source, split, None)]
    if source.suffix.lower() not in (".jsonl", ".csv", ".tsv"):
        return [text for line in read_lines(source) if (text := line.strip())]
    rows = list(read_rows(source, (_PHRASE,)))
    for row in (each for each in rows if each.error or not isinstance(each.first(_PHRASE), str)):
        raise InputError(f"{source}: line {row.line}: {row.error or 'has no phrase or caption'}")
    return [row.first(_PHRASE) for row in rows]

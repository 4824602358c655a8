"""Questions (a picture and a phrase) and cases (a question with its right answer)."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from veriground.core.boxes import as_boxes, union
from veriground.core.errors import InputError, reported
from veriground.datasets.annotations import Corners, locate
from veriground.datasets.flickr import read_flickr
from veriground.datasets.refcoco import read_refcoco
from veriground.datasets.rows import Row, read_rows

_COLUMNS = ("image", "phrase")
_TRUE = "true yes y t 1 wahr vrai verdadero verdadeiro vero waar".split()
_FALSE = "false no n f 0 falsch faux falso onwaar".split()
"""With the words that spreadsheets in other languages write for them."""
_NUMBER = r"(-?\d+(?:\.\d*)?)"
_TYPED_BOX = re.compile(r"[\[(\s]*" + r"[,;\s]+".join([_NUMBER] * 4) + r"[\])\s]*")
_NO_BOX = ("", "null", "none", "nan", "na", "n/a", "-")


@dataclass(frozen=True)
class Question:
    image: str | None
    """As written."""
    phrase: str | None
    path: Path | None = None
    error: str | None = None
    """Why it cannot be asked."""
    box: Corners | None = None
    """Asks whether the phrase is true of what lies here, and not of the whole picture."""


@dataclass(frozen=True)
class Case:
    question: Question
    present: bool
    boxes: tuple[Corners, ...] = ()
    """Any one of them is right."""
    kind: str = ""
    false_word: str = ""


def truth(value: object) -> bool | None:
    """None if it says neither. A column of 1 and 0 with a gap in it is often saved as 1.0, 0.0."""
    text = re.sub(r"(?<=\d)[.,]0*$", "", str(value).strip().lower())
    return True if text in _TRUE else False if text in _FALSE else None


def _question(row: Row, source: Path, images: Path | None) -> Question:
    values = map(row.fields.get, _COLUMNS)
    image, phrase = (each if isinstance(each, str) else None for each in values)
    if row.error or not image or phrase is None:
        reason = row.error or f'"{"phrase" if image else "image"}" is missing or is not text'
        return Question(image, phrase, error=f"{source}: line {row.line}: {reason}")
    return Question(image, phrase, locate(image, images or source.parent))


def _check_folder(images: Path | None) -> None:
    if images and not images.is_dir():
        raise InputError(f"{images}: {'not a folder' if images.exists() else 'no such folder'}")


def _given_box(value: Any) -> Corners | None:
    boxes = read_boxes(value, "box")
    if len(boxes) > 1:
        raise InputError('"box" must be one box; give each its own row')
    if boxes and max(boxes[0]) <= 1:
        raise InputError('"box" must be in pixels, not in shares of the picture')
    return boxes[0] if boxes else None


def read_questions(
    path: Path, images: Path | None = None, boxes: bool = True
) -> Iterator[Question]:
    """A bad row becomes a Question with an error, so that the rest can still be answered.

    Paths start from `images`, or else from the file's folder. Unless `boxes`, the column `box` is
    passed over.
    """
    _check_folder(images)
    row = None
    for row in read_rows(path, _COLUMNS):
        question = _question(row, path, images)
        try:
            if boxes and not question.error and "box" in row.fields:
                question = replace(question, box=_given_box(row.fields["box"]))
        except InputError as error:
            question = replace(question, path=None, error=f"{path}: line {row.line}: {error}")
        yield question
    if row is None:
        raise InputError(f"{path}: has no rows")


def _from_cell(text: str) -> Any:
    """JSON, or four numbers as people, Python and NumPy write them."""
    if typed := _TYPED_BOX.fullmatch(text):
        return list(map(float, typed.groups()))
    return [] if text.strip().lower() in _NO_BOX else json.loads(text)


def read_boxes(value: Any, name: str = "boxes") -> tuple[Corners, ...]:
    try:
        boxes = np.array(_from_cell(value) if isinstance(value, str) else value or [], float)
        if (boxes.size and boxes.shape[-1:] != (4,)) or not all(map(math.isfinite, boxes.flat)):
            raise ValueError
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise InputError(f'"{name}" must be a list of [x1, y1, x2, y2]') from None
    boxes = boxes.reshape(-1, 4)
    if (boxes[:, 2:] < boxes[:, :2]).any():
        raise InputError(f'"{name}" must hold corners, [x1, y1, x2, y2], not widths and heights')
    return tuple(map(tuple, boxes.tolist()))


def _case(row: Row, source: Path, images: Path | None) -> Case:
    question, fields = _question(row, source, images), row.fields
    if question.error:
        raise InputError(question.error)
    with reported(f"{source}: line {row.line}", InputError):
        boxes = read_boxes(fields.get("boxes"))
        stated = str(fields.get("present", "true" if boxes else "")).lower()
        if (present := truth(stated)) is None:
            raise InputError(f'"present" must be true or false, not {stated!r}')
    kind, false_word = (str(fields.get(name) or "") for name in ("kind", "false_word"))
    return Case(question, present, boxes, kind, false_word)


def read_cases(source: Path, split: str = "val", images: Path | None = None) -> list[Case]:
    """From a JSONL or CSV file, or from a split of a Flickr30k Entities or RefCOCO folder."""
    _check_folder(images)
    if not source.is_dir():
        cases = [_case(row, source, images) for row in read_rows(source, _COLUMNS)]
    elif (source / "Sentences").exists() or (source / "Annotations").exists():
        cases = [
            _boxed(photo.path, mention.phrase, mention.boxes, mention.type)
            for photo in read_flickr(source, split)
            for caption in photo.captions
            for mention in caption.mentions
            if mention.boxes
        ]
    elif any(source.glob("refs(*).p")) or (source / "instances.json").exists():
        cases = [
            _boxed(photo.path, mention.phrase, mention.boxes, split)
            for photo in read_refcoco(source, split, images)
            for mention in photo.expressions
        ]
    else:
        raise InputError(
            f"{source}: expected Flickr30k Entities (Sentences, Annotations, {split}.txt) "
            "or RefCOCO (refs(unc).p, instances.json)"
        )
    if not cases:
        raise InputError(f"{source}: holds no cases")
    return cases


def _boxed(photo: Path, phrase: str, boxes: tuple[Corners, ...], kind: str) -> Case:
    """A plural's box is the union of its instances."""
    x1, y1, x2, y2 = union(as_boxes(boxes)).tolist()
    return Case(Question(str(photo), phrase, photo), True, ((x1, y1, x2, y2),), kind)

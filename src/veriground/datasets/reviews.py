"""Review files: for a photo and a word or a phrase, whether it is true of something there.

A later row overrules an earlier one, so an answer is saved by adding a line.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from veriground.core.errors import InputError, reported
from veriground.core.files import append_line, write_atomically
from veriground.datasets.annotations import Corners
from veriground.datasets.cases import Case, Question, locate, read_boxes, read_cases, truth
from veriground.datasets.rows import Row, read_rows

FORMAT_VERSION = 1
_TEXT = ("word", "phrase")


@dataclass(frozen=True)
class Item:
    path: Path
    phrase: str
    present: bool | None
    """None until it has been reviewed."""
    box: Corners | None = None
    """The box to accept or reject, if the question is about one."""
    original: str | None = None
    """The true caption that this one was made from."""
    is_word: bool = False
    reviewed: bool = False
    """Whether a person gave the answer on the page. A word may also come from the captions."""


def relative(photo: Path, file: Path) -> str:
    """The photo's path as a table that lies at `file` must give it."""
    try:
        return Path(os.path.relpath(photo.resolve(), file.resolve().parent)).as_posix()
    except ValueError:  # On another drive.
        return str(photo.resolve())


def _item(row: Row, folder: Path) -> Item:
    fields, text = row.fields, row.first(_TEXT)
    image, version, present = map(fields.get, ("image", "version", "present"))
    stated, is_word = "" if present is None else str(present).lower(), "word" in fields
    if row.error:
        raise InputError(row.error)
    if str(version or FORMAT_VERSION).removesuffix(".0") != str(FORMAT_VERSION):
        raise InputError(f"format {version} needs a newer veriground")
    if not (image and text and isinstance(image, str) and isinstance(text, str)):
        raise InputError('needs "image" and "word" or "phrase"')
    if (stated or is_word) and truth(stated) is None:
        raise InputError(f'"present" must be true or false, not {stated!r}')
    box = next(iter(read_boxes(fields.get("box"), "box")), None)
    text, original = text.strip().casefold() if is_word else text, fields.get("original")
    path = locate(image, folder).resolve()
    original, reviewed = str(original) if original else None, fields.get("reviewed") is True
    return Item(path, text, truth(stated), box, original, is_word, reviewed)


def read_items(path: Path) -> list[Item]:
    """Each question once, in the order in which they first appear."""
    items: dict[tuple[Path, str], Item] = {}
    for row in read_rows(path, ("image", _TEXT, "present")):
        with reported(f"{path}: line {row.line}", InputError):
            item = _item(row, path.parent)
        old = items.get((item.path, item.phrase), item)
        kept = replace(item, box=item.box or old.box, original=item.original or old.original)
        items[item.path, item.phrase] = kept
    return list(items.values())


def _line(path: Path, item: Item) -> str:
    row = {"version": FORMAT_VERSION, "image": relative(item.path, path)}
    row |= {"word" if item.is_word else "phrase": item.phrase, "present": item.present}
    extras = {"box": item.box, "original": item.original, "reviewed": item.reviewed}
    return json.dumps(row | {key: value for key, value in extras.items() if value})


def write_items(path: Path, items: Iterable[Item]) -> None:
    write_atomically(path, "".join(_line(path, item) + "\n" for item in items))


def add_item(path: Path, item: Item) -> None:
    append_line(path, _line(path, item))


def read_review(path: Path) -> dict[Path, dict[str, bool]]:
    """The words of each photo, by its resolved path."""
    answers: dict[Path, dict[str, bool]] = defaultdict(dict)
    for item in read_items(path):
        if not item.is_word:
            raise InputError(f'{path}: needs "image" and "word", but reviews whole phrases')
        answers[item.path][item.phrase] = bool(item.present)
    return dict(answers)


def read_judged(path: Path) -> list[Case]:
    """A table of cases, or the answered part of a review file, which is known by its version."""
    first = None if path.is_dir() else next(read_rows(path, ("image", _TEXT)), None)
    if first is None or "version" not in first.fields or "word" in first.fields:
        return read_cases(path)
    cases = [
        Case(Question(str(item.path), item.phrase, item.path), item.present)
        for item in read_items(path)
        if item.present is not None
    ]
    if not cases:
        raise InputError(f"{path}: nothing has been reviewed yet")
    return cases

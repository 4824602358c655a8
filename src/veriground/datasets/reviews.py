"""Review files: for a photo and a word or a phrase, whether it is true of something there.

A review of labels may also hold flags, and decisions, which list all the objects of a photo.
A later row overrules an earlier one, so an answer is saved by adding a line.
"""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from veriground.core.errors import InputError, reported
from veriground.core.files import append_line, write_atomically
from veriground.core.limits import MAX_ROW_CHARACTERS
from veriground.datasets import decisions
from veriground.datasets.annotations import Corners
from veriground.datasets.cases import Case, Question, locate, read_boxes, read_cases, truth
from veriground.datasets.decisions import Decision, read_decision
from veriground.datasets.rows import Row, read_rows

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_TEXT = ("word", "phrase")
_CONTEXT = ("box", "boxes", "original")
"""What a question is shown with. An answer's row need not repeat it."""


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
    boxes: tuple[Corners, ...] = ()
    """All that accepting it exports, of which `box` is the best."""


class Flag(NamedTuple):
    """A label that may be wrong or missing."""

    path: Path
    fields: dict[str, Any]
    """Its `kind`, its `score` and whatever else its row says of it."""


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
    boxes = read_boxes(fields.get("boxes"))
    return Item(path, text, truth(stated), box, original, is_word, reviewed, boxes)


def _entry(row: Row, folder: Path) -> Item | Decision | Flag:
    fields = row.fields
    if "objects" in fields:
        return read_decision(row, folder)
    if fields.get("version") == decisions.FORMAT_VERSION and {"image", "kind"} <= fields.keys():
        said = {key: each for key, each in fields.items() if key not in ("version", "image")}
        return Flag(locate(str(fields["image"]), folder).resolve(), said)
    return _item(row, folder)


@dataclass
class Answers:
    """All that a review file says, by the photos' resolved paths."""

    items: dict[tuple[Path, str], Item] = field(default_factory=dict)
    """Each question once, by photo and phrase, in the order in which they first appear."""
    decisions: dict[Path, list[Decision]] = field(default_factory=dict)
    """Oldest first."""
    flags: dict[Path, list[dict[str, Any]]] = field(default_factory=dict)
    """In the file's order."""

    @classmethod
    def read(cls, path: Path) -> "Answers":
        answers = cls()
        is_empty = path.is_file() and not path.stat().st_size  # As when nothing was flagged.
        for row in () if is_empty else read_rows(path, ("image", _TEXT, "present")):
            with reported(f"{path}: line {row.line}", InputError):
                answers.add(_entry(row, path.parent))
        return answers

    def add(self, entry: Item | Decision | Flag) -> None:
        if isinstance(entry, Flag):
            self.flags.setdefault(entry.path, []).append(entry.fields)
            return
        if isinstance(entry, Decision):
            self.decisions.setdefault(entry.path, []).append(entry)
            return
        old = self.items.get(key := (entry.path, entry.phrase), entry)
        kept = {name: getattr(entry, name) or getattr(old, name) for name in _CONTEXT}
        self.items[key] = replace(entry, **kept)

    def standing(self, photo: Path) -> list[Decision]:
        """The decisions on a photo that have not been taken back, oldest first."""
        standing: list[Decision] = []
        for each in self.decisions.get(photo, []):
            standing = standing[:-1] if each.is_undo else [*standing, each]
        return standing

    def settled(self) -> Iterator[Item]:
        """The questions, with the answers that follow from the decisions on their photos."""
        for item in self.items.values():
            latest = (each for each in self.standing(item.path)[::-1] if each.objects is not None)
            decision = next((each for each in latest if item.phrase in each.phrases), None)
            present = decision.answer(item.phrase) if decision else None
            yield item if present is None else replace(item, present=present, reviewed=True)


def read_items(path: Path) -> list[Item]:
    """Each question once, in the order in which they first appear."""
    return list(Answers.read(path).settled())


def _line(path: Path, item: Item) -> str:
    row = {"version": FORMAT_VERSION, "image": relative(item.path, path)}
    row |= {"word" if item.is_word else "phrase": item.phrase, "present": item.present}
    extras = {name: getattr(item, name) for name in (*_CONTEXT, "reviewed")}
    return json.dumps(row | {key: value for key, value in extras.items() if value})


def write_items(path: Path, items: Iterable[Item]) -> None:
    write_atomically(path, "".join(_line(path, item) + "\n" for item in items))


def add_item(path: Path, item: Item) -> None:
    append_line(path, _line(path, item))


def decision_line(path: Path, decision: Decision) -> str:
    return json.dumps({"image": relative(decision.path, path)} | decision.to_dict())


def add_decision(path: Path, decision: Decision) -> None:
    if len(line := decision_line(path, decision)) >= MAX_ROW_CHARACTERS:
        raise InputError(f"the decision is over the limit of {MAX_ROW_CHARACTERS:,} characters")
    append_line(path, line)


def _is_question(row: Row) -> bool:
    """Whether only a review file would have this row."""
    marked = {"version", "word", "reviewed"} & row.fields.keys()
    return bool(marked) or row.fields.get("present", True) in (None, "")


def answers_file(path: Path) -> Path:
    """Where a reviewer's answers on this file go: to itself, unless it is a table of cases.

    A later row does not overrule a case, so cases are copied to a review file beside them.
    """
    if not path.is_file() or not path.stat().st_size:
        return path
    if any(map(_is_question, read_rows(path, ("image", _TEXT)))):
        return path
    review = path.with_name(f"{path.stem}.review.jsonl")
    known, cases = Answers.read(review).items if review.exists() else {}, Answers()
    for row in read_rows(path, ("image", _TEXT)):
        with reported(f"{path}: line {row.line}", InputError):
            cases.add(_item(row, path.parent))
    for item in (each for key, each in cases.items.items() if key not in known):
        add_item(review, item)
    log.info("%s holds cases and stays as it is; the answers go to %s", path, review)
    return review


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

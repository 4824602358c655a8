"""What the data set readers return."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any

from veriground.core.boxes import Array, as_boxes
from veriground.core.errors import InputError, reported
from veriground.datasets.text import EDGES, read_text

Corners = tuple[float, float, float, float]


@dataclass(frozen=True)
class Mention:
    """A phrase and the boxes, if any, of what it names. Mentions of one thing share `chain`."""

    phrase: str
    boxes: tuple[Corners, ...]
    chain: str
    type: str = ""
    start: int = 0
    """Where it begins in its caption."""


@dataclass(frozen=True)
class Caption:
    text: str
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True)
class Photo:
    path: Path
    captions: tuple[Caption, ...] = ()
    expressions: tuple[Mention, ...] = ()
    """Phrases written to single out one object."""
    objects: tuple[tuple[str, Corners], ...] | None = None
    """Every instance of the 80 COCO classes, where they are all known."""
    crowds: frozenset[str] = frozenset()
    """Classes with more instances than were boxed."""
    tags: frozenset[str] | None = None
    """Words that are true of the photo as a whole."""

    def boxes_by_class(self) -> dict[str, Array]:
        """The (N, 4) boxes of each class in `objects`."""
        objects = self.objects or ()
        return {name: as_boxes([b for each, b in objects if each == name]) for name, _ in objects}

    def lacks(self, name: str) -> bool:
        """Whether a class is known to be absent: neither boxed, nor there as a crowd."""
        boxed = (each for each, _ in self.objects or ())
        return self.objects is not None and name not in (*boxed, *self.crowds)


def company(photos: Iterable[Photo]) -> dict[str, Counter[str]]:
    """For each class, in how many of the photos each other class is boxed with it."""
    together = defaultdict[str, Counter[str]](Counter)
    for photo in photos:
        for one, other in permutations(photo.boxes_by_class(), 2):
            together[one][other] += 1
    return together


def _as_on_disk(path: Path) -> Path:
    """An accent may be part of its letter (NFC) or follow it (NFD, as a Mac writes names), and
    each folder on the way may have it either way."""
    found = Path()
    for part in path.parts:
        forms = (part, *(unicodedata.normalize(form, part) for form in ("NFC", "NFD")))
        found /= next((form for form in forms if (found / form).exists()), part)
    return found


def locate(name: str, folder: Path) -> Path:
    """A path in a table: absolute, or relative to its folder, perhaps as another system has it."""
    path, forward = folder / name, folder / name.replace("\\", "/")
    try:
        if (path == forward and name.isascii()) or path.exists():
            return path
        return found if (found := _as_on_disk(forward)).exists() else path
    except (OSError, ValueError):
        return path


def expect(folder: Path, what: str, *names: str) -> None:
    """Say which files a data set needs, if the folder lacks any."""
    if missing := [name for name in names if not any(folder.glob(name))]:
        needed, lacking = ", ".join(names), ", ".join(missing)
        raise InputError(f"{folder}: {what} needs {needed}; missing: {lacking}")


def read_json(path: Path) -> Any:
    with reported(f"{path}: not valid JSON", ValueError, RecursionError):
        return json.loads(read_text(path).strip(EDGES))

"""What the data set readers return."""

import json
from dataclasses import dataclass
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


def expect(folder: Path, what: str, *names: str) -> None:
    """Say which files a data set needs, if the folder lacks any."""
    if missing := [name for name in names if not any(folder.glob(name))]:
        needed, lacking = ", ".join(names), ", ".join(missing)
        raise InputError(f"{folder}: {what} needs {needed}; missing: {lacking}")


def read_json(path: Path) -> Any:
    with reported(f"{path}: not valid JSON", ValueError, RecursionError):
        return json.loads(read_text(path).strip(EDGES))

"""Somebody's object-detection labels, whichever format they came in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.datasets.annotations import Corners


class Label(NamedTuple):
    name: str
    """Its class."""
    box: Corners
    """As it was given, even if it is empty or lies outside the picture."""
    polygons: Sequence[Array] = ()
    """Each is (N, 2)."""
    mask: Mapping[str, Any] | None = None
    """In COCO's run-length form."""
    id: int | str | None = None
    """COCO's annotation id, or the line of a YOLO file."""


@dataclass
class LabelledPhoto:
    path: Path
    size: tuple[float, float] | None
    """The width and height that the coordinates refer to: (1, 1) for YOLO, None if not stated."""
    labels: list[Label] = field(default_factory=list)
    crowds: list[tuple[Label, dict[str, Any]]] = field(default_factory=list)
    """Regions with many unboxed instances, each with its annotation as it was."""
    complete: list[str] | None = None
    """The classes of which every instance should have a box, if that is not all of them."""
    id: int | str | None = None
    part: str = ""
    """Such as train or val."""


@dataclass
class LabelSet:
    format: str
    root: Path
    """A folder that holds all the photos."""
    classes: dict[str, int]
    """Each name to its number."""
    photos: list[LabelledPhoto]
    faults: list[str] = field(default_factory=list)
    """Why photos were left out."""
    headings: frozenset[str] = frozenset()
    """Classes that only group the others, and so are not looked for."""


def around(points: Array) -> Corners:
    """The box round (N, 2) points."""
    (x1, y1), (x2, y2) = np.min(points, axis=0).tolist(), np.max(points, axis=0).tolist()
    return x1, y1, x2, y2

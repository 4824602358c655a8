"""A labelled photo, as the exports take it, and the choices of an export."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from veriground.core.boxes import Array, Box
from veriground.core.errors import InputError
from veriground.core.result import Match

FORMATS = ("coco", "yolo", "label-studio", "csv")
Classes = Mapping[str, list[str]]
"""Each class's name to its phrases, in the order of the classes' numbers."""


class Finding(NamedTuple):
    """One class, or one phrase, on one photo."""

    verdict: str
    score: float
    matches: list[Match]
    reviewed: bool = False
    """Whether a person gave the verdict."""


class Origin(NamedTuple):
    """What a photo brings from the data set that it was in, and keeps in an export."""

    id: int | str | None = None
    """In COCO."""
    part: str = ""
    """Such as train or val."""
    crowds: Sequence[dict[str, Any]] = ()
    """COCO's annotations with `iscrowd`, as they were."""


@dataclass(frozen=True)
class Labelled:
    name: str
    """Its path within the folder of images."""
    path: Path
    width: int
    height: int
    findings: dict[str, Finding]
    """By class, in the order of the classes' numbers."""
    part: str = ""
    """train or val, if the data set is split."""
    origin: Origin = field(default_factory=Origin)

    @property
    def unsure(self) -> list[str]:
        """The classes that may or may not be in it."""
        return [name for name, each in self.findings.items() if each.verdict == "unsure"]

    @property
    def outcome(self) -> str:
        return "unsure" if self.unsure else "labelled" if self.boxes() else "negative"

    def instances(self, verdict: str = "found") -> Iterator[tuple[int, Match]]:
        """The objects of the classes with this verdict, each with its class's number from 0."""
        for number, finding in enumerate(self.findings.values()):
            yield from ((number, each) for each in finding.matches if finding.verdict == verdict)

    def boxes(self, verdict: str = "found") -> list[Box]:
        return [match.box for _, match in self.instances(verdict)]


Photos = Callable[[], Iterable[Labelled]]
"""Gives the photos afresh on each call, so that they are never all in memory."""


@dataclass(frozen=True)
class Export:
    """Where and how a data set is written. These are `label`'s arguments of the same names."""

    out: Path
    format: str = "coco"
    split: float | None = None
    copy_images: bool = False
    hide_unsure: bool = False

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise InputError(f"unknown format {self.format!r}; choose from {', '.join(FORMATS)}")
        if self.split is not None and not 0 < self.split < 1:
            raise InputError(f"the split must be a share between 0 and 1, not {self.split:g}")
        if self.hide_unsure and self.format == "label-studio":
            raise InputError("--hide-unsure would hide what Label Studio is to show; leave it out")
        if self.hide_unsure and not (self.format == "yolo" or self.copy_images):
            raise InputError("--hide-unsure paints on copies of the photos; add --copy-images")

    @property
    def images(self) -> Path:
        """Where the copies of the photos go, except in a YOLO folder."""
        return self.beside("images", "")

    def beside(self, ending: str, suffix: str) -> Path:
        return self.out.with_name(f"{self.out.stem}-{ending}{suffix}")

    def in_format(self, format: str) -> "Export":
        """Beside this one, under a name of its own."""
        suffix = {"yolo": "", "csv": ".csv"}.get(format, ".json")
        out = self.out if format == self.format else self.beside(format, suffix)
        hidden = self.hide_unsure and (format == "yolo" or (format == "coco" and self.copy_images))
        return Export(out, format, self.split, self.copy_images, hidden)

    def takes(self, photo: Labelled) -> bool:
        """Whether the photo goes in. One with an unsure class must not pass for a negative."""
        if not photo.unsure or self.hide_unsure or self.format in ("label-studio", "csv"):
            return True
        return self.format == "coco" and bool(photo.boxes())


def rings(match: Match) -> list[Array]:
    """An (N, 2) polygon in pixels for each piece of its mask. Without a mask, its box."""
    x1, y1, x2, y2 = match.box
    pieces = match.rle.polygons() if match.rle else []
    return pieces or [np.array([(x1, y1), (x2, y1), (x2, y2), (x1, y2)], float)]


def one_ring(match: Match) -> Array:
    """(N, 2), for formats with one polygon an object. Pieces are joined by seams of no width."""
    whole, *pieces = rings(match)
    for piece in pieces:
        gaps = np.linalg.norm(whole[:, None] - piece, axis=2)
        here, there = divmod(int(gaps.argmin()), len(piece))
        whole = np.concatenate([whole[: here + 1], piece[there:], piece[: there + 1], whole[here:]])
    return whole

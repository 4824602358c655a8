"""Masks, held in COCO's compressed run-length encoding (RLE), and their outlines as polygons."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pycocotools import mask as coco

from veriground.core.boxes import Array, Box

_TOLERANCE = 0.004
"""How far a polygon may stray from the outline, as a share of the mask's longer side."""
_LEAST_TOLERANCE = 0.5
"""In pixels. It smooths the staircase of a slanting edge."""


@dataclass(frozen=True)
class Mask:
    """Which pixels of a picture belong to one thing. It takes a few kB at any size."""

    height: int
    width: int
    counts: str = field(repr=False)

    @classmethod
    def from_array(
        cls, pixels: Array, at: tuple[int, int] = (0, 0), size: tuple[int, int] | None = None
    ) -> "Mask":
        """From (rows, columns) booleans: a whole picture's, or a patch's.

        A patch has its top left corner `at` (x, y), in a picture of this `size` (width, height).
        """
        (left, top), (width, height) = at, size or pixels.shape[::-1]
        # Runs go down each column in turn, and start with the pixels outside the mask.
        columns, rows = np.nonzero(np.diff(pixels.T.astype(bool), prepend=False, append=False))
        edges, seen = np.unique((columns + left) * height + rows + top, return_counts=True)
        edges = edges[(seen == 1) & (edges < height * width)]  # A run may go on in the next column.
        runs = np.diff(edges, prepend=0, append=height * width).tolist()
        rle = coco.frPyObjects({"size": [height, width], "counts": runs}, height, width)
        return cls(height, width, rle["counts"].decode())

    @classmethod
    def from_dict(cls, rle: Mapping[str, Any]) -> "Mask":
        """From what `to_dict` gave."""
        height, width = rle["size"]
        return cls(height, width, rle["counts"])

    def to_dict(self) -> dict[str, Any]:
        """As JSON values, in the form that pycocotools reads."""
        return {"size": [self.height, self.width], "counts": self.counts}

    def to_array(self) -> Array:
        """(height, width) booleans."""
        return self.patch((0, 0, self.width, self.height))

    def patch(self, box: Box) -> Array:
        """The booleans within (x1, y1, x2, y2), without decoding the columns beside it."""
        x1, y1, x2, y2 = box
        ends = np.cumsum(_runs(self.counts)).clip(x1 * self.height, x2 * self.height)
        flat = np.repeat(np.arange(len(ends)) % 2 == 1, np.diff(ends, prepend=x1 * self.height))
        return np.ascontiguousarray(flat.reshape(x2 - x1, self.height).T[y1:y2])

    @property
    def area(self) -> int:
        """In pixels."""
        return int(coco.area(self.to_dict()))

    @property
    def box(self) -> Box:
        """The smallest box around it; all zeros if it is empty."""
        x, y, width, height = map(int, coco.toBbox(self.to_dict()))
        return x, y, x + width, y + height

    def polygons(self) -> list[Array]:
        """An (N, 2) ring of x and y for each separate piece, largest first, with N of 3 or more.

        Pixel (0, 0) reaches from 0 to 1, as in COCO. A ring cannot hold holes, so they are filled.
        """
        from contourpy import contour_generator
        from scipy.ndimage import binary_fill_holes

        x1, y1, x2, y2 = box = self.box
        if x1 == x2:
            return []
        filled = np.pad(binary_fill_holes(self.patch(box)), 1)
        lines: Any = contour_generator(z=filled, line_type="Separate").lines(0.5)
        tolerance = max(_TOLERANCE * max(x2 - x1, y2 - y1), _LEAST_TOLERANCE)
        rings = [_simplified(line, tolerance) + np.array([x1, y1]) - 0.5 for line in lines]
        return sorted(rings, key=_enclosed, reverse=True)


def _runs(counts: str) -> list[int]:
    """The run lengths. Each is written five bits a character, as a change from the last but one."""
    runs: list[int] = []
    value = shift = 0
    for code in (character - 48 for character in counts.encode()):
        value, shift = value | (code & 31) << shift, shift + 5
        if not code & 32:
            value -= (code & 16) << (shift - 4)
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def _enclosed(ring: Array) -> float:
    """The area inside a ring, by the shoelace formula."""
    x, y = ring.T
    return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2


def _simplified(line: Array, tolerance: float) -> Array:
    """The Douglas-Peucker simplification of a closed line, whose last point repeats its first."""
    thirds = [(len(line) - 1) * index // 3 for index in range(4)]
    kept, stretches = thirds[:3], [(thirds[index], thirds[index + 1]) for index in range(3)]
    while stretches:
        start, end = stretches.pop()
        offsets, chord = line[start:end] - line[start], line[end] - line[start]
        along = (offsets @ chord / (chord @ chord)).clip(0, 1)
        distances = np.linalg.norm(offsets - along[:, None] * chord, axis=1)
        if distances.max() > tolerance:
            kept.append(farthest := start + int(distances.argmax()))
            stretches += [(start, farthest), (farthest, end)]
    return line[sorted(kept)]

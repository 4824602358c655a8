"""Box arithmetic. Every box is xyxy; sets of boxes are (N, 4) arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Box = tuple[int, int, int, int]

_TINY = 1e-9


def as_boxes(boxes: ArrayLike) -> Array:
    return np.asarray(boxes, np.float32).reshape(-1, 4)


def sizes(boxes: Array) -> Array:
    """(N, 2) widths and heights."""
    return np.maximum(boxes[:, 2:] - boxes[:, :2], 0)


def centres(boxes: Array) -> Array:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def areas(boxes: Array) -> Array:
    x1, y1, x2, y2 = boxes.T
    return np.asarray(np.maximum(x2 - x1, 0) * np.maximum(y2 - y1, 0))


def intersections(a: Array, b: Array) -> Array:
    """(A, B) areas shared by each pair."""
    a, b = a.T[:, :, None], np.ascontiguousarray(b.T)[:, None]
    wide, tall = (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0, np.inf)
    return np.asarray(wide * tall)


def iou(a: Array, b: Array) -> Array:
    """(A, B) intersection over union."""
    shared = intersections(a, b)
    return shared / (areas(a)[:, None] + areas(b)[None] - shared).clip(_TINY, np.inf)


def inside(a: Array, b: Array) -> Array:
    """(A, B) share of each box of `a` that lies within each box of `b`."""
    return intersections(a, b) / np.maximum(areas(a)[:, None], _TINY)


def union(boxes: Array) -> Array:
    """(4,) the smallest box around them all."""
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def cxcywh_to_xyxy(boxes: Array) -> Array:
    half = boxes[:, 2:] / 2
    return np.concatenate([boxes[:, :2] - half, boxes[:, :2] + half], axis=1)


def nms(clashes: Array, scores: Array, most: int | None = None) -> list[int]:
    """Non-maximum suppression: indices, best first, of which no two clash (an (N, N) mask)."""
    kept: list[int] = []
    free = np.ones(len(scores), bool)
    for index in np.argsort(-scores, kind="stable"):
        if len(kept) == most:
            break
        if free[index]:
            kept.append(int(index))
            free &= ~clashes[index]
    return kept


def to_pixels(box: Array, width: int, height: int) -> Box:
    """Whole pixels inside the picture, at least one wide and one tall."""
    x1, y1, x2, y2 = (round(float(value)) for value in box)
    x1, y1 = min(max(x1, 0), width - 1), min(max(y1, 0), height - 1)
    return x1, y1, min(max(x2, x1 + 1), width), min(max(y2, y1 + 1), height)


def assigned(boxes: Array, truths: Array, least: float) -> list[int | None]:
    """For boxes in order of merit, the row of the true box that each finds, with an overlap of at
    least `least`. A true box counts for only one, and a box that finds none gets None."""
    overlaps, found = iou(boxes, truths), list[int | None]()
    for row in overlaps:
        found.append(int(row.argmax()) if row.max(initial=0) >= least else None)
        if found[-1] is not None:
            overlaps[:, found[-1]] = 0
    return found


def weighted_median(boxes: Array, weights: Array) -> Array:
    """(M, 4) each edge's median among (N, 4) boxes, under (M, N) weights whose rows sum to 1."""
    order = boxes.argsort(axis=0)
    halfway = (weights[:, order].cumsum(axis=1) >= 0.5).argmax(axis=1)
    return np.take_along_axis(np.take_along_axis(boxes, order, axis=0), halfway, axis=0)

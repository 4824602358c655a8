"""Boxes worth scoring: the detectors' own, and those that a heat map suggests."""

from functools import lru_cache

import numpy as np

from veriground.core.boxes import Array, areas, as_boxes, inside, iou, sizes, suppress, union
from veriground.vision.regions import Regions, unpack
from veriground.vision.scene import Scene

_LEVELS = (0.35, 0.6)
_MOST_FROM_HEAT = 3
_MOST_DRESSED = 6
_GARMENTS = np.array([[0.08, 0.16, 0.92, 0.6], [0.12, 0.5, 0.88, 0.92]])


@lru_cache(maxsize=4)
def detected(scene: Scene) -> Regions:
    """The encoder's boxes, without near copies. They are the same for every phrase."""
    seen = unpack(scene)
    boxes = np.vstack([seen.detections, seen.boxes]) * seen.extent
    worth = np.concatenate([seen.classes.max(axis=1), seen.objectness])
    kept = suppress(iou(boxes, boxes) > 0.92, worth)
    people = seen.detections[seen.classes[:, 0] > 1] * seen.extent
    return Regions(scene, np.vstack([boxes[kept], _garments(people, boxes)]))


def _garments(people: Array, taken: Array) -> Array:
    """Where the largest people's tops and trousers should be, if no box is there already."""
    people = people[np.argsort(-areas(people))[:_MOST_DRESSED]]
    guesses = np.tile(people[:, None, :2], 2) + np.tile(sizes(people)[:, None], 2) * _GARMENTS
    guesses = as_boxes(guesses)
    return guesses[iou(guesses, taken).max(axis=1) < 0.65]


@lru_cache(maxsize=64)
def _runs(count: int) -> tuple[Array, Array]:
    """The start and end of every run of cells."""
    starts, ends = np.triu_indices(count + 1, 1)
    return starts, ends


def best_window(gain: Array) -> Array:
    """Sub-window search: the box, in cells, whose gains have the greatest sum."""
    (tops, bottoms), (lefts, rights) = _runs(gain.shape[0]), _runs(gain.shape[1])
    sums = np.zeros(np.add(gain.shape, 1), gain.dtype)
    sums[1:, 1:] = gain.cumsum(axis=0).cumsum(axis=1)
    bands = sums[bottoms] - sums[tops]
    band = (bands - np.minimum.accumulate(bands, axis=1)).max(axis=1).argmax()
    run = (bands[band, rights] - bands[band, lefts]).argmax()
    return np.array([lefts[run], tops[band], rights[run], bottoms[band]])


def contours(mask: Array) -> Array:
    """(N, 4) the box, in cells, around each connected area."""
    from scipy import ndimage

    found = ndimage.find_objects(ndimage.label(mask)[0])
    return as_boxes([(x.start, y.start, x.stop, y.stop) for y, x in found])


def hottest_area(gain: Array, several: bool) -> Array:
    """The box, in cells, around the connected area of most gain, or around all that come near."""
    from scipy import ndimage

    areas_found, count = ndimage.label(gain >= min(gain.max(), 0))
    worth = ndimage.sum(gain, areas_found, range(1, count + 1))
    return union(
        contours(areas_found > 0)[worth >= min(worth.max() * (0.25 if several else 1), worth.max())]
    )


def from_heat(scene: Scene, heat: Array) -> Array:
    """(N, 4) in pixels: the best windows and contours, after non-maximum suppression."""
    relative = heat / (heat.max() + 1e-9)
    windows = [best_window(relative - level) for level in _LEVELS]
    cells = np.vstack([as_boxes(windows), contours(relative > 0.5)])
    worth = [(relative[y1:y2, x1:x2] - 0.4).sum() for x1, y1, x2, y2 in cells.astype(int)]
    kept = suppress(iou(cells, cells) > 0.7, np.array(worth), _MOST_FROM_HEAT)
    rows, columns = heat.shape
    return as_boxes(cells[kept] * ([scene.width / columns, scene.height / rows] * 2))


def same_instance(boxes: Array) -> Array:
    """(N, N) whether two boxes, if both were of one noun, would be of the same thing."""
    size = areas(boxes) + 1e-6
    nested = (inside(boxes, boxes) > 0.88) & (size[:, None] / size[None] > 0.25)
    return (iou(boxes, boxes) > 0.55) | nested | nested.T | np.eye(len(boxes), dtype=bool)

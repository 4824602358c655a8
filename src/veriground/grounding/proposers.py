"""Where candidates come from: the detectors, a noun's heat map, its scorer, or the caller."""

from functools import lru_cache
from threading import Lock
from typing import Protocol

import numpy as np
from cachetools import LRUCache, cached

from veriground.core import thresholds
from veriground.core.boxes import Array, areas, as_boxes, iou, nms, sizes
from veriground.grounding.plan import Assigned
from veriground.vision.candidates import Candidates, GivenBox, TiledCandidates, View
from veriground.vision.regions import unpack
from veriground.vision.scene import Scene
from veriground.vision.tiles import Tile, close_up_of, first_look, per_scene, tiles_of

_WINDOW_LEVELS, _CONTOUR_LEVEL, _WORTH_LEVEL = (0.35, 0.6), 0.5, 0.4
"""Where a heat map is cut, as shares of its highest value."""
_MOST_FROM_HEAT = 3
_MOST_DRESSED = 6
_GARMENTS = np.array([[0.08, 0.16, 0.92, 0.6], [0.12, 0.5, 0.88, 0.92]])
"""A top and trousers, as fractions of their wearer's box."""


class Proposer(Protocol):
    def __call__(self, scene: Scene, noun: Assigned) -> Array | None:
        """(N, 4) boxes in pixels that may be the head noun, beyond those that the Scene has."""


def _by_heat(scene: Scene, noun: Assigned) -> Array | None:
    heat = noun.scorer.heat(noun.claim, scene)
    return None if heat is None else from_heat(scene, heat)


PROPOSERS: list[Proposer] = [_by_heat, lambda scene, noun: noun.scorer.propose(noun.claim, scene)]


@cached(LRUCache(8), lambda scene, noun: (scene, noun.scorer, noun.claim.word), Lock())
def proposed(scene: Scene, noun: Assigned) -> Candidates:
    """Kept for the next phrase about the same noun."""
    found = (propose(first_look(scene), noun) for propose in PROPOSERS)
    return given(scene, np.vstack([as_boxes([]), *(each for each in found if each is not None)]))


def given(scene: Scene, boxes: Array) -> Candidates:
    """These boxes, followed by the Scene's own, which supply the rivals and the partners."""
    if not isinstance(shared := detected(scene), TiledCandidates):
        return Candidates(scene, boxes, shared)
    first, *others = shared.views
    own = given(first.tile.scene, boxes)
    return TiledCandidates(scene, [View(first.tile, own, np.arange(len(own))), *others], shared)


def to_verify(scene: Scene, box: Array) -> GivenBox:
    """For a (1, 4) box, on a Scene without tiles."""
    close_up = close_up_of(scene)
    close = given(close_up.scene, box - close_up.corner) if close_up else None
    return GivenBox(box, detected(scene), close)


def _view(tile: Tile, whole: Scene) -> View:
    candidates = detected(tile.scene)
    held = tile.holds(candidates.pixels + tile.corner, whole)
    return View(tile, candidates, np.flatnonzero(held))


@per_scene
def detected(scene: Scene) -> Candidates:
    """The encoder's boxes, without near copies. They are the same for every phrase."""
    if tiles := tiles_of(scene):
        return TiledCandidates(scene, [_view(tile, scene) for tile in tiles])
    seen = unpack(scene)
    boxes = np.vstack([seen.detections, seen.boxes]) * seen.extent
    worth = np.concatenate([seen.classes.max(axis=1), seen.objectness])
    kept = nms(iou(boxes, boxes) > thresholds.NEAR_COPY, worth)
    people = seen.detections[seen.classes[:, 0] > 1] * seen.extent
    return Candidates(scene, np.vstack([boxes[kept], _garments(people, boxes)]))


def _garments(people: Array, taken: Array) -> Array:
    """Where the largest people's tops and trousers should be, if no box is there already."""
    people = people[np.argsort(-areas(people))[:_MOST_DRESSED]]
    guesses = np.tile(people[:, None, :2], 2) + np.tile(sizes(people)[:, None], 2) * _GARMENTS
    guesses = as_boxes(guesses)
    return guesses[iou(guesses, taken).max(axis=1) < thresholds.GARMENT_TAKEN]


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
    """(N, 4) the box, in cells, around each connected area.

    SciPy could label them, but importing it takes longer than encoding a photo.
    """
    unvisited, boxes = {(y, x) for y, x in np.argwhere(mask).tolist()}, []
    while unvisited:
        unvisited.remove(first := min(unvisited))
        area = [first]
        for y, x in area:
            beside = unvisited & {(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)}
            unvisited -= beside
            area += beside
        rows, columns = zip(*area, strict=True)
        boxes.append((min(columns), min(rows), max(columns) + 1, max(rows) + 1))
    return as_boxes(boxes)


def from_heat(scene: Scene, heat: Array) -> Array:
    """(N, 4) in pixels: the best windows and contours, after non-maximum suppression."""
    relative = heat / (heat.max() + 1e-9)
    windows = [best_window(relative - level) for level in _WINDOW_LEVELS]
    cells = np.vstack([as_boxes(windows), contours(relative > _CONTOUR_LEVEL)])
    worth = [(relative[y1:y2, x1:x2] - _WORTH_LEVEL).sum() for x1, y1, x2, y2 in cells.astype(int)]
    kept = nms(iou(cells, cells) > thresholds.SAME_PROPOSAL, np.array(worth), _MOST_FROM_HEAT)
    rows, columns = heat.shape
    return as_boxes(cells[kept] * ([scene.width / columns, scene.height / rows] * 2))

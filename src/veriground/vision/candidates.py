"""The boxes that a phrase is judged on, and how they overlap."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, areas, as_boxes, inside, iou, nms
from veriground.core.maths import log_sigmoid
from veriground.vision.regions import Memo, Regions
from veriground.vision.scene import Scene
from veriground.vision.tiles import Tile

_LARGE_SIDE = 0.4
"""A box whose mean side is this share of the picture's is not small at all."""
_NESTED, _LEAST_NESTED_AREA = 0.88, 0.25
_OVERLAP_WEIGHT = 4.0
"""In choosing the box that stands for another, what full overlap is worth in log odds."""


def same_instance(boxes: Array) -> Array:
    """(N, N) whether two boxes, if both were of one noun, would be of the same thing."""
    size = areas(boxes) + 1e-6
    nested = (inside(boxes, boxes) > _NESTED) & (size[:, None] / size[None] > _LEAST_NESTED_AREA)
    overlapping = iou(boxes, boxes) > thresholds.SAME_INSTANCE
    return overlapping | nested | nested.T | np.eye(len(boxes), dtype=bool)


class Candidates(Memo):
    """N boxes on a Scene: the `given` first ones, then those of `shared`.

    `shared` holds the boxes that every phrase is judged on, so that what was worked out for them
    is kept. The things that the head is linked to are looked for among those alone.
    """

    def __init__(self, scene: Scene, boxes: Array, shared: "Candidates | None" = None) -> None:
        super().__init__()
        self.scene, self._own, self._shared = scene, as_boxes(boxes), shared
        self.given = len(self._own) if shared else 0
        self.pixels: Array = np.vstack([self._own, shared.pixels]) if shared else self._own
        """(N, 4) xyxy."""
        self.boxes = (self.pixels / np.array([scene.width, scene.height] * 2, "f")).clip(0, 1)
        """The same as fractions of the picture."""
        self.smallness = np.maximum(np.log(_LARGE_SIDE / np.sqrt(areas(self.boxes) + 1e-5)), 0)
        """(N,) 0 for a large box, growing as the thing gets too small to judge."""

    def __len__(self) -> int:
        return len(self.pixels)

    @property
    def shared(self) -> "Candidates":
        return self._shared or self

    @cached_property
    def regions(self) -> Regions:
        """The Scene's features, pooled over the boxes that are not `shared`'s."""
        return Regions(self.scene, self._own)

    def each(self, measure: Callable[[Regions], Array]) -> Array:
        """(N, ...) from a measure of pooled features."""
        own = [measure(self.regions)] if len(self._own) else []
        return np.concatenate([*own, *([self._shared.each(measure)] if self._shared else [])])

    @cached_property
    def overlap(self) -> Array:
        """(N, N) intersection over union."""
        return iou(self.pixels, self.pixels)

    @cached_property
    def same(self) -> Array:
        return same_instance(self.pixels)

    def best_of_each(self, distinct: Array) -> Array:
        """(N,) for each box, the row of the best box of the same thing, by `Context.distinct`."""
        fit = log_sigmoid(distinct)[None] + _OVERLAP_WEIGHT * self.overlap
        return np.asarray(np.where(self.same, fit, -np.inf).argmax(axis=1))

    def instances(self, logits: Array, most: int | None = None) -> list[int]:
        """One box for each distinct thing, best first."""
        return nms(self.overlap > thresholds.SAME_BOX, logits, most)


class View(NamedTuple):
    """The candidates of one tile, on the tile's own Scene."""

    tile: Tile
    candidates: Candidates
    rows: Array
    """Those that stand for things of the whole picture, since the tile's edge does not cut them."""

    @property
    def pixels(self) -> Array:
        """(rows, 4) in the whole picture."""
        return np.asarray(self.candidates.pixels[self.rows] + self.tile.corner)


class TiledCandidates(Candidates):
    """The boxes of each view in turn. A box's features are those of the tile that gave it.

    Any that are not `shared`'s must be the first view's first rows.
    """

    def __init__(
        self, scene: Scene, views: Sequence[View], shared: Candidates | None = None
    ) -> None:
        boxes = np.vstack([view.pixels for view in views])
        super().__init__(scene, boxes[: len(boxes) - len(shared or ())], shared)
        self.views = views

    def each(self, measure: Callable[[Regions], Array]) -> Array:
        return np.concatenate([view.candidates.each(measure)[view.rows] for view in self.views])


class GivenBox(Candidates):
    """A caller's one box, before the Scene's own. Its features are those of its close-up, if the
    Scene has one."""

    def __init__(self, box: Array, shared: Candidates, close: Candidates | None) -> None:
        super().__init__(shared.scene, box, shared)
        self.far, self.close = Candidates(shared.scene, box, shared), close
        """The candidates of the first look and of the close-up. The box is the first of each."""

    def each(self, measure: Callable[[Regions], Array]) -> Array:
        own = measure((self.close or self.far).regions)
        return np.concatenate([own, self.shared.each(measure)])

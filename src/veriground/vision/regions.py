"""What a Scene says about any set of boxes, pooled once and shared by the modules."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from veriground.core.boxes import Array, areas, as_boxes, centres, inside, iou, sizes
from veriground.core.maths import logit, sigmoid, softmax, table
from veriground.vision.detector import stored_classes
from veriground.vision.scene import PATCH_STEP, Scene
from veriground.vision.tiles import per_scene

T = TypeVar("T")

FLOOR = -12.0
"""The logit of something that was not seen at all."""


def coverage(boxes: Array, grid: tuple[int, int]) -> Array:
    """(N, rows * columns) share of each cell that each box, in fractions, covers."""

    def along(low: Array, high: Array, count: int) -> Array:
        edges = np.arange(count, dtype=np.float32)
        ends = np.minimum(high[:, None] * count, edges + 1)
        return np.asarray(ends - np.maximum(low[:, None] * count, edges)).clip(0)

    down = along(boxes[:, 1], boxes[:, 3], grid[0])
    across = along(boxes[:, 0], boxes[:, 2], grid[1])
    return (down[:, :, None] * across[:, None]).reshape(len(boxes), grid[0] * grid[1])


class Memo:
    """Lets a module keep what it worked out for one word, for the next."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}

    def memo(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = make()
        value: T = self._kept[key]
        return value


class Unpacked(Memo):
    """A Scene's maps as floats. Boxes are fractions of the picture."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        maps = scene.maps
        self.scene = scene
        self.extent = np.array([scene.width, scene.height] * 2, np.float32)
        step, self._shift, self._scale, self.objectness = maps["region_terms"].T
        self.embeddings = maps["region_embeddings"] * step[:, None]
        self.boxes = maps["region_boxes"] / self.extent
        self.detections = maps["detection_boxes"] / self.extent
        self.classes = logit(stored_classes(maps), 1e-4)
        self.grid: tuple[int, int] = maps["patches"].shape[:2]
        self.patches = np.concatenate(maps["patches"]) * np.float32(PATCH_STEP)

    def logits(self, vector: Array) -> Array:
        """OWL-ViT's own opinion of a word, for each stored region; or of each column's word."""
        return (((self.embeddings @ vector).T + self._shift) * self._scale).T

    def coverage(self, boxes: Array) -> Array:
        return coverage(boxes, self.grid)

    @cached_property
    def log_coverage(self) -> Array:
        """(regions, patches) where each stored region lies; 0 at its best covered patch."""
        cover = self.coverage(self.boxes)
        return 3 * np.log(cover / (cover.max(axis=1, keepdims=True) + 1e-9) + 1e-2)

    @cached_property
    def painter(self) -> Array:
        """(patches, regions) weights that give each patch the embedding of what covers it."""
        return softmax(self.log_coverage.T * 2 + self.objectness * 1.5)


@per_scene
def unpack(scene: Scene) -> Unpacked:
    return Unpacked(scene)


class Regions(Memo):
    """Boxes, in pixels, on a Scene. They need not be boxes that the encoder proposed."""

    def __init__(self, scene: Scene, boxes: Array) -> None:
        super().__init__()
        self.seen = unpack(scene)
        self.pixels = as_boxes(boxes)
        self.boxes = (self.pixels / self.seen.extent).clip(0, 1)
        self.overlap = iou(self.boxes, self.seen.boxes)

    def __len__(self) -> int:
        return len(self.boxes)

    @cached_property
    def penalty(self) -> Array:
        """(N, regions) what a region's logit loses when it is carried over to each box."""
        return carrying_cost(self.overlap)

    @cached_property
    def holds(self) -> Array:
        """(N, regions) share of each region that lies in each box."""
        return inside(self.seen.boxes, self.boxes).T

    @cached_property
    def within(self) -> Array:
        """(N, regions) share of each box that lies in each region."""
        return inside(self.boxes, self.seen.boxes)

    def carry(self, logits: Array) -> Array:
        """Logits of the stored regions, as logits of the boxes."""
        return np.maximum((logits - self.penalty).max(axis=1), FLOOR)

    @cached_property
    def objectness(self) -> Array:
        return self.carry(self.seen.objectness)

    def detected(self, logits: Array) -> Array:
        """Logits of the detections, as logits of the boxes."""
        penalty = self.memo(
            "detections", lambda: carrying_cost(iou(self.boxes, self.seen.detections))
        )
        return np.maximum((logits - 1.5 * penalty).max(axis=1), FLOOR)

    @cached_property
    def any_detection(self) -> Array:
        return self.detected(self.seen.classes.max(axis=1))

    @cached_property
    def own(self) -> Array:
        """(N, regions) weights on the regions that are each box's own object."""
        return softmax(1.5 * self.seen.objectness - 2 * self.penalty)

    @cached_property
    def embedding(self) -> Array:
        """(N, 512)"""
        return self.own @ self.seen.embeddings

    def pool(self, boxes: Array) -> Array:
        cover = self.seen.coverage(boxes)
        return cover @ self.seen.patches / (cover.sum(axis=1, keepdims=True) + 1e-6)

    @cached_property
    def patches(self) -> Array:
        """(N, patch width) the mean patch features."""
        return self.pool(self.boxes)

    @cached_property
    def on_person(self) -> Array:
        """(N, 5) where each box lies on the person who best encloses it; zeros if on none."""
        people, belief = self.seen.detections, sigmoid(self.seen.classes[:, 0])
        ratio = (areas(self.boxes)[:, None] + 1e-6) / (areas(people)[None] + 1e-6)
        claim = inside(self.boxes, people) ** 3 * belief
        owner = (claim * np.minimum(ratio, 0.5) ** 0.15).argmax(axis=1)
        rows, person = np.arange(len(self)), people[owner]
        down = (self.boxes[:, 1::2] - person[:, 1:2]) / (sizes(person)[:, 1:] + 1e-6)
        columns = [np.ones(len(self)), *(down.T * 3 - 1.5), np.log(ratio[rows, owner]) / 2 + 1]
        columns.append(np.log(areas(person) + 1e-4) / 2 + 1)
        return np.asarray(table(columns, len(self)).clip(-3, 3) * claim[rows, owner, None])

    @cached_property
    def geometry(self) -> Array:
        """(N, 7) size, shape, place, and how much of the picture's edge each box touches."""
        size, centre = (
            np.log(sizes(self.pixels) / self.seen.extent.max() + 5e-3),
            centres(self.boxes),
        )
        edges = (np.abs(self.boxes - [0, 0, 1, 1]) < 0.015).mean(axis=1)
        columns = [
            *(size.T / 2 + 0.7),
            (size[:, 0] - size[:, 1]),
            np.sqrt(areas(self.boxes)) * 2 - 1,
            np.abs(centre[:, 0] - 0.5) * 4 - 1,
            centre[:, 1] * 4 - 2,
            edges * 2,
        ]
        return table(columns, len(self))


def carrying_cost(overlap: Array) -> Array:
    """What a logit loses when it is carried over to a box that overlaps its own by so much."""
    return 4 * (1 - overlap) + 8 * (1 - overlap) ** 3

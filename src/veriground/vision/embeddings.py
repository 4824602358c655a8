"""SigLIP 2's embeddings in a Scene: of the picture, some windows on it, and each likely box."""

from collections.abc import Callable, Mapping
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from veriground.core import thresholds
from veriground.core.boxes import Array, as_boxes, iou, nms
from veriground.core.maths import logit, softmax, unit
from veriground.vision.candidates import Candidates
from veriground.vision.detector import stored_classes
from veriground.vision.scene import Scene
from veriground.vision.tiles import Tile, close_up_of, per_scene, tiles_of

_SPANS = ((0, 1), (0, 0.5), (0.25, 0.75), (0.5, 1))
WINDOWS = as_boxes([(x1, y1, x2, y2) for (y1, y2), (x1, x2) in product(_SPANS, _SPANS)])
"""Fractions of the picture, the whole of it first. They serve for boxes that no detector gave."""
_MOST_BOXES = 140
_SHARPNESS = 25.0
"""How strongly a box prefers the embedding of the stored box that it overlaps most."""


def embedding_maps(
    embed: Callable[[Array], Array],
    maps: Mapping[str, Array],
    size: tuple[int, int],
    also: ArrayLike = (),
) -> dict[str, Array]:
    """For the boxes in a Scene's other `maps`, which are in pixels of a picture of this size,
    and last for those in `also`."""
    boxes = np.vstack([maps["detection_boxes"], maps["region_boxes"]]) / np.tile(size, 2)
    worth = np.append(logit(stored_classes(maps).max(axis=1)), maps["region_terms"][:, 3])
    kept = nms(iou(boxes, boxes) > thresholds.NEAR_COPY, worth, _MOST_BOXES)
    boxes = np.vstack([WINDOWS, boxes[kept], as_boxes(also) / np.tile(size, 2)]).astype(np.float32)
    vectors = embed(boxes)
    steps = np.abs(vectors).max(axis=1, keepdims=True) / 127
    return {"siglip_boxes": boxes, "siglip_embeddings": np.round(vectors / steps).astype(np.int8)}


def has_embeddings(scene: Scene) -> bool:
    """Fast Scenes have none, nor have those of the first release."""
    return "siglip_embeddings" in scene.maps


def _in_picture(tile: Tile) -> Array:
    """(K, 4) the boxes of a tile's embeddings, in pixels of the whole picture."""
    extent = [tile.scene.width, tile.scene.height] * 2
    return np.asarray(tile.scene.maps["siglip_boxes"] * extent + tile.corner)


@per_scene
def _stored(scene: Scene) -> tuple[Array, Array]:
    """The boxes, as fractions of the picture, and their embeddings; those of tiles come last."""
    boxes, vectors = [scene.maps["siglip_boxes"]], [scene.maps["siglip_embeddings"]]
    extent = np.array([scene.width, scene.height] * 2, np.float32)
    for tile in tiles_of(scene)[1:]:
        own = _in_picture(tile)
        held = tile.holds(own, scene) & (np.arange(len(own)) >= len(WINDOWS))
        boxes.append(own[held] / extent)
        vectors.append(tile.scene.maps["siglip_embeddings"][held])
    if close_up := close_up_of(scene):  # Its last box is the one that it was made for.
        boxes.append(_in_picture(close_up)[-1:] / extent)
        vectors.append(close_up.scene.maps["siglip_embeddings"][-1:])
    return as_boxes(np.vstack(boxes)), unit(np.vstack(vectors).astype(np.float32))


def stored_embeddings(scene: Scene) -> Array:
    """(K, 768) unit vectors: the `WINDOWS`' first."""
    return _stored(scene)[1]


def mixing(scene: Scene, boxes: Array) -> Array:
    """(N, K) how any boxes, as fractions of the picture, take after the stored ones."""
    return softmax(iou(boxes, _stored(scene)[0]) * _SHARPNESS).astype(np.float32)


def mixing_weights(candidates: Candidates) -> Array:
    """`mixing` for each candidate."""

    def work() -> Array:
        if candidates is candidates.shared:
            return mixing(candidates.scene, candidates.boxes)
        own = mixing(candidates.scene, candidates.boxes[: candidates.given])
        return np.vstack([own, mixing_weights(candidates.shared)])

    return candidates.memo(mixing, work)

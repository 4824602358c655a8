"""SigLIP 2's embeddings in a Scene: of the picture, some windows on it, and each likely box."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import product

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, as_boxes, iou, nms
from veriground.core.maths import logit, softmax, unit
from veriground.vision.candidates import Candidates
from veriground.vision.detector import stored_classes
from veriground.vision.scene import Scene

_SPANS = ((0, 1), (0, 0.5), (0.25, 0.75), (0.5, 1))
WINDOWS = as_boxes([(x1, y1, x2, y2) for (y1, y2), (x1, x2) in product(_SPANS, _SPANS)])
"""Fractions of the picture, the whole of it first. They serve for boxes that no detector gave."""
_MOST_BOXES = 140
_SHARPNESS = 25.0
"""How strongly a box prefers the embedding of the stored box that it overlaps most."""


def embedding_maps(
    embed: Callable[[Array], Array], maps: Mapping[str, Array], size: tuple[int, int]
) -> dict[str, Array]:
    """For the boxes in a Scene's other `maps`, which are in pixels of a picture of this size."""
    boxes = np.vstack([maps["detection_boxes"], maps["region_boxes"]]) / np.tile(size, 2)
    worth = np.append(logit(stored_classes(maps).max(axis=1)), maps["region_terms"][:, 3])
    kept = nms(iou(boxes, boxes) > thresholds.NEAR_COPY, worth, _MOST_BOXES)
    boxes = np.vstack([WINDOWS, boxes[kept]]).astype(np.float32)
    vectors = embed(boxes)
    steps = np.abs(vectors).max(axis=1, keepdims=True) / 127
    return {"siglip_boxes": boxes, "siglip_embeddings": np.round(vectors / steps).astype(np.int8)}


def has_embeddings(scene: Scene) -> bool:
    """Fast Scenes have none, nor have those of the first release."""
    return "siglip_embeddings" in scene.maps


@lru_cache(maxsize=4)
def stored_embeddings(scene: Scene) -> Array:
    """(K, 768) unit vectors: the `WINDOWS`' first."""
    return unit(scene.maps["siglip_embeddings"].astype(np.float32))


def mixing(scene: Scene, boxes: Array) -> Array:
    """(N, K) how any boxes, as fractions of the picture, take after the stored ones."""
    return softmax(iou(boxes, scene.maps["siglip_boxes"]) * _SHARPNESS).astype(np.float32)


def mixing_weights(candidates: Candidates) -> Array:
    """`mixing` for each candidate."""
    return candidates.each(
        lambda regions: regions.memo(mixing, lambda: mixing(candidates.scene, regions.boxes))
    )

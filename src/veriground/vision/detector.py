"""DETR's view of a frame: boxes with probabilities over the 80 COCO classes."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from PIL import Image

from veriground.core.boxes import Array, cxcywh_to_xyxy
from veriground.core.maths import sigmoid, softmax
from veriground.vision.inputs import grid_for, planes

CELLS, CROP_CELLS, FAST_CELLS = 400, 180, 40
"""A picture is resized to about this many cells of 32x32 pixels: 736x544 for a 4:3 photo. More find
no more things in COCO's val photos. The second is for a tile or a crop."""

_UNUSED_IDS = (0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83)
_COCO_IDS = [index for index in range(91) if index not in _UNUSED_IDS]
_MOST_DETECTIONS = 40


@lru_cache(maxsize=16)
def sine_places(columns: int, rows: int) -> Array:
    periods = 10000 ** (np.arange(64) / 64)

    def code(count: int) -> Array:
        angles = (np.arange(1, count + 1) / count * 2 * np.pi)[:, None] / periods
        return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(count, 128)

    places = np.hstack([np.repeat(code(rows), columns, axis=0), np.tile(code(columns), (rows, 1))])
    return places[None].astype(np.float32)


def detector_inputs(image: Image.Image, cells: int = CROP_CELLS) -> dict[str, Array]:
    columns, rows = grid_for(image, cells)
    resized = image.resize((columns * 32, rows * 32), Image.Resampling.BILINEAR)
    return {
        "pixels": planes(resized),
        "places": sine_places(columns, rows),
        "zeros": np.zeros((1, 100, 256), np.float32),
    }


def read_detections(outputs: dict[str, Array]) -> tuple[Array, Array]:
    """(100, 4) boxes as fractions of the picture, and (100, 80) class probabilities."""
    boxes = cxcywh_to_xyxy(sigmoid(outputs["box"][0])).clip(0, 1)
    return boxes, softmax(outputs["logits"][0])[:, _COCO_IDS]


def detection_maps(boxes: Array, classes: Array, width: int, height: int) -> dict[str, Array]:
    """The likeliest detections, as a Scene stores them."""
    kept = np.argsort(-classes.max(axis=1), kind="stable")[:_MOST_DETECTIONS]
    return {
        "detection_boxes": boxes[kept] * np.array([width, height] * 2, np.float32),
        "detection_classes": np.round(classes[kept] ** 0.25 * 255).astype(np.uint8),
    }


def stored_classes(maps: Mapping[str, Array]) -> Array:
    """(detections, 80) probabilities."""
    return (maps["detection_classes"] / np.float32(255)) ** 4

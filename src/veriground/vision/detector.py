"""DETR's view of a frame: boxes with probabilities over the 80 COCO classes."""

from functools import lru_cache

import numpy as np
from PIL import Image

from veriground.core.boxes import Array, cxcywh_to_xyxy
from veriground.core.maths import sigmoid, softmax

CELLS = 234
"""The picture is resized to about this many cells of 32x32 pixels: 576x416 for a 4:3 photo."""

_UNUSED_IDS = (0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83)
_COCO_IDS = [index for index in range(91) if index not in _UNUSED_IDS]
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)[:, None, None] * 255
_STD = np.array([0.229, 0.224, 0.225], np.float32)[:, None, None] * 255


def grid_for(image: Image.Image, cells: int) -> tuple[int, int]:
    """Columns and rows of about `cells` cells. Shapes beyond 3:1 are squeezed to that."""
    columns = round((cells * min(max(image.width / image.height, 1 / 3), 3)) ** 0.5)
    return columns, round(cells / columns)


@lru_cache(maxsize=16)
def _sine_places(columns: int, rows: int) -> Array:
    periods = 10000 ** (np.arange(64) / 64)

    def code(count: int) -> Array:
        angles = (np.arange(1, count + 1) / count * 2 * np.pi)[:, None] / periods
        return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(count, 128)

    places = np.hstack([np.repeat(code(rows), columns, axis=0), np.tile(code(columns), (rows, 1))])
    return places[None].astype(np.float32)


def detector_inputs(image: Image.Image) -> dict[str, Array]:
    columns, rows = grid_for(image, CELLS)
    resized = image.resize((columns * 32, rows * 32), Image.Resampling.BILINEAR)
    pixels = np.ascontiguousarray(np.asarray(resized).transpose(2, 0, 1), np.float32)
    return {
        "pixels": ((pixels - _MEAN) / _STD)[None],
        "places": _sine_places(columns, rows),
        "zeros": np.zeros((1, 100, 256), np.float32),
    }


def read_detections(outputs: dict[str, Array]) -> tuple[Array, Array]:
    """(100, 4) boxes as fractions of the picture, and (100, 80) class probabilities."""
    boxes = cxcywh_to_xyxy(sigmoid(outputs["box"][0])).clip(0, 1)
    return boxes, softmax(outputs["logits"][0])[:, _COCO_IDS]

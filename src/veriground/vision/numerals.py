"""Where a shirt's number may be. The text detector misses many numbers that stand alone."""

import numpy as np
from PIL import Image

from veriground.core.boxes import Array, areas, as_boxes, centres, iou, nms, sizes, union
from veriground.core.errors import require

_HEIGHT = 160
"""The picture is scaled to so many pixels, in which the sizes below are given."""
_SHORTEST, _TALLEST = 14, 110
_MOST = 24


def numeral_boxes(picture: Image.Image) -> Array:
    """(N, 4) with a margin, round each row of blobs that are shaped like digits.

    The blobs are maximally stable extremal regions of the green channel, in which red shows too.
    """
    cv2, zoom = require("cv2", "text"), _HEIGHT / picture.height
    size = int(np.clip(picture.width * zoom, 8, 4 * _HEIGHT)), _HEIGHT
    green = np.asarray(picture.getchannel("G").resize(size, Image.Resampling.BICUBIC))
    finder = cv2.MSER_create(delta=6, min_area=25, max_area=4500, max_variation=0.4)
    blobs = as_boxes(finder.detectRegions(green)[1])
    width, height = blobs[:, 2:].T.copy()
    blobs[:, 2:] += blobs[:, :2]
    shaped = (height > _SHORTEST) & (height < _TALLEST) & (abs(width / height - 0.9) < 0.7)
    blobs = blobs[shaped & (blobs[:, :2] > 0).all(axis=1) & (blobs[:, 2:] < size).all(axis=1)]
    blobs = blobs[nms(iou(blobs, blobs) > 0.6, areas(blobs))]
    height, apart = sizes(blobs)[:, 1:], abs(centres(blobs)[:, None] - centres(blobs))
    in_row = (apart < height[..., None] * (1.1, 0.35)).all(axis=2)
    rows = as_boxes(
        [union(blobs[each]) for each in in_row & (abs(np.log(height / height.T)) < 0.3)]
    )
    rows = rows[nms(iou(rows, rows) > 0.7, areas(rows), _MOST)]
    margined = rows + sizes(rows)[:, 1:] * (-0.24, -0.2, 0.24, 0.2)
    return as_boxes(margined * np.tile(np.divide(picture.size, size), 2))

"""The square canvas that both models see, and boxes to and from it."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from veriground.core.boxes import Array, centres, cxcywh_to_xyxy, sizes
from veriground.vision.inputs import planes


class Canvas(NamedTuple):
    pixels: Array
    """(3, side, side), normalised, with zeros for padding."""
    padding: Array
    """(side, side), true outside the picture."""
    ratio: float
    offset: tuple[int, int]

    def to_fractions(self, boxes: Array) -> Array:
        """Corners in the picture's pixels, to centre and size as fractions of the canvas."""
        placed = (boxes * self.ratio + np.tile(self.offset, 2)) / len(self.padding)
        return np.hstack([centres(placed), sizes(placed)]).astype(np.float32)

    def to_corners(self, boxes: Array) -> Array:
        """The way back. Boxes are clamped to the canvas, not to the picture."""
        placed = cxcywh_to_xyxy(boxes).clip(0, 1) * len(self.padding)
        return np.asarray((placed - np.tile(self.offset, 2)) / self.ratio)


def place(
    image: Image.Image, side: int, long: int | None = None, at: tuple[float, float] = (0.5, 0.5)
) -> Canvas:
    """The picture with its long side scaled to `long`, and `at` shares of the slack before it."""
    ratio = (long or side) / max(image.size)
    width, height = (max(round(each * ratio), 1) for each in image.size)
    x, y = int((side - width) * at[0]), int((side - height) * at[1])
    pixels, padding = np.zeros((3, side, side), np.float32), np.ones((side, side), bool)
    resized = image.resize((width, height), Image.Resampling.BILINEAR)
    pixels[:, y : y + height, x : x + width] = planes(resized)[0]
    padding[y : y + height, x : x + width] = False
    return Canvas(pixels, padding, ratio, (x, y))

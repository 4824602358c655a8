"""Gives each box of a picture its mask, from SAM 2.1 tiny."""

import numpy as np
from PIL import Image

from veriground.core.boxes import Box, to_pixels
from veriground.core.masks import Mask
from veriground.runtime import manifest
from veriground.runtime.networks import LazyNetwork
from veriground.vision.sam import decode, image_inputs

_MARGIN = 0.3
_LEVELS_PER_LOGIT = 4


def stamp() -> str:
    """A cache key that changes whenever masks may."""
    return manifest.stamp("sam-image", "sam-decoder", settings=_MARGIN)


class Segmenter:
    def __init__(self, device: str) -> None:
        self._encoder = LazyNetwork("sam-image", device)
        self._decoder = LazyNetwork("sam-decoder", device)

    def outline(self, picture: Image.Image, size: tuple[int, int], box: Box) -> Mask:
        """`picture` may be at any scale; `box` and the mask are in pixels of one of this `size`."""
        x1, y1, x2, y2 = box
        if box == (0, 0, *size):
            return Mask.from_array(np.ones((y2, x2), bool))
        reach = np.multiply([x2 - x1, y2 - y1], _MARGIN) + 4
        window = np.array(to_pixels(np.add(box, [*-reach, *reach]), *size))
        scale = np.tile(np.divide(picture.size, size), 2)
        side = 448 if max(x2 - x1, y2 - y1) > 100 else 224
        crop = picture.resize((side, side), Image.Resampling.BILINEAR, tuple(window * scale))
        place = (box - np.tile(window[:2], 2)) / np.tile(window[2:] - window[:2], 2)
        logits = decode(self._decoder, self._encoder(**image_inputs(crop, side)), place)[0][0]
        levels = Image.fromarray((logits * _LEVELS_PER_LOGIT + 128).clip(0, 255).astype(np.uint8))
        part = tuple(place * len(logits))
        inside = (
            np.asarray(levels.resize((x2 - x1, y2 - y1), Image.Resampling.BILINEAR, part)) >= 128
        )
        return Mask.from_array(inside if inside.any() else ~inside, (x1, y1), size)

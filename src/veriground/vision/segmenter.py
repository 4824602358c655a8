"""Gives a box its mask, from SAM 2.1 tiny. A mask depends only on the picture and the box."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from veriground.core.boxes import Array, Box, to_pixels
from veriground.core.masks import Mask
from veriground.runtime import manifest
from veriground.runtime.networks import LazyNetwork
from veriground.vision.sam import TRAINED_SIDE, Features, decode, image_inputs

_REVISION = 1
"""Raise this when masks change for a reason that the networks' stamp does not show."""
_LARGE = 0.2
"""From this share of the picture's long side on, a thing is outlined in the whole picture, which
is encoded once for all of them. A smaller thing gets a crop of its own."""
_WHOLE_SIDE, _CROP_SIDE = 672, 224
_DETAILED = 128
"""A small thing that is longer than this, in pixels, gets a crop of twice the side."""
_LONGEST_SHAPE = 2
"""Of a panorama, only a part of this shape is squeezed into the network's square."""
_MARGIN, _LEAST_CONTEXT = 0.2, 60
"""A view adds this share of the box on each side, and a crop at least so many pixels in all."""
_SPILL = 0.1
"""How far a mask may reach beyond its box on each side, as a share of it. Boxes are not exact."""
_SPECK = 0.02
"""Pieces and holes below this share of a mask's area are noise."""
_LEVELS_PER_LOGIT = 6
_PICTURES_KEPT = 4
"""For further boxes on the same pictures. Each one's features take 7 MB."""


class View(NamedTuple):
    """The part of a picture that the network is shown."""

    window: Box
    side: int
    """Of the square that it is resized to, in pixels."""
    span: float
    """See `vision.sam`."""


def view_for(box: Array, size: tuple[int, int]) -> View:
    """`box` is xyxy, in a picture of this `size` (width, height)."""
    sides, longest = box[2:] - box[:2], max(box[2:] - box[:2])
    wanted = sides * (1 + 2 * _MARGIN)
    if longest >= _LARGE * min(max(size), _LONGEST_SHAPE * min(size)):
        wanted, side, span = np.maximum(wanted, _LONGEST_SHAPE * min(size)), _WHOLE_SIDE, 1.0
    else:
        side = _CROP_SIDE * (2 if longest > _DETAILED else 1)
        wanted, span = wanted + _LEAST_CONTEXT * side / _CROP_SIDE, side / TRAINED_SIDE
        wanted = np.sqrt(wanted * wanted.max())  # Halfway to a square.
    wanted = np.minimum(wanted, size)
    corner = ((box[:2] + box[2:] - wanted) / 2).clip(0, size - wanted)
    return View(to_pixels(np.append(corner, corner + wanted), *size), side, span)


def without_specks(logits: Array) -> Array:
    """The logits with the sign of tiny pieces and tiny holes turned round."""
    from scipy.ndimage import label

    least = _SPECK * (logits > 0).sum()
    for sign in (1, -1):
        labels = label(sign * logits > 0, np.ones((3, 3)))[0]
        tiny = (np.bincount(labels.ravel()) < least)[labels] & (labels > 0)
        logits = np.where(tiny, -logits, logits)
    return logits


def _within(box: Array, window: Box) -> Array:
    """The box in shares of the window."""
    corner, far = np.reshape(window, (2, 2))
    return np.asarray((box - np.tile(corner, 2)) / np.tile(far - corner, 2)).clip(0, 1)


def stamp() -> str:
    """A cache key that changes whenever masks may."""
    return manifest.stamp("sam-image", "sam-mask", settings=_REVISION)


class Segmenter:
    def __init__(self, device: str) -> None:
        self._encoder = LazyNetwork("sam-image", device)
        self._decoder = LazyNetwork("sam-mask", device)
        self._kept_features = lru_cache(_PICTURES_KEPT)(self._features)

    def _features(self, pixels: bytes, side: int, span: float) -> Features:
        return self._encoder(**image_inputs(Image.frombytes("RGB", (side, side), pixels), span))

    def _logits(self, picture: Image.Image, view: View, box: Array) -> Array:
        square = picture.resize((view.side, view.side), Image.Resampling.BICUBIC, view.window)
        encode = self._kept_features if view.side == _WHOLE_SIDE else self._features
        features = encode(square.tobytes(), view.side, view.span)
        return decode(self._decoder, features, _within(box, view.window), view.span)

    def outline(self, picture: Image.Image, size: tuple[int, int], box: Box) -> Mask:
        """`box` and the mask are in pixels of the original, whose `size` is (width, height).

        The RGB `picture` may be a reduced copy. A box that is the whole picture stands for the
        picture itself, as in "at night". That, and a box with no thing in it, is its own mask.
        """
        sides = np.subtract(box[2:], box[:2])
        if box != (0, 0, *size):
            scale = np.tile(np.divide(picture.size, size), 2)
            view = view_for(scale * box, picture.size)
            logits = without_specks(self._logits(picture, view, scale * box))
            reach = to_pixels(box + np.append(-sides, sides) * _SPILL, *size)
            # As bytes, which take a quarter of the memory once they have a large photo's size.
            levels = (logits * _LEVELS_PER_LOGIT + 128).clip(0, 255).astype(np.uint8)
            enlarged = Image.fromarray(levels).resize(
                (reach[2] - reach[0], reach[3] - reach[1]),
                Image.Resampling.BILINEAR,
                tuple(_within(scale * reach, view.window) * len(logits)),
            )
            if (inside := np.asarray(enlarged) >= 128).any():
                return Mask.from_array(inside, reach[:2], size)
        return Mask.from_array(np.ones(sides[::-1], bool), box[:2], size)

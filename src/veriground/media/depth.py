"""Brings pictures of 16 bits a channel to 8, by the bits that they really use."""

import sys

import numpy as np
from PIL import Image, ImageFile

from veriground.core.boxes import Array

_DEPTHS = (8, 10, 12, 14, 16)
"""Cameras and scanners store any of these in a 16-bit file, without scaling them."""
_OTHER_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
_DEEP_COLOUR = {f"{mode};16{order}" for mode in ("RGB", "RGBA", "RGBX") for order in _OTHER_ORDER}


def to_bytes(values: Array, top: float) -> Array:
    """uint8, with `top` as 255."""
    return np.asarray((values * np.float32(255 / top) + 0.5).clip(0, 255), np.uint8)


def by_used_bits(values: Array) -> Array:
    """uint16 to uint8, taking them to have the least depth that holds the largest."""
    largest = int(values.max())
    return to_bytes(values, next(2**bits - 1 for bits in _DEPTHS if largest < 2**bits))


def _layout(tile: ImageFile._Tile) -> object:
    return tile.args[0] if isinstance(tile.args, tuple) and tile.args else tile.args


def is_deep_colour(image: ImageFile.ImageFile) -> bool:
    """Of a picture that is not loaded yet. Pillow will keep only the high byte of each value."""
    return bool(image.tile) and all(str(_layout(tile)) in _DEEP_COLOUR for tile in image.tile)


def leaves_bits_unused(high: Image.Image) -> bool:
    """Of the high bytes of such a picture."""
    return int(np.asarray(high)[..., :3].max()) < 2 ** (_DEPTHS[-2] - 8)


def choose_low_bytes(image: ImageFile.ImageFile) -> None:
    """Makes such a picture load the low bytes instead, by naming the other byte order."""
    for index, tile in enumerate(image.tile):
        layout = str(_layout(tile))
        other = layout[:-1] + _OTHER_ORDER[layout[-1]]
        args = (other, *tile.args[1:]) if isinstance(tile.args, tuple) else other
        image.tile[index] = tile._replace(args=args)


def joined(high: Image.Image, low: Image.Image) -> Image.Image:
    """Transparency may use all 16 bits where the colours do not, so it is scaled apart."""
    values = np.asarray(high, np.uint16) << 8 | np.asarray(low)
    parts = (values[..., :3], values[..., 3:])
    return Image.fromarray(np.dstack([by_used_bits(part) for part in parts if part.size]))

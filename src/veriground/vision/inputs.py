"""A picture as the networks take it: whole, or cut into patches."""

from functools import lru_cache

import numpy as np
from PIL import Image

from veriground.core.boxes import Array


def _levels(mean: list[float], deviation: list[float]) -> Array:
    return np.array([mean, deviation], np.float32)[..., None, None] * 255


IMAGENET = _levels([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
CLIP = _levels([0.48145466, 0.4578275, 0.40821073], [0.26862954, 0.26130258, 0.27577711])


def grid_for(image: Image.Image, cells: int) -> tuple[int, int]:
    """Columns and rows of about `cells` cells. Shapes beyond 3:1 are squeezed to that."""
    columns = round((cells * min(max(image.width / image.height, 1 / 3), 3)) ** 0.5)
    return columns, round(cells / columns)


def _bands(image: Image.Image) -> Array:
    """(3, height, width) bytes. Pillow parts them sooner than NumPy transposes."""
    return np.stack([np.asarray(band) for band in image.split()])


def planes(image: Image.Image) -> Array:
    """(1, 3, height, width)"""
    pixels = _bands(image) - IMAGENET[0]
    pixels /= IMAGENET[1]
    return np.asarray(pixels)[None]


def _stretch(count: int, native: int) -> Array:
    """(count, native) weights that resample the position codes along one axis."""
    identity = Image.fromarray(np.eye(native, dtype=np.float32))
    return np.asarray(identity.resize((native, count), Image.Resampling.BICUBIC))


@lru_cache(maxsize=16)
def place_codes(columns: int, rows: int, native: int, stretched: bool) -> Array:
    across, down = (
        _stretch(n, native) if stretched else np.eye(n, native) for n in (columns, rows)
    )
    places = np.zeros((1, 1 + columns * rows, 1 + native**2), np.float32)
    places[0, 0, 0] = 1
    places[0, 1:, 1:] = np.kron(down, across)
    return places


def patch_inputs(
    image: Image.Image, side: int, native: int, levels: Array, stretched: bool = True
) -> dict[str, Array]:
    """For a vision transformer that was trained on `native` patches across, `side` pixels each."""
    columns, rows = image.width // side, image.height // side
    cells = _bands(image).reshape(3, rows, side, columns, side).transpose(1, 3, 0, 2, 4)
    patches = np.empty((1, 1 + rows * columns, 3 * side**2), np.float32)
    mean, deviation = levels.reshape(2, 3).repeat(side**2, axis=1)
    patches[0, 0] = 0
    np.subtract(cells.reshape(rows * columns, -1), mean, out=patches[0, 1:])
    patches /= deviation
    first = np.eye(1 + rows * columns, 1, dtype=np.float32)[None]
    return {
        "patches": patches,
        "first": first,
        "places": place_codes(columns, rows, native, stretched),
    }

"""SigLIP 2's embeddings of a picture's regions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from PIL import Image

from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.runtime import manifest
from veriground.runtime.cores import beside
from veriground.runtime.networks import LazyNetwork
from veriground.runtime.siglip import HEADS, WIDTH
from veriground.vision import regions

GRID = manifest.SIGLIP_GRID
"""Patches along each side of a picture, which is squeezed to a square as in training."""
CROP_GRID = 16
"""The same for a tile or a crop."""
WHOLE = np.array([[0, 0, 1, 1]], np.float32)
_PATCH = 16
_CUBIC = -0.75
"""The parameter of Keys' cubic filter."""
_SMALLEST_SIDE = 1e-3
"""In patches. A box with no area is read as the point where it lies."""


def coverage(boxes: Array, grid: int) -> Array:
    """(N, grid * grid) the share of each patch that each box, in fractions, covers. Every box
    covers a little of some patch."""
    least = _SMALLEST_SIDE / grid
    low = np.asarray(boxes[:, :2], np.float64).clip(0, 1 - least)
    kept = np.hstack([low, np.maximum(boxes[:, 2:], low + least)])
    return regions.coverage(kept, (grid, grid)).astype(np.float32)


@lru_cache(maxsize=4)
def _places(grid: int) -> Array:
    """(1, grid * grid, P) weights that resample the checkpoint's P position codes.

    This is PyTorch's bicubic filter, as in transformers. Pillow's also blurs, which harms crops.
    """
    native, a = manifest.SIGLIP_GRID, _CUBIC
    centres = (np.arange(grid)[:, None] + 0.5) * native / grid - 0.5
    taps = np.floor(centres).astype(int) + np.arange(-1, 3)
    d = np.abs(taps - centres)
    weights = np.where(d <= 1, ((a + 2) * d - a - 3) * d**2 + 1, a * (((d - 5) * d + 8) * d - 4))
    side = (weights[..., None] * np.eye(native)[taps.clip(0, native - 1)]).sum(axis=1)
    return np.kron(side, side).astype(np.float32)[None]


def tower_inputs(image: Image.Image, grid: int) -> dict[str, Array]:
    square = image.convert("RGB").resize((grid * _PATCH,) * 2, Image.Resampling.BILINEAR)
    cells = np.asarray(square).reshape(grid, _PATCH, grid, _PATCH, 3).transpose(0, 2, 4, 1, 3)
    return {
        "patches": cells.reshape(1, grid * grid, -1).astype(np.float32) / 127.5 - 1,
        "places": _places(grid),
    }


def pool_inputs(tokens: Array, boxes: Array, grid: int) -> dict[str, Array]:
    """For at least one box."""
    return {
        "tokens": tokens,
        "regions": np.ascontiguousarray(coverage(boxes, grid).T[None]),
        "ones": np.ones((1, 1 + len(boxes), HEADS), np.float32),
    }


class RegionEmbedder:
    """Gives float32 unit vectors in the space of `SiglipTextEncoder`'s.

    Time grows with the square of a grid. Nothing is downloaded or loaded until the first call.
    """

    def __init__(self, device: str = "cpu", threads: int | None = None) -> None:
        self._tower = LazyNetwork("siglip-image", device, threads)
        self._pool = LazyNetwork("siglip-pool", device, threads)
        self.stamp = manifest.stamp("siglip-image", "siglip-pool", settings=(GRID, CROP_GRID))

    @contextmanager
    def reading(self, image: Image.Image, grid: int = GRID) -> Iterator[Callable[[Array], Array]]:
        """Runs the picture through the tower while the block finds its boxes.

        It gives a function from (N, 4) boxes to their (N, 768) embeddings. A box is left, top,
        right and bottom, as fractions of the picture, and the network's attention pooling looks
        inside it. `WHOLE` gives the ordinary embedding of the picture.
        """
        with beside(lambda: self._tower(**tower_inputs(image, grid)), self._tower.load) as read:
            yield lambda boxes: self._pooled(read.result()["tokens"], boxes, grid)

    def _pooled(self, tokens: Array, boxes: Array, grid: int) -> Array:
        if not len(boxes):
            return np.zeros((0, WIDTH), np.float32)
        vectors = unit(self._pool(**pool_inputs(tokens, boxes, grid))["embeddings"][0])
        return np.where((boxes == WHOLE).all(axis=1, keepdims=True), vectors[0], vectors[1:])

"""A picture and a box as SAM 2 takes them, and its mask as a grid of logits.

The network was trained on squares of 1024 pixels, and is given smaller ones. A `span` says what
share of that side the smaller square stands for, which decides its position codes: 1 for a whole
picture that was scaled down, and `side / 1024` for a crop that keeps the trained spacing.
"""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from veriground.core.boxes import Array
from veriground.runtime.networks import Network
from veriground.runtime.sam import KERNEL, STRIDE, nested_order
from veriground.vision.inputs import planes

Features = dict[str, Array]
TRAINED_SIDE = 1024
_CODES = 7
"""The checkpoint's position codes along one side."""


def _bicubic(count: int, span: float) -> Array:
    """(count, 7) weights that stretch the position codes as PyTorch does; Pillow's differ."""
    shares = (np.arange(count)[:, None] + 0.5) / count
    place = (0.5 + (shares - 0.5) * span) * _CODES - 0.5
    taps = np.floor(place).astype(int) + np.arange(-1, 3)
    gap = np.abs(place - taps)
    near, far = (1.25 * gap - 2.25) * gap**2 + 1, 0.75 * (1 - gap) * (gap - 2) ** 2
    chosen = np.eye(_CODES, dtype=np.float32)[taps.clip(0, _CODES - 1)]
    return np.asarray((np.where(gap <= 1, near, far)[..., None] * chosen).sum(axis=1), np.float32)


@lru_cache(maxsize=4)
def _places(grid: int, span: float) -> Array:
    weights = _bicubic(grid, span)
    return np.kron(weights, weights)[nested_order(grid, grid)][None]


def image_inputs(square: Image.Image, span: float) -> dict[str, Array]:
    """For an RGB square whose side is a multiple of 224."""
    grid = square.width // STRIDE
    padded = np.pad(planes(square)[0], [(0, 0), *[(KERNEL // 2,) * 2] * 2])
    patches = sliding_window_view(padded, (3, KERNEL, KERNEL))[0, ::STRIDE, ::STRIDE]
    rows, columns = np.divmod(nested_order(grid, grid), grid)
    return {
        "patches": patches[rows, columns].reshape(1, grid**2, -1),
        "places": _places(grid, span),
    }


def decode(network: Network, features: Features, box: Array, span: float) -> Array:
    """(side / 4, side / 4) logits, for an xyxy box that is given from 0 to 1."""
    grid = round(features["fine"].shape[1] ** 0.5)
    cells = grid // 4
    rows, columns = np.divmod(nested_order(cells, cells, halvings=1), cells)
    corners, centres = (
        ((2 * points[None] - 1) * span).astype(np.float32)
        for points in (box.reshape(2, 2), (np.stack([columns, rows], axis=1) + 0.5) / cells)
    )
    mask = network(**features, corners=corners, centres=centres)["mask"]
    logits = np.empty(grid**2, np.float32)
    logits[nested_order(grid, grid)] = mask.ravel()
    return logits.reshape(grid, grid)

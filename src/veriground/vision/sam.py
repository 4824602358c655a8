"""A picture and a box as SAM 2 takes them, and its masks as grids of logits."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from veriground.core.boxes import Array
from veriground.core.maths import sigmoid
from veriground.runtime.networks import Network
from veriground.runtime.sam import KERNEL, MASKS, STRIDE, nested_order
from veriground.vision.inputs import planes

Features = dict[str, Array]
_NATIVE_CODES = 7


def _bicubic(count: int) -> Array:
    """(count, 7) weights that stretch the position codes as PyTorch does; Pillow's differ."""
    place = (np.arange(count)[:, None] + 0.5) * _NATIVE_CODES / count - 0.5
    taps = np.floor(place).astype(int) + np.arange(-1, 3)
    gap = np.abs(place - taps)
    weights = np.where(
        gap <= 1, (1.25 * gap - 2.25) * gap**2 + 1, 0.75 * (1 - gap) * (gap - 2) ** 2
    )
    chosen = np.eye(_NATIVE_CODES)[taps.clip(0, _NATIVE_CODES - 1)]
    return (weights[..., None] * chosen).sum(axis=1).astype(np.float32)


@lru_cache(maxsize=2)
def _places(side: int) -> Array:
    return np.kron(_bicubic(side), _bicubic(side))[nested_order(side, side)][None]


def image_inputs(image: Image.Image, side: int) -> dict[str, Array]:
    """The picture is squeezed to a square of `side` pixels, a multiple of 224."""
    pixels, grid = planes(image.resize((side, side), Image.Resampling.BILINEAR))[0], side // STRIDE
    padded = np.pad(pixels, [(0, 0), *[(KERNEL // 2,) * 2] * 2])
    patches = sliding_window_view(padded, (3, KERNEL, KERNEL))[0, ::STRIDE, ::STRIDE]
    rows, columns = np.divmod(nested_order(grid, grid), grid)
    return {"patches": patches[rows, columns].reshape(1, grid**2, -1), "places": _places(grid)}


def decode(network: Network, features: Features, box: Array) -> tuple[Array, Array]:
    """(4, rows, columns) logits and their (4,) expected IoUs, for a box given from 0 to 1."""
    grid = round(features["fine"].shape[1] ** 0.5)
    cells = grid // 4
    rows, columns = np.divmod(nested_order(cells, cells, halvings=1), cells)
    centres = (np.stack([columns, rows], axis=1) + 0.5) / cells
    points = {"corners": box.reshape(2, 2), "centres": centres}
    outputs = network(**features, **{k: (2 * v[None] - 1).astype("f4") for k, v in points.items()})
    logits = np.empty((MASKS, grid**2), np.float32)
    logits[:, nested_order(grid, grid)] = [outputs[f"mask{n}"].ravel() for n in range(MASKS)]
    return logits.reshape(MASKS, grid, grid), sigmoid(outputs["quality"].ravel())

"""Low-level features of each pixel, for naming its colour."""

import numpy as np
from PIL import Image, ImageFilter

from veriground.core.boxes import Array

FEATURES = 26
CONTEXT = (*range(12, 16), *range(22, 26))
"""The features that tell of the far surroundings and of the whole picture."""

_LEVELS = np.arange(256, dtype=np.float32) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92)
_TO_XYZ = np.array(
    [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0178, 0.1095, 0.8727]], np.float32
)
_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]], np.float32) / 30


def _lab(pixels: Image.Image | Array) -> Array:
    """(3, pixels) CIELAB, centred and scaled to about one."""
    xyz = _TO_XYZ @ _LINEAR.take(np.asarray(pixels).reshape(-1, 3)).T
    return _TO_LAB @ np.cbrt(xyz + np.float32(0.003)) - np.array([[2.2], [0], [0]], np.float32)


def _nearby(extreme: np.ufunc, padded: Array) -> Array:
    """The least or the greatest of each 3x3 block."""
    rows = extreme(extreme(padded[:-2], padded[1:-1]), padded[2:])
    return np.asarray(extreme(extreme(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:]))


def pixel_features(image: Image.Image, step: int = 1) -> Array:
    """(pixels, FEATURES) for every `step`th row and column of a thumbnail: each pixel's colour,
    that of its surroundings at three scales (a highlight or a fold is the colour of the cloth
    around it), and the light."""
    sharp, reduced = (image, image.filter(ImageFilter.GaussianBlur(1.5))), image.reduce(step)
    own, near = (_lab(np.asarray(each)[::step, ::step]) for each in sharp)
    wide, far = (_lab(reduced.filter(ImageFilter.GaussianBlur(r / step))) for r in (5, 14))
    grey = np.pad(np.asarray(image.convert("L")), 1, "edge")
    table = np.empty((FEATURES, own.shape[1]), np.float32)
    for index, lab in enumerate((own, near, wide, far)):
        table[4 * index : 4 * index + 3] = lab
        table[4 * index + 3] = np.sqrt(lab[1] ** 2 + lab[2] ** 2)
    table[16:18] = own[1:] / (table[3] + 0.15)
    table[18:20] = near[1:] / (table[7] + 0.15)
    for index, extreme in enumerate((np.minimum, np.maximum), 20):
        table[index] = _nearby(extreme, grey)[::step, ::step].ravel() / np.float32(64) - 2
    lights = np.sort(own[0, ::7])
    dark, bright = lights[len(lights) // 20], lights[-1 - len(lights) // 20]
    table[22:25], table[25] = own[:, own[0] >= bright].mean(axis=1, keepdims=True), dark
    return table.T

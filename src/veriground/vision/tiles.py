"""Overlapping tiles of a picture, each encoded as a Scene of its own and kept within the whole."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array, as_boxes, sizes
from veriground.vision.scene import Scene

LARGE_PHOTO = 1_000_000
"""From so many pixels on, a picture holds far more than the networks see at one look."""
_VERY_LARGE_SIDE = 1800
"""From this short side on, in pixels, three rows of tiles take the place of two."""
_PANORAMA = 2.2
_SHARES = {1: 1.0, 2: 0.6, 3: 0.4}
"""A tile's share of the picture's short side, by the number of rows."""
_WIDEST_TILE, _LEAST_OVERLAP = 1.5, 0.24
_MOST_COLUMNS = 8
_EDGE = 0.015
"""A box that comes this near a tile's edge, as a share of the tile, may go on beyond it."""


class Tile(NamedTuple):
    window: Array
    """(4,) xyxy in pixels of the whole picture."""
    scene: Scene
    """Its boxes are in the same pixels, counted from the window's corner."""

    @property
    def corner(self) -> Array:
        """(4,) what turns one of its boxes into a box of the whole picture."""
        return np.tile(self.window[:2], 2)

    def holds(self, boxes: Array, whole: Scene) -> Array:
        """(N,) whether it shows all of each of the whole picture's boxes."""
        inner = np.append(self.window[:2] > 0, self.window[2:] < (whole.width, whole.height))
        margins = (boxes - self.window) * [1, 1, -1, -1] / np.tile(sizes(self.window[None]), 2)
        return np.asarray((margins[:, inner] > _EDGE).all(axis=1))


def _grid(long: int, short: int, rows: int) -> list[tuple[float, ...]]:
    """Windows on a picture that lies on its long side."""
    height = short * _SHARES[rows]
    width = height * min(long / short, _WIDEST_TILE if rows > 1 else 4 / 3)
    columns = math.ceil((long - width) / (width * (1 - _LEAST_OVERLAP))) + 1
    if columns > _MOST_COLUMNS:
        columns, width = _MOST_COLUMNS, long / (1 + (_MOST_COLUMNS - 1) * (1 - _LEAST_OVERLAP))
    corners = product(np.linspace(0, short - height, rows), np.linspace(0, long - width, columns))
    return [(x, y, x + width, y + height) for y, x in corners]


def windows(width: int, height: int, thorough: bool) -> Array:
    """(T, 4) xyxy in pixels. Unless `thorough`, only a large photo or a panorama has any."""
    long, short = max(width, height), min(width, height)
    found = _grid(long, short, 1) if long / short >= _PANORAMA else []
    if thorough or min(long, short * _PANORAMA) * short >= LARGE_PHOTO:
        found += _grid(long, short, 3 if short >= _VERY_LARGE_SIDE and not found else 2)
    boxes = as_boxes(found).round()[:, [0, 1, 2, 3] if width >= height else [1, 0, 3, 2]]
    return boxes[(sizes(boxes) >= 1).all(axis=1)]


def with_tiles(scene: Scene, tiles: Sequence[Tile]) -> Scene:
    """The Scene with each tile's maps, as `tile0/patches` and so on."""
    maps = {"tile_windows": as_boxes([tile.window for tile in tiles])}
    for number, tile in enumerate(tiles):
        maps |= {f"tile{number}/{name}": values for name, values in tile.scene.maps.items()}
    return replace(scene, maps={**scene.maps, **maps})


@lru_cache(maxsize=4)
def tiles_of(scene: Scene) -> tuple[Tile, ...]:
    """Empty for most Scenes."""
    tiles = []
    for number, window in enumerate(scene.maps.get("tile_windows", ())):
        start, (width, height) = f"tile{number}/", sizes(window[None])[0].astype(int).tolist()
        maps = {k.removeprefix(start): v for k, v in scene.maps.items() if k.startswith(start)}
        facts = scene.image, width, height, scene.monochrome, scene.fingerprint
        tiles.append(Tile(window, Scene(*facts, maps)))
    return tuple(tiles)

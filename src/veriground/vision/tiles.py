"""Overlapping tiles of a picture, each encoded as a Scene of its own and kept within the whole."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial, wraps
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np

from veriground.core.boxes import Array, as_boxes, sizes, to_pixels
from veriground.vision.scene import Scene

T = TypeVar("T")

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
_CLOSE_UP_SIDE, _LEAST_SURROUNDINGS = 2.0, 1.25
"""A close-up's side is so many times the box's mean side, and at least so many times its own."""
_LEAST_CLOSE_UP, _LARGEST_CLOSE_UP = 112, 0.6
"""In pixels, and as a share of the picture's area."""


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
    if thorough or (long * short >= LARGE_PHOTO and not found):
        found += _grid(long, short, 3 if short >= _VERY_LARGE_SIDE and not found else 2)
    boxes = as_boxes(found).round()[:, [0, 1, 2, 3] if width >= height else [1, 0, 3, 2]]
    return boxes[(sizes(boxes) >= 1).all(axis=1)]


def close_up_window(box: Array, width: int, height: int) -> Array | None:
    """(4,) a box with some of its surroundings. None if that would be most of the picture."""
    size, whole = box[2:] - box[:2], np.array([width, height])
    side = max(_CLOSE_UP_SIDE * np.sqrt(size.prod()), _LEAST_CLOSE_UP)
    size = np.minimum(np.maximum(size * _LEAST_SURROUNDINGS, side), whole)
    corner = ((box[:2] + box[2:] - size) / 2).clip(0, whole - size)
    window = as_boxes([*corner, *corner + size])[0].round()
    return window if size.prod() < _LARGEST_CLOSE_UP * whole.prod() else None


def is_tiled(scene: Scene) -> bool:
    return "tile_windows" in scene.maps


def _maps_of(tile: Tile, name: str) -> dict[str, Array]:
    return {f"{name}/{key}": values for key, values in tile.scene.maps.items()}


def _stored(scene: Scene, window: Array, name: str) -> Tile:
    """The tile whose maps are under this name; under none, the first look."""
    keys = ((key, *key.rpartition("/")) for key in scene.maps if key != "tile_windows")
    maps = {last: scene.maps[key] for key, first, _, last in keys if first == name}
    box = to_pixels(window, scene.width, scene.height)
    facts = scene.image, box[2] - box[0], box[3] - box[1], scene.monochrome, scene.fingerprint
    picture = partial(scene.crop, box) if name and scene.picture else scene.picture
    return Tile(window, _TileScene(*facts, maps, scene.preview, picture))


def with_tiles(scene: Scene, tiles: Sequence[Tile]) -> Scene:
    """The Scene with these tiles after any that it has, as maps such as `tile0/patches`."""
    earlier = scene.maps.get("tile_windows", ())
    maps = {"tile_windows": as_boxes([*earlier, *(tile.window for tile in tiles)])}
    for number, tile in enumerate(tiles, len(earlier)):
        maps |= _maps_of(tile, f"tile{number}")
    return replace(scene, maps={**scene.maps, **maps})


@lru_cache(maxsize=4)
def tiles_of(scene: Scene) -> tuple[Tile, ...]:
    """The first look, as a tile that covers the picture, and then the others. Most Scenes have had
    one look only, and give none."""
    if not is_tiled(scene):
        return ()
    first = _stored(scene, as_boxes([0, 0, scene.width, scene.height])[0], "")
    shown = enumerate(scene.maps["tile_windows"])
    return first, *(_stored(scene, window, f"tile{number}") for number, window in shown)


def first_look(scene: Scene) -> Scene:
    """The Scene without its tiles."""
    return tiles_of(scene)[0].scene if is_tiled(scene) else scene


def with_close_up(scene: Scene, tile: Tile) -> Scene:
    """The first look, with one tile round a box that is to be verified. It is never stored."""
    maps = {**first_look(scene).maps, **_maps_of(tile, "close_up"), "close_up_window": tile.window}
    return replace(scene, maps=maps)


@lru_cache(maxsize=4)
def close_up_of(scene: Scene) -> Tile | None:
    window = scene.maps.get("close_up_window")
    return None if window is None else _stored(scene, window, "close_up")


@dataclass(frozen=True, eq=False)
class _TileScene(Scene):
    derived: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False)
    """What `per_scene` keeps."""


def per_scene(work: Callable[[Scene], T]) -> Callable[[Scene], T]:
    """Caches the results for the last few Scenes, and for all of their tiles."""
    recent = lru_cache(maxsize=4)(work)

    @wraps(work)
    def cached(scene: Scene) -> T:
        if not isinstance(scene, _TileScene):
            return recent(scene)
        if work not in scene.derived:
            scene.derived[work] = work(scene)
        result: T = scene.derived[work]
        return result

    return cached

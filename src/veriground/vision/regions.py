"""OWL-ViT's view of a frame: for each patch, a box and an embedding to compare with words."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from veriground.core.boxes import (
    Array,
    areas,
    centres,
    cxcywh_to_xyxy,
    inside,
    iou,
    sizes,
    suppress,
)
from veriground.core.maths import logit, sigmoid, unit
from veriground.runtime.networks import Network
from veriground.vision.inputs import CLIP, grid_for, patch_inputs

CELLS = 432
_NATIVE = 24
_TILE = (4, 7)
"""Columns and rows of patches given to each closer look."""
_MOST_TILES = 4
_LEAST_ZOOM = 1.3


@dataclass(frozen=True)
class Tokens:
    """One row a patch. A word's logit is `(embedding . word + shift) * scale`."""

    boxes: Array
    embeddings: Array
    shift: Array
    scale: Array

    def take(self, rows: Array | list[int]) -> "Tokens":
        return Tokens(*(values[rows] for values in vars(self).values()))

    def join(self, other: "Tokens") -> "Tokens":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Tokens(*(np.concatenate(pair) for pair in pairs))


def run(network: Network, canvas: Image.Image, stretched: bool) -> tuple[Tokens, Array]:
    """Tokens, with boxes as fractions of the canvas, and its (rows, columns, 768) patch features.

    The canvas either stands for the network's whole 24x24 field (`stretched`) or lies in its top
    left corner, like one tile of the mosaics that OWL-ViT was trained on.
    """
    columns, rows = canvas.width // 32, canvas.height // 32
    out = network(**patch_inputs(canvas, 32, _NATIVE, CLIP, stretched))
    field = np.tile([columns, rows] if stretched else [_NATIVE] * 2, 2)
    y, x = np.mgrid[1 : rows + 1, 1 : columns + 1].reshape(2, -1)
    prior = np.stack([x, y, np.ones_like(x), np.ones_like(y)], axis=1) / field
    boxes = cxcywh_to_xyxy(sigmoid(out["box"][0] + logit((prior + 1e-4) / (1 + 2e-4))))
    boxes = (boxes * field / np.tile([columns, rows], 2)).clip(0, 1).astype(np.float32)
    scale = out["scale"][0, :, 0]
    scale = np.where(scale > 0, scale + 1, np.exp(np.minimum(scale, 0)))
    tokens = Tokens(boxes, unit(out["embedding"][0]), out["shift"][0, :, 0], scale)
    return tokens, out["patch"][0].reshape(rows, columns, -1)


def look(network: Network, image: Image.Image, cells: int = CELLS) -> tuple[Tokens, Array]:
    """`run` on the whole picture. A small one is shown as a tile, which OWL-ViT sees better."""
    columns, rows = grid_for(image, cells)
    canvas = image.resize((columns * 32, rows * 32), Image.Resampling.BICUBIC)
    return run(network, canvas, stretched=cells > _NATIVE**2 / 3)


def _windows(image: Image.Image, people: Array, confidence: Array) -> Array:
    """Tile-shaped windows, in pixels, around the largest of the people too small to judge."""
    limit = np.array(image.size, np.float32)
    people = people * np.tile(limit, 2)
    cell = (sizes(people) * 1.1 / _TILE).max(axis=1)
    zoom = (limit.prod() / CELLS) ** 0.5 / np.maximum(cell, 1e-3)
    small = (confidence > 0.7) & (zoom > _LEAST_ZOOM) & (zoom < 7)
    people, size = people[small], np.minimum(cell[small, None] * _TILE, limit)
    corner = np.clip(centres(people) - size / 2, 0, limit - size)
    chosen = suppress(iou(people, people) > 0.6, areas(people), _MOST_TILES)
    return np.hstack([corner, np.minimum(corner + size, limit)])[chosen]


def look_closer(
    network: Network, image: Image.Image, people: Array, confidence: Array
) -> Tokens | None:
    """Tokens from enlarged crops of small people, side by side on one canvas."""
    windows = _windows(image, people, confidence)
    if not len(windows):
        return None
    count, (width, height) = len(windows), (_TILE[0] * 32, _TILE[1] * 32)
    canvas = Image.new("RGB", (count * width, height))
    for index, window in enumerate(windows.tolist()):
        tile = image.resize((width, height), Image.Resampling.BICUBIC, box=tuple(window))
        canvas.paste(tile, (index * width, 0))
    tokens, _ = run(network, canvas, stretched=False)
    own = np.tile(np.repeat(np.arange(count), _TILE[0]), _TILE[1])
    local = tokens.boxes * [count, 1, count, 1] - own[:, None] * [1, 0, 1, 0]
    whole = inside(local, np.array([[0, 0, 1, 1]]))[:, 0] > 0.85
    boxes = local.clip(0, 1) * np.tile(sizes(windows), 2)[own] + np.tile(windows[own, :2], 2)
    boxes = (boxes / np.tile(image.size, 2)).astype(np.float32)
    return Tokens(boxes, tokens.embeddings, tokens.shift, tokens.scale).take(whole)

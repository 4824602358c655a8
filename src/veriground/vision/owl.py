"""OWL-ViT's view of a frame: for each patch, a box and an embedding to compare with words."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from veriground.core.boxes import (
    Array,
    areas,
    centres,
    cxcywh_to_xyxy,
    inside,
    iou,
    nms,
    sizes,
)
from veriground.core.maths import logit, sigmoid, unit
from veriground.runtime.networks import Network
from veriground.vision.inputs import CLIP, grid_for, patch_inputs

CELLS, FAST_CELLS = 252, 80
NATIVE = 24
TILE = (4, 7)
"""Columns and rows of patches given to each closer look."""
_MOST_TILES = 4
_OVERSHOOT, _AT_EDGE = 0.45, 0.003
"""The share of a patch's excess size by which boxes overshoot, measured on COCO val; and how near
the picture's edge a box is taken to end there."""
_SMALL = (0.007, 0.037)
"""A person gets a closer look if a patch of their tile would be this wide, as a share of the
picture's mean side."""


@dataclass(frozen=True)
class Tokens:
    """One row a patch. A word's logit is `(embedding . word + shift) * scale`."""

    boxes: Array
    embeddings: Array
    shift: Array
    scale: Array
    cells: Array
    """Each one's patch of its canvas, counted row by row."""

    def take(self, rows: Array | list[int]) -> "Tokens":
        return Tokens(*(values[rows] for values in vars(self).values()))

    def join(self, other: "Tokens") -> "Tokens":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Tokens(*(np.concatenate(pair) for pair in pairs))


def box_priors(columns: int, rows: int, stretched: bool) -> tuple[Array, Array]:
    """What is added to each patch's box logits, and the factors that make the boxes fractions of
    the canvas."""
    field = np.tile([columns, rows] if stretched else [NATIVE] * 2, 2)
    y, x = np.mgrid[1 : rows + 1, 1 : columns + 1].reshape(2, -1)
    prior = np.stack([x, y, np.ones_like(x), np.ones_like(y)], axis=1) / field
    return logit((prior + 1e-4) / (1 + 2e-4)), field / np.tile([columns, rows], 2)


def owl_inputs(canvas: Image.Image, stretched: bool) -> dict[str, Array]:
    inputs = patch_inputs(canvas, 32, NATIVE, CLIP, stretched)
    cells = np.arange(inputs["first"].size, dtype=np.float32) - 1
    return inputs | {"cells": cells[None, :, None]}


def run(network: Network, canvas: Image.Image, stretched: bool) -> tuple[Tokens, Array]:
    """Tokens, with boxes as fractions of the canvas, and its (rows, columns, 768) patch features.

    The canvas either stands for the network's whole 24x24 field (`stretched`) or lies in its top
    left corner, like one tile of the mosaics that OWL-ViT was trained on.
    """
    columns, rows = canvas.width // 32, canvas.height // 32
    out = network(**owl_inputs(canvas, stretched))
    cells, (prior, stretch) = out["cell"][0, :, 0].astype(int), box_priors(columns, rows, stretched)
    boxes = cxcywh_to_xyxy(sigmoid(out["box"][0] + prior[cells]))
    boxes = (boxes * stretch).clip(0, 1).astype(np.float32)
    scale = out["scale"][0, :, 0]
    scale = np.where(scale > 0, scale + 1, np.exp(np.minimum(scale, 0)))
    tokens = Tokens(boxes, unit(out["embedding"][0]), out["shift"][0, :, 0], scale, cells)
    return tokens, out["patch"][0].reshape(rows, columns, -1)


def look(network: Network, image: Image.Image, cells: int = CELLS) -> tuple[Tokens, Array]:
    """`run` on the whole picture. A small one is shown as a tile, which OWL-ViT sees better."""
    columns, rows = grid_for(image, cells)
    canvas = image.resize((columns * 32, rows * 32), Image.Resampling.BICUBIC)
    stretched = cells > NATIVE**2 / 3
    tokens, patches = run(network, canvas, stretched)
    return _trimmed(tokens, columns, rows) if stretched else tokens, patches


def _trimmed(tokens: Tokens, columns: int, rows: int) -> Tokens:
    """A box's prior lies on the bottom right corner of its patch. On a coarser grid than the
    native one that corner is further out, and the box's right and bottom edges follow it."""
    excess = _OVERSHOOT * (1 / np.array([columns, rows], np.float32) - 1 / NATIVE)
    near, far = tokens.boxes[:, :2], tokens.boxes[:, 2:]
    far = np.where(far < 1 - _AT_EDGE, np.maximum(far - excess, (near + far) / 2), far)
    return replace(tokens, boxes=np.hstack([near, far]))


def _windows(image: Image.Image, people: Array, confidence: Array) -> Array:
    """Tile-shaped windows, in pixels, around the largest of the people too small to judge."""
    limit = np.array(image.size, np.float32)
    people = people * np.tile(limit, 2)
    cell = (sizes(people) * 1.1 / TILE).max(axis=1)
    least, most = np.multiply(_SMALL, limit.prod() ** 0.5)
    small = (confidence > 0.7) & (least < cell) & (cell < most)
    people, size = people[small], np.minimum(cell[small, None] * TILE, limit)
    corner = np.clip(centres(people) - size / 2, 0, limit - size)
    chosen = nms(iou(people, people) > 0.6, areas(people), _MOST_TILES)
    return np.hstack([corner, np.minimum(corner + size, limit)])[chosen]


def look_closer(
    network: Network, image: Image.Image, people: Array, confidence: Array
) -> Tokens | None:
    """Tokens from enlarged crops of small people, side by side on one canvas."""
    windows = _windows(image, people, confidence)
    if not len(windows):
        return None
    count, (width, height) = len(windows), (TILE[0] * 32, TILE[1] * 32)
    canvas = Image.new("RGB", (count * width, height))
    for index, window in enumerate(windows.tolist()):
        tile = image.resize((width, height), Image.Resampling.BICUBIC, box=tuple(window))
        canvas.paste(tile, (index * width, 0))
    tokens, _ = run(network, canvas, stretched=False)
    own = tokens.cells // TILE[0] % count
    local = tokens.boxes * [count, 1, count, 1] - own[:, None] * [1, 0, 1, 0]
    whole = inside(local, np.array([[0, 0, 1, 1]]))[:, 0] > 0.85
    boxes = local.clip(0, 1) * np.tile(sizes(windows), 2)[own] + np.tile(windows[own, :2], 2)
    boxes = (boxes / np.tile(image.size, 2)).astype(np.float32)
    return replace(tokens, boxes=boxes).take(whole)

"""Is this red? A namer labels every pixel; a learnt mask picks the pixels that are the thing's."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from PIL import Image

from veriground.core.boxes import Array, sizes
from veriground.core.maths import softmax
from veriground.language.claims import Claim
from veriground.language.words import COLOURS, FOOD_SHADES, SHADES
from veriground.scorers.base import Stored, Weights, dense, perceptron, relu
from veriground.scorers.pixels import pixel_features
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import Regions, unpack
from veriground.vision.scene import Scene

SIDE = 6
"""A box is read as this many cells across and down."""
CUES = 7
_AT_ONCE = 640
"""So many pixels' activations stay in the processor's cache."""
_PLENTY = 10_000
"""In a thumbnail of more pixels, one in four tells as well what colours a box holds."""
_LIGHTNESS = {"black": 0, "purple": 0.3, "blue": 0.35, "brown": 0.35, "red": 0.4, "green": 0.45}
_LIGHTNESS |= {"gray": 0.5, "orange": 0.6, "pink": 0.7, "yellow": 0.85, "white": 1}


def columns_of(word: str) -> list[int]:
    """The basic colours that a colour word may be seen as."""
    return [COLOURS.index(name) for name in SHADES.get(word) or FOOD_SHADES[word]]


def name_pixels(weights: Weights, thumbnail: Image.Image, step: int = 1) -> Array:
    """(rows, columns, 11) probabilities, for every `step`th row and column."""
    features = pixel_features(thumbnail, step)
    names = np.empty((len(features), len(COLOURS)), np.float32)
    for start in range(0, len(features), _AT_ONCE):
        logits = perceptron(weights, "namer", features[start : start + _AT_ONCE])
        names[start : start + _AT_ONCE] = softmax(np.ascontiguousarray(logits.T), axis=0).T
    return names.reshape(-(-thumbnail.height // step), -1, len(COLOURS))


def running_sums(weights: Weights, thumbnail: Image.Image) -> Array:
    """How much of each colour lies above and to the left of each point."""
    names = name_pixels(weights, thumbnail, 1 + (thumbnail.width * thumbnail.height > _PLENTY))
    sums = np.zeros(np.add(names.shape, (1, 1, 0)), np.float32)
    sums[1:, 1:] = names
    for lines in (sums, sums.swapaxes(0, 1)):  # Several times as fast as cumsum.
        for before, line in pairwise(lines):
            line += before
    return sums


def box_inputs(regions: Regions, sums: Array) -> dict[str, Array]:
    """Colour names and patch features of each box's cells, and its embeddings."""
    seen, boxes = regions.seen, regions.boxes
    steps = np.linspace(0, 1, SIDE + 1)
    edges = boxes[:, None, :2] + sizes(boxes)[:, None] * steps[:, None]

    def spans(axis: int, count: int) -> tuple[Array, Array]:
        cuts = np.round(edges[..., axis] * count).astype(int)
        low = cuts[:, :-1].clip(0, count - 1)
        return low, np.maximum(cuts[:, 1:], low + 1)

    (x1, x2), (y1, y2) = spans(0, sums.shape[1] - 1), spans(1, sums.shape[0] - 1)
    x1, x2, y1, y2 = x1[:, None], x2[:, None], y1[..., None], y2[..., None]
    flat, width = sums.reshape(-1, sums.shape[2]), sums.shape[1]
    a, b, c, d = (flat.take(y * width + x, axis=0) for x in (x2, x1) for y in (y2, y1))
    cells = relu(a - b - c + d)
    cells = cells / ((x2 - x1) * (y2 - y1))[..., None].astype(np.float32)
    middles = ((edges[:, 1:] + edges[:, :-1]) / 2 * seen.grid[::-1]).astype(int)
    columns, rows = (middles[..., axis].clip(0, seen.grid[1 - axis] - 1) for axis in (0, 1))
    under = rows[..., None] * seen.grid[1] + columns[:, None]
    return {
        "cells": cells.reshape(len(boxes), SIDE**2, -1),
        "patches": seen.patches.take(under.reshape(len(boxes), -1), axis=0),
        "embedding": regions.embedding * 8,
        "picture": np.tile(sums[-1, -1] / sums[-1, -1].sum(), (len(boxes), 1)),
        "geometry": regions.geometry[:, :4],
    }


def forward(weights: Weights, x: Weights, xp: Any = np) -> Any:
    """(N, 11) logits. Colours are not exclusive: a shirt may be red and white."""
    cells, embedding = x["cells"], x["embedding"]
    sought = dense(weights, "mask.patch", embedding)[..., None]
    fit = (x["patches"] @ sought)[..., 0] / 4 + dense(weights, "mask.place", embedding)
    shares = [cells.mean(1), x["picture"]]
    for sharpness in (1, 3):
        mask = xp.exp(sharpness * xp.tanh(fit / 3) * 3)
        shares.append((mask[:, None] @ cells)[:, 0] / mask.sum(1)[:, None])
    told = embedding @ weights["vectors"].T
    cues = [xp.log(share + 0.02) / 2 + 1 for share in shares]
    cues += [
        shares[2] * 4,
        xp.sqrt((cells**2).mean(1) + 1e-4) * 4,
        (told - told.mean(1)[:, None]) * 3,
    ]
    context = [*cues, dense(weights, "object", embedding), x["geometry"]]
    each = perceptron(weights, "each", xp.stack(cues, axis=-1))[..., 0]
    return each + perceptron(weights, "all", xp.concatenate(context, axis=-1))


class Colour(Stored):
    name = "colour"

    def score(self, regions: Regions, word: str) -> Array:
        return self._logits(regions)[:, columns_of(word)].max(axis=1)

    def heat(self, scene: Scene, word: str) -> Array:
        names = unpack(scene).memo(self, lambda: name_pixels(self.weights, scene.thumbnail()))
        return names[..., columns_of(word)].sum(axis=2).clip(0, 1)

    def vector(self, word: str) -> Array:
        return np.asarray(self.weights["vectors"][columns_of(word)].mean(axis=0))

    def seen(self, regions: Regions) -> Array:
        """(N,) the likeliest of `COLOURS` for each box, among those with nearly the best logit."""
        logits = self._logits(regions)
        near = logits > logits.max(axis=1, keepdims=True) - 1
        return np.asarray(np.where(near, self.log_odds(regions), -np.inf).argmax(axis=1))

    def log_odds(self, regions: Regions) -> Array:
        """(N, 11) for each of `COLOURS`, counting how often it is said."""
        return np.asarray(self._logits(regions) + self.weights["prior"])

    def chances(self, regions: Regions) -> Array:
        """(N, 11) that each of `COLOURS` is the main one of each box."""
        return softmax(self._logits(regions))

    def lightness(self, regions: Regions) -> Array:
        """(N,) from 0 to 1: half by the colour's name, and half by the middle of the box."""
        grey = np.asarray(regions.seen.scene.thumbnail().convert("L"))
        middles = regions.boxes + np.tile(sizes(regions.boxes), 2) * [0.25, 0.25, -0.25, -0.25]
        cells = (middles * np.tile(np.subtract(grey.shape[::-1], 1), 2)).astype(int)
        shown = [np.median(grey[y1 : y2 + 1, x1 : x2 + 1]) / 255 for x1, y1, x2, y2 in cells]
        named = self.chances(regions) @ [_LIGHTNESS[name] for name in COLOURS]
        return np.asarray((named + shown) / 2)

    def share(self, regions: Regions, words: Iterable[str]) -> Array:
        """(N,) how much of each box has any of these colours."""
        columns = sorted({column for word in words for column in columns_of(word)})
        return np.asarray(self._inputs(regions)["cells"].mean(axis=1)[:, columns].sum(axis=1))

    def _inputs(self, regions: Regions) -> dict[str, Array]:
        seen = regions.seen
        sums = seen.memo((self, "sums"), lambda: running_sums(self.weights, seen.scene.thumbnail()))
        return box_inputs(regions, sums)

    def _logits(self, regions: Regions) -> Array:
        return np.asarray(regions.memo(self, lambda: forward(self.weights, self._inputs(regions))))


class ColourScorer(Scorer):
    name, kinds = "colour", ("colour",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return not (scene and scene.monochrome)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        colour = self.resources.part(Colour)
        return Scores(candidates.each(lambda regions: colour.score(regions, claim.word)), "colour")

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str:
        return COLOURS[int(candidates.each(self.resources.part(Colour).seen)[box])]

    def heat(self, claim: Claim, scene: Scene) -> Array:
        return self.resources.part(Colour).heat(scene, claim.word)

    def vocabulary(self) -> Mapping[str, Iterable[str]]:
        return {"colours": SHADES}

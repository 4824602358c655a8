"""Is this one a woman, sitting, striped? Equation 4 of the modular paper.

An attribute holds where the picture's point phi(x) lies near the word's point psi(d), d being
its entry in a dictionary of word vectors.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import sigmoid
from veriground.modules.base import Stored, Weights, dense
from veriground.modules.regions import Regions, Unpacked, unpack
from veriground.vision.scene import Scene

GAIN = 6.0
"""Turns equation 4 into a logit, with a learnt offset for each word."""


def box_inputs(regions: Regions) -> Array:
    """(N, 3 * 512 + 2 * patch width + 3) the object, its parts, its head, and its shape."""
    pooled = [
        weights @ regions.seen.embeddings * 8
        for weights in (regions.own, regions.parts, regions.upper)
    ]
    return np.hstack(
        [*pooled, regions.patches, regions.pool(regions.tops), regions.geometry[:, :3]]
    )


def pixel_inputs(seen: Unpacked) -> Array:
    """The same columns for each patch, which stands for whatever covers it."""
    paint = seen.painter @ seen.embeddings * 8
    shape = np.zeros((len(paint), 3), np.float32)
    return np.hstack([paint, paint, paint, seen.patches, seen.patches, shape])


def phi(weights: Weights, x: Any, drop: Any = lambda hidden: hidden) -> Any:
    x = x - weights["centre"]
    hidden = drop(dense(weights, "phi.hidden", x).clip(0))
    return (dense(weights, "phi.direct", x) + dense(weights, "phi.out", hidden)) / 8


def psi(weights: Weights) -> Any:
    dictionary = weights["dictionary"]
    return dense(weights, "psi", (dictionary - weights["dictionary.centre"]) * 8) / 8


def log_equation_4(points: Any, atoms: Any, xp: Any = np) -> Any:
    """(N, words) the log of 2 / (1 + exp(|psi(D) - phi(x)|^2))."""
    distance = (points**2).sum(-1)[..., None] - 2 * points @ atoms.T + (atoms**2).sum(-1)
    return math.log(2) - distance - xp.log1p(xp.exp(-distance))


def forward(weights: Weights, points: Any, xp: Any = np) -> Any:
    return GAIN * log_equation_4(points, psi(weights), xp) + weights["offset"]


class Attribute(Stored):
    name = "attribute"

    def __init__(self, weights: Mapping[str, Array], settings: Mapping[str, Any]) -> None:
        super().__init__(weights, settings)
        self.kinds: dict[str, list[str]] = settings["attributes"]
        """Each word, to the kinds of thing that it was learnt on."""
        self._column = {word: index for index, word in enumerate(self.kinds)}

    def knows(self, word: str, kind: str) -> bool:
        return kind in self.kinds.get(word, ())

    def score(self, regions: Regions, word: str) -> Array:
        return regions.memo(self, lambda: self._logits(box_inputs(regions)))[:, self._column[word]]

    def heat(self, scene: Scene, word: str) -> Array:
        seen = unpack(scene)
        logits = seen.memo(self, lambda: self._logits(pixel_inputs(seen)))
        return sigmoid(logits[:, self._column[word]]).reshape(seen.grid)

    def _logits(self, inputs: Array) -> Array:
        logits: Array = forward(self.weights, phi(self.weights, inputs))
        return logits

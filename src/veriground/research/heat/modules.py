"""Modules that are learnt from tags and judge by heat maps alone, on a plain backbone's Scenes."""

from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import sigmoid, softmax, unit
from veriground.research.heat import bilinear
from veriground.research.heat.backbones import Backbone, unpacked
from veriground.scorers.attribute import AttributeTable
from veriground.scorers.base import Stored, Weights, dense, perceptron
from veriground.scorers.colour import columns_of, name_pixels
from veriground.scorers.entity import Noun, NounTable
from veriground.vision.regions import Memo
from veriground.vision.scene import Scene


class Grid(Memo):
    """A Scene's features as floats."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.shape: tuple[int, int] = scene.maps["features"].shape[:2]
        self.features = unpacked(scene, "features")

    @cached_property
    def likeness(self) -> Array:
        """(cells, cells) weights that spread a value over the cells that look alike."""
        features = unit(self.features - self.features.mean(axis=0))
        return softmax(features @ features.T / 0.15)


grid_of = lru_cache(maxsize=2)(Grid)


class _OnBackbone(Stored):
    @staticmethod
    def encoder() -> str:
        return "backbone.json"


class StoredBackbone(_OnBackbone):
    name = "backbone"

    @classmethod
    def of(cls, backbone: Backbone, detector: bool) -> "StoredBackbone":
        return cls(backbone.tuned, {"backbone": backbone.settings, "detector": detector})

    def __init__(self, weights: Mapping[str, Array], settings: Mapping[str, Any]) -> None:
        super().__init__(weights, settings)
        self.backbone = Backbone(**settings["backbone"] | {"tuned": self.weights})


def prepare(weights: Weights, settings: Mapping[str, Any], features: Any, xp: Any = np) -> Any:
    """The half of the attention branch that does not depend on the word."""
    features = features - weights["centre"]
    if settings["pooling"] == "dot":
        return perceptron(weights, "attention.cell", features)
    hashes = np.array(settings["hashes"]["features"])
    return bilinear.count_sketch(features, hashes, settings["sketch"], xp)


def attend(
    weights: Weights, settings: Mapping[str, Any], cells: Any, word: Any, xp: Any = np
) -> Any:
    """(..., P) logits, for prepared cells (..., P, D) and a word's vector (..., W).

    A dense layer on every cell is the paper's 1x1 convolution.
    """
    word = word[..., None, :]
    if settings["pooling"] == "dot":
        return (cells * perceptron(weights, "attention.word", word * 8)).sum(-1)
    if settings["pooling"] == "gating":
        joined = cells * xp.tanh(dense(weights, "attention.gate", word * 8))
    else:
        hashes = np.array(settings["hashes"]["word"])
        sketch = bilinear.count_sketch(word, hashes, settings["sketch"], xp)
        joined = bilinear.pool(cells, sketch, xp)
    return perceptron(weights, "attention.net", joined)[..., 0]


class HeatEntity(_OnBackbone, NounTable):
    def logits(self, scene: Scene, word: str | Noun) -> Array:
        """(rows, columns)"""
        grid, vector = grid_of(scene), self._noun(word).vector
        cells = grid.memo(self, lambda: prepare(self.weights, self.settings, grid.features))
        attention = partial(attend, self.weights, self.settings, cells, vector)
        return np.asarray(grid.memo((self, vector.tobytes()), attention)).reshape(grid.shape)

    @property
    def by_contrast(self) -> bool:
        """Such logits have no scale of their own, and mark only a thing's most telling parts."""
        return bool(self.settings["pooling"] == "dot")

    def evidence(self, scene: Scene, word: str) -> Array:
        """Logits for each cell. Attention says where a thing would be; its classifier, whether."""
        if self.by_contrast:
            return self.logits(scene, word)
        grid, classes = grid_of(scene), self.weights["classes"]
        own = classes[:, list(self.nouns).index(word)] - classes.mean(axis=1)
        return np.asarray(grid.features @ own).reshape(grid.shape)

    def heat(self, scene: Scene, *words: str | Noun) -> Array:
        """For what all of the words name."""
        logits = np.mean([self.logits(scene, word) for word in words], axis=0)
        if not self.by_contrast:
            return sigmoid(logits)
        logits = (grid_of(scene).likeness @ logits.ravel()).reshape(logits.shape)
        return np.asarray((logits - logits.min()) / (np.ptp(logits) + 1e-6))


class HeatAttribute(_OnBackbone, AttributeTable):
    def extended(self, word: str, kinds: list[str], vector: Array) -> "HeatAttribute":
        """A copy with one more entry in its dictionary, and no training."""
        weights = self.weights | {
            "dictionary": np.vstack([self.weights["dictionary"], vector]),
            "offset": np.append(self.weights["offset"], self.weights["offset"].mean()),
        }
        return HeatAttribute(weights, {**self.settings, "attributes": self.kinds | {word: kinds}})

    def heat(self, scene: Scene, word: str) -> Array:
        grid = grid_of(scene)
        logits = grid.memo(self, lambda: self._logits(grid.features))
        return sigmoid(logits[:, self._column[word]]).reshape(grid.shape)


class HeatColour(_OnBackbone):
    """Names a ResNet's low-level features. DINOv2 has none, so there it names pixels."""

    name = "colour"

    def heat(self, scene: Scene, word: str) -> Array:
        names = grid_of(scene).memo(self, lambda: self._names(scene))
        return names[..., columns_of(word)].sum(axis=2).clip(0, 1)

    def _names(self, scene: Scene) -> Array:
        if "low" not in scene.maps:
            return name_pixels(self.weights, scene.thumbnail())
        logits = name_low_level(self.weights, unpacked(scene, "low"))
        return softmax(logits).reshape(*grid_of(scene).shape, -1)


def name_low_level(weights: Weights, features: Any) -> Any:
    return perceptron(weights, "namer", (features - weights["centre"]) / weights["spread"])

"""Learns a word's direction among SigLIP 2's embeddings, from a few photos that show it.

Ten photos cannot pin down 768 numbers. The shipped noun vectors make up for that twice: those that
recur in the photos say where to look first, and their spread says which directions carry meaning.
"""

from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import sigmoid, softmax, unit
from veriground.scorers.open.base import TextVectors
from veriground.vision.embeddings import stored_embeddings
from veriground.vision.regions import Regions
from veriground.vision.scene import Scene

_NOUN_SHARPNESS, _BOX_SHARPNESS = 50.0, 40.0
"""They turn projections into logits, for choosing among nouns and among a photo's boxes."""
_OBJECT_WEIGHT, _LEAST_OBJECTNESS = 0.012, -7.0
"""In choosing nouns, what a box's projection gains for each logit of its being an object."""
_NOUNS_WEIGHT = 0.5
"""What the recurring nouns count for, beside the boxes themselves."""
_ROUNDS = 2
_STEPS, _RATE, _MARGIN = 30, 0.5, 0.1
"""For setting a noun apart from counter-examples. The margin is between projections."""


class Bag(NamedTuple):
    """One photo's K stored boxes, of which some one shows the word."""

    embeddings: Array
    """(K, 768) less the mean embedding of any box."""
    objectness: Array
    """(K,) up to 0, the log chance that a box is a whole thing."""
    nouns: Array
    """(V,) for each shipped noun, the projection of the box that suits it best."""

    def pooled(self, direction: Array) -> Array:
        """(768,) the embedding of the things that lie farthest along a direction."""
        weights = softmax(self.embeddings @ direction * _BOX_SHARPNESS + self.objectness)
        return np.asarray(weights @ self.embeddings)


class Space:
    """The embeddings, as the shipped nouns lie in them."""

    def __init__(self, part: TextVectors) -> None:
        self.names, self.centre = part.nouns, part.weights["centre"]
        self.nouns, self._prior = part.directions, part.spread(1)

    def bag(self, scene: Scene) -> Bag:
        embeddings = stored_embeddings(scene) - self.centre
        regions = Regions(scene, scene.maps["siglip_boxes"] * ([scene.width, scene.height] * 2))
        detected = regions.any_detection / 2 - 2  # On the scale of OWL-ViT's objectness.
        objectness = np.maximum(regions.objectness, detected).clip(_LEAST_OBJECTNESS, 0)
        nouns = embeddings @ self.nouns.T + _OBJECT_WEIGHT * objectness[:, None]
        return Bag(embeddings, objectness, nouns.max(axis=0))

    def meaning(self, embeddings: Array) -> Array:
        """Unit directions, with less of what words do not tell apart, such as light and blur."""
        return unit(embeddings @ self._prior)

    def recurring(self, true: list[Bag]) -> Array:
        """(V,) weights, summing to 1, of the shipped nouns that suit some box of every photo."""
        return softmax(np.mean([bag.nouns for bag in true], axis=0) * _NOUN_SHARPNESS)

    def noun(self, true: list[Bag], false: list[Bag]) -> Array:
        """(768,) a unit direction, by multiple-instance learning. A photo's box is chosen by what
        the other photos show, or it would only confirm its own first guess."""
        named = unit(self.recurring(true) @ self.nouns)
        guesses = np.tile(named, (len(true), 1))
        for _ in range(_ROUNDS):
            chosen = np.array([bag.pooled(guess) for bag, guess in zip(true, guesses, strict=True)])
            guesses = unit(self.meaning(chosen.sum(axis=0) - chosen) + named)
        direction = unit(self.meaning(chosen.sum(axis=0)) + _NOUNS_WEIGHT * named)
        return self._set_apart(direction, chosen, false) if false else direction

    def _set_apart(self, direction: Array, high: Array, false: list[Bag]) -> Array:
        """Gradient descent on a ranking loss. Only look-alikes of the true boxes move it."""
        low = np.array([bag.pooled(direction) for bag in false])
        for _ in range(_STEPS):
            gaps = (high @ direction)[:, None] - low @ direction
            blame = sigmoid((_MARGIN - gaps) * _BOX_SHARPNESS) / gaps.size
            slope = blame.sum(axis=1) @ high - blame.sum(axis=0) @ low
            direction = unit(direction + _RATE * slope @ self._prior)
        return direction

    def attribute(self, true: Array, false: Array, host: str) -> Array:
        """(768,) a unit direction, from the (N, 768) embeddings of things with and without it.

        Without counter-examples, it is what the things share apart from being their `host`.
        """
        if len(false):
            return unit(true.mean(axis=0) - false.mean(axis=0))
        direction = self.meaning(true.mean(axis=0) - self.centre)
        own = self.nouns[self.names.index(host)] if host in self.names else 0 * direction
        return unit(direction - (direction @ own) * own)

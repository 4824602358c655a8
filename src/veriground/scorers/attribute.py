"""Is this one a woman, sitting, striped?"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import sigmoid
from veriground.language.claims import Claim
from veriground.scorers import attribute_heads
from veriground.scorers.base import Stored
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import Regions, Unpacked, unpack
from veriground.vision.scene import Scene

_PEOPLE = ("man", "woman", "boy", "girl")
_GAIN = 8
"""Embeddings have length one; this brings their columns to a size that trains well."""


def box_inputs(regions: Regions) -> Array:
    """(N, 512) each object's own embedding. Its parts, head and shape add nothing on val."""
    return regions.embedding * _GAIN


def pixel_inputs(seen: Unpacked) -> Array:
    """The same columns for each patch, which stands for whatever covers it."""
    return seen.painter @ seen.embeddings * _GAIN


class AttributeTable(Stored):
    """The vocabulary and the scorer of an attribute module."""

    name = "attribute"

    def __init__(self, weights: Mapping[str, Array], settings: Mapping[str, Any]) -> None:
        super().__init__(weights, settings)
        self.kinds: dict[str, list[str]] = settings["attributes"] | settings.get("taught", {})
        """Each word, to the kinds of thing that it was learnt on."""
        self._column = {word: index for index, word in enumerate(self.kinds)}

    def knows(self, word: str, kind: str) -> bool:
        return kind in self.kinds.get(word, ())

    def _logits(self, inputs: Array) -> Array:
        return np.asarray(attribute_heads.logits(self.settings["scorer"], self.weights, inputs))


class Attribute(AttributeTable):
    def score(self, regions: Regions, word: str) -> Array:
        return regions.memo(self, lambda: self._logits(box_inputs(regions)))[:, self._column[word]]

    def heat(self, scene: Scene, word: str) -> Array:
        seen = unpack(scene)
        logits = seen.memo(self, lambda: self._logits(pixel_inputs(seen)))
        return sigmoid(logits[:, self._column[word]]).reshape(seen.grid)

    def vector(self, word: str) -> Array:
        """The word among the regions' embeddings; zeros if the scorer has no such vector."""
        dictionary = self.weights.get("dictionary", ())
        row = self._column.get(word, len(dictionary))
        return dictionary[row] if row < len(dictionary) else np.zeros_like(self.weights["centre"])

    def taught(self, word: str, kinds: list[str], vector: Array, offset: float) -> "Attribute":
        """A copy that also knows this word, as a direction among the regions' embeddings."""
        row = np.append(vector / _GAIN, offset)
        rows = np.vstack([*self.weights.get("taught", ()), row])
        taught = self.settings.get("taught", {}) | {word: kinds}
        return Attribute(self.weights | {"taught": rows}, {**self.settings, "taught": taught})

    def _logits(self, inputs: Array) -> Array:
        if (rows := self.weights.get("taught")) is None:
            return super()._logits(inputs)
        added = inputs @ rows[:, :-1].T + rows[:, -1]
        return np.hstack([super()._logits(inputs), added])


class AttributeScorer(Scorer):
    name, kinds = "attribute", ("attribute",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.from_noun or self.resources.part(Attribute).knows(claim.word, claim.thing.kind)

    def _logits(self, word: str, candidates: Candidates) -> Array:
        return candidates.each(lambda regions: self.resources.part(Attribute).score(regions, word))

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        group = "person" if claim.is_age_or_gender else "attribute"
        return Scores(self._logits(claim.word, candidates), group)

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str | None:
        if not claim.is_age_or_gender:
            return None
        return max(_PEOPLE, key=lambda word: self._logits(word, candidates)[box])

    def heat(self, claim: Claim, scene: Scene) -> Array:
        return self.resources.part(Attribute).heat(scene, claim.word)

    def vocabulary(self) -> Mapping[str, Iterable[str]]:
        return {"attributes": self.resources.part(Attribute).kinds}

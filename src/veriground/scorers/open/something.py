"""Is this box "something", as in "what is he holding?" and "a table with nothing on it"?

The detectors take any box for an object, its holder and their shirt included. So a box must be some
thing that has a name, to them and to SigLIP 2, and not a person, a body, clothes or a place.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import table
from veriground.language import lexicon
from veriground.language.claims import Claim
from veriground.scorers.entity import Entity, EntityScorer
from veriground.scorers.open.base import OpenScorer, TextVectors
from veriground.scorers.open.noun import noun_odds
from veriground.scorers.scorer import Context, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.embeddings import mixing
from veriground.vision.regions import Regions
from veriground.vision.scene import Scene

_NAMEABLE = {"thing": 1.0, "animal": 0.3}
"""How far each kind counts as a thing. An animal is more often the one that holds or chases it."""
_AGREEMENT = 0.3
"""What SigLIP 2's log odds of a noun count beside OWL-ViT's logit."""
_WEIGHTS, _OFFSET = np.array([0.75, 0.6, -0.2, -0.6], np.float32), -0.5
"""For `_evidence`. They were set on Flickr30k's captions, by the boxes of what is held or used."""


class _Names(NamedTuple):
    vectors: Array
    """(V, 512) OWL-ViT's, of the nouns for things and animals that both networks have."""
    rows: list[int]
    """Of the same nouns, among the `TextVectors`."""
    kinds: Array
    """(all nouns, 2) which of the `TextVectors` name a thing or an animal, and which a place."""


class SomethingScorer(OpenScorer, EntityScorer):
    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.is_something and super().accepts(claim, scene)

    def why_not(self, claim: Claim, scene: Scene | None) -> None:
        """The entity network judges it instead."""

    @cached_property
    def _names(self) -> _Names:
        nouns, known = self.resources.part(TextVectors).nouns, self.resources.part(Entity).nouns
        kinds = [lexicon.kind(noun) or "thing" for noun in nouns]
        rows = [row for row, noun in enumerate(nouns) if noun in known and kinds[row] in _NAMEABLE]
        return _Names(
            np.array([known[nouns[row]].vector for row in rows]),
            rows,
            np.array([(_NAMEABLE.get(kind, 0), kind == "place") for kind in kinds], np.float32),
        )

    def _evidence(self, regions: Regions) -> Array:
        """(N, 4) how well the best name suits each box and the picture, the log chances that it is
        a thing and a place, and OWL-ViT's logit for any noun at all."""
        seen, names = regions.seen, self._names
        odds, _ = noun_odds(self.resources.part(TextVectors), seen.scene)
        named = np.log(odds[:, names.rows] + 1e-9)
        agreed = _AGREEMENT * (mixing(seen.scene, seen.boxes) @ named + named[0])
        best = (seen.logits(names.vectors.T) + agreed).max(axis=1)
        chances = np.log(odds @ names.kinds / odds.sum(axis=1, keepdims=True) + 1e-5)
        kinds = mixing(seen.scene, regions.boxes) @ chances
        return table([regions.carry(best), *kinds.T, regions.objectness], len(regions))

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        as_object = EntityScorer.score(self, claim, candidates, context).logits
        evidence = candidates.each(lambda boxes: boxes.memo(self, lambda: self._evidence(boxes)))
        return Scores(evidence @ _WEIGHTS + as_object + _OFFSET)

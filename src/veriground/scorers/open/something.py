"""Is this box "something", as in "what is he holding?" and "a table with nothing on it"?

The detectors take any box for an object, its holder and their shirt included. So a box must be some
thing that has a name, to them and to SigLIP 2, and not a person, a body or clothes.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import sigmoid, table
from veriground.language import lexicon
from veriground.language.claims import Claim
from veriground.scorers.entity import Entity, EntityScorer
from veriground.scorers.open.base import OpenScorer, TextVectors
from veriground.scorers.open.noun import CATCH_ALLS, noun_odds
from veriground.scorers.scorer import Context, Resources, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.embeddings import mixing, mixing_weights
from veriground.vision.regions import Regions
from veriground.vision.scene import Scene

_SHARES = {"thing": 1.0, "place": 1.0, "animal": 0.3}
"""How far each kind counts. An animal is more often the one that holds or chases the thing."""
_NO_NAMES = CATCH_ALLS | {
    *"commuter dummy fan fighter figure giant god guest knight model queen shepherd".split(),
    *"supporter trainer twin butt braid limb makeup fashion vintage prey pet flip".split(),
    *"cartwheel nap bend backing boarding facing shopping stopping gap setting size may".split(),
    *"medium image photo photograph pic portrait silhouette art element location shit".split(),
    *("university", "attack dog", "hind leg", "pizza pie", "kitty"),
}
"""The lexicon has these for things, but they are vague, or as often said of people and acts."""
_AGREEMENT, _IN_NAMING = 0.3, 0.6
"""What SigLIP 2's log odds of a noun count beside OWL-ViT's logit: in scoring, and in naming."""
_WEIGHTS = np.array([0.75, 0.6, -0.2, -0.6, -1.5], np.float32)
"""For `_evidence`. They were set on the boxes of what Flickr30k's captions say is held or used."""
_WITHOUT_ANIMALS = 1.0
"""What a thing at an animal's body gains, as some of its box is always that animal."""


class _Names(NamedTuple):
    """The V nouns that may name it, of those that both networks have."""

    vectors: Array
    """(V, 512) OWL-ViT's."""
    rows: list[int]
    """Among the `TextVectors`."""
    kinds: Array
    """(all nouns, 2) how far each of the `TextVectors` is of a kind that is sought, and whether it
    is a place that is not."""

    def log_odds(self, odds: Array) -> Array:
        """(K, V) from `noun_odds`."""
        return np.asarray(np.log(odds[:, self.rows] + 1e-9))


def _names(resources: Resources, sought: tuple[str, ...]) -> _Names:
    nouns, known = resources.part(TextVectors).nouns, resources.part(Entity).nouns
    kinds = ["" if noun in _NO_NAMES else lexicon.kind(noun) for noun in nouns]
    rows = [row for row, noun in enumerate(nouns) if noun in known and kinds[row] in sought]
    shares = [(_SHARES[kind], 0) if kind in sought else (0, kind == "place") for kind in kinds]
    vectors = np.array([known[nouns[row]].vector for row in rows])
    return _Names(vectors, rows, np.array(shares, np.float32))


class SomethingScorer(OpenScorer, EntityScorer):
    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._names = cache(partial(_names, resources))

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.is_something and super().accepts(claim, scene)

    def why_not(self, claim: Claim, scene: Scene | None) -> None:
        """The entity network judges it instead."""

    def _evidence(self, names: _Names, regions: Regions) -> Array:
        """(N, 5) how well the best name suits each box and the picture, the log chances of the two
        `kinds`, OWL-ViT's logit for any noun at all, and DETR's chance that it is a person."""
        seen = regions.seen
        odds, _ = noun_odds(self.resources.part(TextVectors), seen.scene)
        named = names.log_odds(odds)
        agreed = _AGREEMENT * (mixing(seen.scene, seen.boxes) @ named + named[0])
        best = regions.carry((seen.logits(names.vectors.T) + agreed).max(axis=1))
        chances = np.log(odds @ names.kinds / odds.sum(axis=1, keepdims=True) + 1e-5)
        kinds = mixing(seen.scene, regions.boxes) @ chances
        person = sigmoid(regions.detected(seen.classes[:, 0]))
        return table([best, *kinds.T, regions.objectness, person], len(regions))

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        as_object = EntityScorer.score(self, claim, candidates, context).logits
        evidence = candidates.each(partial(self._evidence, self._names(claim.kinds_sought)))
        shortfall = _WITHOUT_ANIMALS * ("animal" not in claim.kinds_sought)
        return Scores(evidence @ _WEIGHTS + as_object + shortfall)

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str:
        """The name that suits the box best."""
        part, names = self.resources.part(TextVectors), self._names(claim.kinds_sought)
        named = names.log_odds(noun_odds(part, candidates.scene)[0])
        by_owl = candidates.each(lambda boxes: boxes.own @ boxes.seen.logits(names.vectors.T))
        suits = by_owl[box] + _IN_NAMING * (mixing_weights(candidates)[box] @ named + named[0])
        return part.nouns[names.rows[suits.argmax()]]

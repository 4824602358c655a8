"""Is this the darker horse, the oldest girl, the least ripe banana?"""

from veriground.core.boxes import Array
from veriground.language.claims import Claim
from veriground.scorers.open.quality import Contrast
from veriground.scorers.open.rivals import quality_text, rivals_of
from veriground.scorers.position import PositionScorer
from veriground.vision.candidates import Candidates
from veriground.vision.scene import Scene

_IN_BETWEEN = ("middle-aged", "translucent")
"""Such a rival is no contrary: a middle-aged man is older than a boy."""
_PER_LEAD = 0.25
"""Puts a lead on the scale of the shares of the picture by which positions differ."""


class DegreeScorer(Contrast, PositionScorer):
    """The things are put in order by the word's lead over its rivals, as others are by size."""

    name = "attribute"

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return bool(claim.term.degree) and super().accepts(claim, scene)

    def extent(self, claim: Claim, candidates: Candidates, rivals: Array) -> Array:
        word, noun = claim.word, claim.thing.noun.word
        others = [w for w in rivals_of(word, claim.thing.kind) if w not in _IN_BETWEEN] or [""]
        own, *texts = (quality_text(each, noun) for each in (word, *others))
        sign = -1 if claim.term.degree in ("less", "least") else 1
        return sign * _PER_LEAD * self._lead(candidates, own, texts)[0]

    def vocabulary(self) -> dict[str, list[str]]:
        return {}

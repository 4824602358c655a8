"""Is this the darker horse, the least ripe banana? Is this girl older than that boy?"""

from veriground.core.boxes import Array
from veriground.language.claims import Claim
from veriground.scorers.colour import Colour
from veriground.scorers.open.quality import Contrast
from veriground.scorers.open.rivals import any_of, quality_text, rivals_of
from veriground.scorers.position import PositionScorer
from veriground.scorers.scorer import Context, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.scene import Scene

_IN_BETWEEN = ("middle-aged", "translucent")
"""Such a rival is no contrary: a middle-aged man is older than a boy."""
_TONES = {"dark": -3, "light": 3, "pale": 3, "bright": 3}
"""The pixels tell these better than SigLIP 2 does. Each puts lightness on the scale of a lead."""
_PER_LEAD = 0.25
"""Puts a lead on the scale of the shares of the picture by which positions differ."""
_PER_DIFFERENCE, _MOST_SURE = 3.0, 3.0
"""The logit that one thing is more so than another, for each unit of lead; and its limit."""


class _Graded(Contrast):
    def _grade(self, word: str, kind: str, noun: str, candidates: Candidates) -> Array:
        """(N,) the higher, the more the word is true of each box."""
        if word in _TONES:
            lightness = self.resources.part(Colour).lightness
            return _TONES[word] * candidates.memo(lightness, lambda: candidates.each(lightness))
        others = [each for each in rivals_of(word, kind) if each not in _IN_BETWEEN] or [""]
        own, *texts = (quality_text(each, noun) for each in (word, *others))
        return self._lead(candidates, own, texts)[0]


class DegreeScorer(_Graded, PositionScorer):
    """The things are put in order by the word's lead over its rivals, as others are by size."""

    name = "attribute"

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return bool(claim.term.degree) and super().accepts(claim, scene)

    def extent(self, claim: Claim, candidates: Candidates, rivals: Array) -> Array:
        lead = self._grade(claim.word, claim.thing.kind, claim.thing.noun.word, candidates)
        return (-1 if claim.term.degree in ("less", "least") else 1) * _PER_LEAD * lead

    def vocabulary(self) -> dict[str, list[str]]:
        return {}


class ComparativeScorer(_Graded):
    """For "darker than" and "older than". Both things get the same texts, which name neither."""

    name, kinds = "attribute", ("relation",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.graded is not None and super().accepts(claim, scene)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        assert claim.graded and claim.link
        (word, degree), kind = claim.graded, claim.thing.kind
        anything = any_of(kind if kind == claim.link.thing.kind else "")
        lead = self._grade(word, kind, anything, candidates)
        ahead = (lead[:, None] - lead[context.partners]) * (1 if degree == "more" else -1)
        return Scores((_PER_DIFFERENCE * ahead).clip(-_MOST_SURE, _MOST_SURE), "relation")

"""Is this a zorblat? A user's own word is a direction among SigLIP 2's embeddings."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from veriground.core.boxes import Array
from veriground.language.claims import Claim
from veriground.scorers.attribute import AttributeScorer
from veriground.scorers.entity import Entity, EntityScorer
from veriground.scorers.open.base import TextVectors, is_open
from veriground.scorers.open.lessons import Lesson, Lessons
from veriground.scorers.open.noun import OpenNounScorer
from veriground.scorers.open.quality import OpenAttributeScorer
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.embeddings import mixing_weights, stored_embeddings
from veriground.vision.regions import FLOOR
from veriground.vision.scene import Scene

ENTITY_WEIGHT, _BOX_WEIGHT, _PICTURE_WEIGHT = 0.8, 12.0, 4.0
"""What counts towards a noun's logit: the entity network's logit, the box's projection on the
word's direction, and the whole picture's."""
ATTRIBUTE_WEIGHT = 0.5
"""What the attribute part's logit counts for, beside the box's projection."""
_SPILL = 0.7
"""The share of the best instance's gain that is no evidence of further ones."""


def along_noun(direction: Array, centre: Array, candidates: Candidates) -> Array:
    """(N,) what SigLIP 2 adds to each box's logit."""
    along = (stored_embeddings(candidates.scene) - centre) @ direction
    on_boxes = mixing_weights(candidates) @ along
    return np.asarray(_BOX_WEIGHT * on_boxes + _PICTURE_WEIGHT * along[0])


def _instances(distinct: Array, gains: Array) -> Array:
    """(N,) the entity network's `distinct`, after each box's logit has gained so much.

    One clear instance lifts every box around it, so the others keep only part of its gain.
    """
    lifted = np.where(distinct > FLOOR, distinct + gains, FLOOR)
    best = lifted.argmax()
    others = np.maximum(lifted - _SPILL * max(gains[best], 0), FLOOR)
    return np.where(np.arange(len(lifted)) == best, lifted, others)


class _Taught(Scorer):
    """On a Scene without SigLIP 2's embeddings, the word is left to the trained part."""

    def _lesson(self, claim: Claim) -> Lesson | None:
        if Lessons.name not in self.resources.parts:
            return None
        return self.resources.part(Lessons).words.get((claim.word, self.name))

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return self._lesson(claim) is not None and is_open(self.resources, scene)

    def _blended(self, logits: Array, share: float, own: Scores, candidates: Candidates) -> Array:
        """With a share of the scores that the word's own meaning gives it."""
        calibration: Any = self.resources.parts["open-calibration"]
        untaught = calibration.word(own.group, own.logits, candidates.smallness)
        untaught = untaught + calibration.evidence(own.group, own.features)
        return np.asarray((1 - share) * logits + share * untaught)


class TaughtNounScorer(_Taught, EntityScorer):
    @cached_property
    def _untaught(self) -> OpenNounScorer:
        parts = {**self.resources.parts, Entity.name: self._entity.untaught()}
        return OpenNounScorer(replace(self.resources, parts=parts))

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        lesson, centre = self._lesson(claim), self.resources.part(TextVectors).weights["centre"]
        assert lesson
        base = super().score(claim, candidates, context)
        along = along_noun(lesson.direction, centre, candidates)
        logits = ENTITY_WEIGHT * base.logits + along + lesson.offset
        if lesson.share:
            own = self._untaught.score(claim, candidates, context)
            if lesson.share == 1:
                return own
            logits = self._blended(logits, lesson.share, own, candidates)
        assert base.distinct is not None
        return Scores(logits, distinct=_instances(base.distinct, logits - base.logits))


class _UntaughtAttribute(OpenAttributeScorer):
    def _is_learnt(self, claim: Claim) -> bool:
        return False


class TaughtAttributeScorer(_Taught, AttributeScorer):
    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        lesson = self._lesson(claim)
        assert lesson
        along = stored_embeddings(candidates.scene) @ lesson.direction
        logits = mixing_weights(candidates) @ along + lesson.offset
        logits += ATTRIBUTE_WEIGHT * self.learnt(claim.word, candidates)
        if lesson.share:
            own = _UntaughtAttribute(self.resources).score(claim, candidates, context)
            logits = self._blended(logits, lesson.share, own, candidates)
        return Scores(logits)

    def heat(self, claim: Claim, scene: Scene) -> Array | None:
        return None

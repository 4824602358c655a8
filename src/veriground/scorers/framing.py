"""Is this box cut off, in full view, or in a corner of the picture? Nothing is learnt."""

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, areas, centres, inside, iou
from veriground.language import framing
from veriground.language.claims import Claim
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import unpack
from veriground.vision.scene import Scene

_SURE = 4.0
_TOUCHING, _NEAR_EDGE, _NEAR_CORNER = 0.015, 0.12, 0.2
"""Gaps to the picture's edge, as shares of its side, at which each word is as likely as not."""
_OFF_CENTRE = 0.25
"""In a corner, a thing's centre is also this much of the way to both edges: a box that fills the
picture is near every corner."""
_FILLING = 0.45
"""A thing fills the picture if its box has this share of it."""
_HIDDEN = 0.1
"""A thing may be partly hidden if this share of its box lies in another's."""


def _within(gap: Array, limit: float) -> Array:
    """Logits that each gap is under the limit."""
    return np.asarray(_SURE * (1 - gap / limit).clip(-1, 1))


def _hidden_share(candidates: Candidates) -> Array:
    """(N,) the most of each box that lies in that of another thing."""
    seen = unpack(candidates.scene)
    things = seen.detections[seen.classes.max(axis=1) > 0]
    apart = iou(candidates.boxes, things) < thresholds.SAME_MATCH
    return np.asarray((inside(candidates.boxes, things) * apart).max(axis=1, initial=0))


class FramingScorer(Scorer):
    name, kinds = "position", ("attribute",)
    _WORDS = (
        *(framing.CUT_OFF, framing.PARTLY_VISIBLE, framing.IN_FULL_VIEW),
        *(framing.AT_THE_EDGE, framing.IN_A_CORNER, framing.FILLING_THE_FRAME),
    )

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.word in self._WORDS

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        boxes = candidates.boxes
        gaps = np.minimum(boxes[:, :2], 1 - boxes[:, 2:])
        logits = _within(gaps.min(axis=1), _TOUCHING)
        # Of several things that touch an edge, the one meant has its centre nearest to it.
        outward = np.abs(centres(boxes) - 0.5) * 2
        meant = (logits / _SURE + 2 * outward.max(axis=1) - 1) / 2
        if claim.word == framing.PARTLY_VISIBLE:
            logits = np.maximum(logits, -_within(_hidden_share(candidates), _HIDDEN))
        elif claim.word == framing.IN_FULL_VIEW:
            logits, meant = -logits, -meant
        elif claim.word == framing.AT_THE_EDGE:
            logits = _within(gaps.min(axis=1), _NEAR_EDGE)
        elif claim.word == framing.IN_A_CORNER:
            off_centre = -_within(outward.min(axis=1), _OFF_CENTRE)
            logits = np.minimum(_within(gaps.max(axis=1), _NEAR_CORNER), off_centre)
            meant = 2 * outward.min(axis=1) - 1
        elif claim.word == framing.FILLING_THE_FRAME:
            logits, meant = -_within(areas(boxes), _FILLING), 2 * areas(boxes) - 1
        return Scores(logits.astype(np.float32), singles_out=meant / 2)

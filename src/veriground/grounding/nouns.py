"""A noun's logit on each box, and which of those boxes are instances of their own."""

from typing import NamedTuple

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, areas, nms
from veriground.core.maths import sigmoid
from veriground.grounding.calibration import Calibration
from veriground.grounding.plan import Assigned
from veriground.grounding.scored import ScoredClaim, calibrated
from veriground.scorers.base import relu
from veriground.scorers.scorer import Context, Detections, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR
from veriground.vision.scene import is_fast

_HEADROOM = 1.5
"""How far a box's noun logit may exceed that of the instance which backs it."""
_LIFT_FADES = (1.0, 4.0)
"""A box keeps all of its lift if its raw logit is this near the best one's, and none if so far."""
_CONTEST, _SURE, _GREATEST_LEAD = 1.3, 6.0, 7.0
"""A noun loses so much for each unit of a rival's lead. DETR's logit counts up to the second."""
_NOTHING_KNOWN = Context(np.zeros(0), np.zeros(0), np.zeros(0, int))


class ScoredNoun(NamedTuple):
    claim: ScoredClaim
    distinct: Array
    everywhere: bool
    """These two are as in a `ScoredThing`."""
    detections: Detections | None
    alone: Array
    """(N,) the logit of each box by its own features, whatever better boxes there are."""

    @property
    def counted(self) -> Array:
        """(N,) the logit that each box is one more instance of the noun."""
        return np.minimum(self.distinct, self.claim.logits)


def scored_noun(noun: Assigned, candidates: Candidates, calibration: Calibration) -> ScoredNoun:
    """As one look at a picture shows it."""
    scores, distinct, everywhere, unbacked = _scores(noun, candidates)
    found = calibrated(calibration, *noun, scores, candidates)
    alone = calibrated(calibration, *noun, scores._replace(logits=unbacked), candidates).logits
    lift = -_contested(None if is_fast(candidates.scene) else scores.detections)
    if scores.features is None:
        found = found._replace(logits=found.logits + lift)
    else:
        lift = lift + _lift(found.logits - scores.logits, scores.logits)
        found = found._replace(logits=scores.logits + lift)
    distinct = np.where(distinct > FLOOR, distinct + lift, FLOOR)
    return ScoredNoun(found, distinct, everywhere, scores.detections, alone)


def _contested(seen: Detections | None) -> Array | float:
    """(N,) what a class loses on the boxes that DETR surely gives to another: a bus is no truck.

    It loses less where SigLIP 2 disagrees. The rivals are always the same 80 classes, so no
    answer depends on what else is asked.
    """
    if seen is None or seen.own_class is None or not seen.is_class:
        return 0.0
    lead = np.minimum(seen.other_class, _SURE) - seen.own_class
    trust = sigmoid(seen.other_class) * sigmoid(1 - 2 * np.asarray(seen.lead))
    return np.asarray(_CONTEST * trust * lead.clip(0, _GREATEST_LEAD))


def nearby(logits: Array, candidates: Candidates) -> Array:
    """(N,) the best logit of any box that is much the same as each."""
    shortfall = relu(thresholds.SAME_BOX - candidates.overlap)
    return np.asarray((logits[None] - thresholds.OVERLAP_PENALTY * shortfall).max(axis=1))


def backed(logits: Array, distinct: Array, candidates: Candidates) -> Array:
    """(N,) no box's logit may far exceed that of an instance at the same place. Otherwise any false
    word would find, among a thing's poor boxes, one that suits it."""
    return np.asarray(np.minimum(logits, nearby(distinct, candidates) + _HEADROOM))


def _lift(gained: Array, raw: Array) -> Array:
    """(N,) what each box keeps of the logit that a noun gained from its features. Much of that
    speaks for the picture, and a flag beside a person must not become a person by it."""
    share = np.interp(raw.max() - raw, _LIFT_FADES, (1, 0))
    return np.asarray(np.minimum(gained, gained * share))


def _scores(noun: Assigned, candidates: Candidates) -> tuple[Scores, Array, bool, Array]:
    """A noun's scores, with the `distinct` and `everywhere` of its ScoredThing, and the logits
    as its scorer gave them."""
    claim, scorer = noun

    def work() -> tuple[Scores, Array, bool, Array]:
        scores = scorer.score(claim, candidates, _NOTHING_KNOWN)
        if np.ptp(scores.logits) == 0 and claim.thing.kind == "place":
            largest = areas(candidates.pixels) == areas(candidates.pixels).max()
            return scores, np.where(largest, scores.logits, FLOOR), True, scores.logits
        if (distinct := scores.distinct) is None:
            clashes = candidates.same | (candidates.overlap > thresholds.SAME_DETECTION)
            kept = nms(clashes, scores.logits)
            distinct = np.full(len(candidates), FLOOR, np.float32)
            distinct[kept] = scores.logits[kept]
        logits = backed(scores.logits, distinct, candidates)
        return scores._replace(logits=logits), distinct, False, scores.logits

    said = claim.kind, claim.word, claim.role, claim.is_component, claim.kinds_sought
    return candidates.memo((scorer, *said), work)

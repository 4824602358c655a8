"""The few candidates that are worth more work, judging by the cheap scores."""

import numpy as np

from veriground.core.boxes import Array, nms
from veriground.core.maths import log_sigmoid
from veriground.grounding.scored import ScoredThing

FOR_RANKER = 20
FOR_COSTLY_SCORERS = 4


def _merit(scored: ScoredThing) -> Array:
    merit = scored.lenient + log_sigmoid(scored.truth) / 4 + scored.noun.logits / 20
    return merit + (scored.standing.unbeaten / 4 if scored.standing else 0)


def best_boxes(scored: ScoredThing) -> Array:
    """The rows that the ranker chooses among. Several may be boxes of one thing."""
    return np.argsort(-_merit(scored), kind="stable")[:FOR_RANKER]


def best_instances(scored: ScoredThing) -> list[int]:
    """The rows that a costly scorer looks at: one box for each of the likeliest things."""
    return nms(scored.candidates.same, _merit(scored), FOR_COSTLY_SCORERS)

"""Are there three of them? There are, if the third best instance is one."""

import numpy as np

from veriground.core.boxes import Array
from veriground.language.claims import Claim
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR

_SAID_ALREADY = 3.0
"""The number in "one dog" says no more than "dog" does, so its logit stays clear of the noun's."""
_ROUGHLY = 1.2
"""Things that come in "a group" are often too small or too close to count, so they gain this."""


def instance_logits(candidates: Candidates, counted: Array, most: int | None = None) -> Array:
    """One logit for each distinct thing, highest first, from that of each box."""
    return np.asarray(counted[candidates.instances(counted, most)])


def nth_instance_logit(candidates: Candidates, counted: Array, count: int) -> float:
    """The logit that there are so many distinct things: that of the last of them."""
    found = instance_logits(candidates, counted, count)
    last: float = found[count - 1] if len(found) >= count else FLOOR
    return last


class NumberScorer(Scorer):
    name, kinds = "number", ("number",)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        if claim.is_universal:  # Each instance either fits, on one of its boxes, or is none.
            rows = candidates.instances(context.distinct)
            fits = np.where(candidates.same[rows], context.own, FLOOR).max(axis=1)
            weakest = np.maximum(fits, -context.distinct[rows]).min()
            return Scores(np.full(len(candidates), weakest))
        counted, count = np.minimum(context.distinct, context.own), int(claim.word)
        if count == 1:
            return Scores(np.full(len(candidates), context.own.max() + _SAID_ALREADY))
        last = nth_instance_logit(candidates, counted, count)
        vague = claim.thing.count is not None and claim.thing.count.form == "vague"
        return Scores(np.full(len(candidates), last + _ROUGHLY * vague), "number")

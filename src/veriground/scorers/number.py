"""Are there three of them? There are, if the third best instance is one."""

import numpy as np

from veriground.core.boxes import Array
from veriground.language.claims import Claim
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR

_MOST_COUNTED = 100
_NESTED_COST = 2.5
"""What a box loses for lying in or around a better one: it is likelier a part than a neighbour."""
_SAID_ALREADY = 3.0
"""The number in "one dog" says no more than "dog" does, so its logit stays clear of the noun's."""


def instance_logits(candidates: Candidates, counted: Array) -> Array:
    """One logit for each distinct thing, highest first, from that of each box."""
    rows = candidates.instances(counted, _MOST_COUNTED)
    repeats = np.tril(candidates.same[np.ix_(rows, rows)], -1).any(axis=1)
    return -np.sort(_NESTED_COST * repeats - counted[rows])


class NumberScorer(Scorer):
    name, kinds = "number", ("number",)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        counted, count = np.minimum(context.distinct, context.own), int(claim.word)
        if count == 1:
            return Scores(np.full(len(candidates), context.own.max() + _SAID_ALREADY))
        found = instance_logits(candidates, counted)
        last = found[count - 1] if len(found) >= count else FLOOR
        return Scores(np.full(len(candidates), last), "number")

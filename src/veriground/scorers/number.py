"""Are there three of them? There are, if the third best instance is one."""

import numpy as np

from veriground.language.claims import Claim
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR


class NumberScorer(Scorer):
    name, kinds = "number", ("number",)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        counted, count = np.minimum(context.distinct, context.own), int(claim.word)
        found = counted[candidates.instances(counted, count)]
        last = found[-1] if len(found) == count else FLOOR
        return Scores(np.full(len(candidates), last), "number")

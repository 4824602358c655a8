"""Stands in for the noun of a phrase that has none, such as "at night"."""

import numpy as np

from veriground.language.claims import Claim
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates

_CERTAIN = 12.0


class PictureScorer(Scorer):
    """There is always a picture. It needs no weights, and the planner calls on it directly."""

    name, kinds = "picture", ()

    def __init__(self) -> None:
        pass

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        return Scores(np.full(len(candidates), _CERTAIN, np.float32))

"""Is a noun's second best box another thing, or the first again? A logistic regression decides.

The entity network, DETR and SigLIP 2 each favour a box of their own for one thing, so their joint
evidence needs a suppression of its own.
"""

import numpy as np

from veriground.core.boxes import Array, inside, iou
from veriground.core.maths import sigmoid, table
from veriground.grounding.nouns import ScoredNoun
from veriground.scorers.base import Stored
from veriground.vision.candidates import Candidates

_MOST_WEIGHED, _HOPELESS = 28, -6.0
UNLABELLED = 0.5
"""Data sets leave some instances without a box, so the fitted logits are so much too low."""
_BEYOND_DETR = 1.0
"""A noun that is none of DETR's classes gains so much more. Chosen for F1 on LVIS's val nouns."""


def likeliest_boxes(noun: ScoredNoun, candidates: Candidates) -> tuple[Array, Array]:
    """The rows of the likeliest boxes, best first, and how each lies among those that beat it."""
    assert noun.detections
    claim, logits = noun.claim, noun.counted
    rows = np.argsort(-logits, kind="stable")[:_MOST_WEIGHED]
    rows = rows[logits[rows] >= min(_HOPELESS, logits.max())]
    boxes, better = candidates.pixels[rows], np.tri(len(rows), k=-1) * sigmoid(logits[rows])
    overlap, nested = iou(boxes, boxes), inside(boxes, boxes) ** 3
    columns = [
        *(logits[rows], claim.logits[rows], claim.raw[rows], logits.max()),
        candidates.smallness[rows],
        noun.detections.is_class,
        claim.claim.word == "person",
        *((each * better).max(axis=1) for each in (overlap, overlap**3, nested, nested.T)),
        np.log1p((nested.T * better).sum(axis=1)),  # It is a group of others.
        np.log1p(better.sum(axis=1)),  # There is a crowd.
    ]
    return rows, table(columns, len(rows))


class Duplicates(Stored):
    """The setting `line` holds the offset, and then the weights of `likeliest_boxes`' features."""

    name = "duplicates"

    @staticmethod
    def encoder() -> str:
        return "any"

    def suppressed(self, noun: ScoredNoun, candidates: Candidates) -> ScoredNoun:
        """With a new `distinct`. A noun that the detectors were not asked about keeps its own."""
        if noun.detections is None or noun.everywhere:
            return noun
        rows, features = likeliest_boxes(noun, candidates)
        offset, *weights = self.settings["line"]
        offset += UNLABELLED + _BEYOND_DETR * (not noun.detections.is_class)
        further = features[1:] @ np.float32(weights) + offset
        distinct = noun.distinct.copy()
        distinct[rows[1:]] = np.minimum(further, noun.counted[rows[0]])
        return noun._replace(distinct=distinct)

"""Which of a noun's many overlapping boxes are things of their own: a learnt suppression."""

from collections.abc import Sequence

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, inside, iou, nms
from veriground.core.maths import log_sigmoid, sigmoid, table
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR

CONSIDERED = 28
RIVALRY = 14
_SURE, _COPY = 2.0, 0.9
"""The logit from which a detection is sure, and the overlap from which a candidate is its copy."""
_GAIN, _DOUBT, _GROUP = 0.7, 1.25, 2.5
"""The first two turn DETR's logit into a box's and an instance's. A group loses the last."""
_OVERLAP_WEIGHT = 2.0
"""In choosing the thing that a box shows, what full overlap is worth in log odds."""


def shown_by(candidates: Candidates, counted: Array, rivals: Sequence[int]) -> Array:
    """(N,) for each box, the row of the thing that it shows. A loose box of a dog on the right
    may reach into the left, but the dog does not."""
    overlap = candidates.overlap[:, rivals]
    near = candidates.same[:, rivals] | (overlap > thresholds.SAME_DETECTION)
    fit = np.where(near, log_sigmoid(counted[rivals]) + _OVERLAP_WEIGHT * overlap, -np.inf)
    return np.where(near.any(axis=1), np.take(rivals, fit.argmax(axis=1)), np.arange(len(near)))


def rivalry(boxes: Array, logits: Array) -> tuple[Array, Array]:
    """The rows of the best boxes, best first, and how each lies among those that beat it."""
    rows = np.argsort(-logits, kind="stable")[:CONSIDERED]
    boxes, logits = boxes[rows], logits[rows]
    overlap, nested, belief = iou(boxes, boxes), inside(boxes, boxes), sigmoid(logits)
    better = np.tri(len(rows), k=-1, dtype=np.float32)
    rivals = np.array([overlap, nested, nested.T]) * better
    closest = rivals.max(axis=2)
    novel = belief * (1 - closest[0]) ** 2
    columns = [
        logits / 3,
        (logits - logits[0]) / 3,
        *closest * 2,
        *(rivals * novel).max(axis=2) * 2,
        *np.log1p(rivals[1:] @ novel),
        np.log1p(better @ novel),
        np.log1p((overlap**2 * better.T) @ belief),
        (nested.T * better.T * novel).max(axis=1) * 2,
        np.arange(len(rows)) == 0,
    ]
    return rows, table(columns, len(rows))


class SureDetections:
    """DETR learnt to give each thing one box, so its sure detections of a class are distinct
    things, however they overlap. The learnt suppression takes two people who embrace for one."""

    def __init__(self, boxes: Array, detections: Array, logits: Array) -> None:
        """For (N, 4) candidates, given DETR's boxes and their logits for the class."""
        sure = np.flatnonzero(logits > _SURE)
        clashes = iou(detections[sure], detections[sure]) > thresholds.SAME_MATCH
        sure = sure[nms(clashes, logits[sure])]
        self._detections, self._logits = detections[sure], logits[sure]
        self._boxes, self._overlap = boxes, iou(boxes, self._detections)

    def boxes(self, logits: Array) -> Array:
        """The candidates' logits, raised on a sure detection and lowered on a box round two."""
        own = np.where(self._overlap > _COPY, self._logits, FLOOR).max(axis=1, initial=FLOOR)
        members = (inside(self._detections, self._boxes).T > 0.8) & (self._overlap > 0.25)
        group = (members.sum(axis=1) > 1) & (own == FLOOR)
        raised = np.where(own > FLOOR, np.minimum(own * _GAIN, logits.max()), logits)
        return np.asarray(np.maximum(logits, raised) - _GROUP * group, np.float32)

    def instances(self, distinct: Array, logits: Array) -> Array:
        """`distinct`, with an instance at each sure detection."""
        distinct = distinct.copy()
        for overlap, logit in zip(self._overlap.T, self._logits, strict=True):
            if len(near := np.flatnonzero(overlap > thresholds.SAME_PROPOSAL)):
                row = near[np.argmax(distinct[near] + overlap[near])]
                distinct[row] = max(distinct[row], min(logit - _DOUBT, logits[row]))
        return distinct

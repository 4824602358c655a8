"""Which of a noun's many overlapping boxes are things of their own: a learnt suppression."""

import numpy as np

from veriground.core.boxes import Array, inside, iou
from veriground.core.maths import sigmoid, table

CONSIDERED = 28
RIVALRY = 14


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

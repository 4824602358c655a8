"""What may be wrong with one photo's labels, with the evidence for each suspicion."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from veriground.checks.class_scores import ClassScores
from veriground.core import thresholds
from veriground.core.boxes import Array, areas, inside, iou, nms
from veriground.vision.regions import FLOOR

Suspect = dict[str, Any]
"""Has `kind`, `features`, and as they apply `label` (its index), `class` and `box` (suggested)."""
_LEAST_INSTANCE = -1.5
"""A box with a lower logit is not considered as an object."""
_COVERED, _NEAR = 0.5, 0.1
"""IoU from which an object counts as labelled, and from which a label may be meant for it."""
_IN_CROWD = 0.5
_MOST_MISSING = 30
_STRONGEST = 7.0


def _limited(value: Any) -> float:
    return float(np.clip(value, -_STRONGEST, _STRONGEST))


def _size(scores: ClassScores, row: int) -> float:
    """The log of a box's mean side, as a share of the picture's; 0 for a fifth."""
    share = float(areas(scores.boxes[row : row + 1])[0]) / math.prod(scores.size)
    return math.log(share + 1e-5) / 2 + math.log(5)


def suspects(
    scores: ClassScores, classes: Sequence[int | None], crowds: Sequence[tuple[int, Array]]
) -> list[Suspect]:
    """`classes` has each label's row in the scores, or None. `crowds` are rows with boxes."""
    rows = np.array([-1 if each is None else each for each in classes], int)
    overlap = iou(scores.boxes, scores.boxes[: len(rows)])
    found = [
        suspect
        for label in np.flatnonzero(rows >= 0).tolist()
        for suspect in _of_label(scores, rows, overlap, label)
    ]
    if len(scores.fits):
        found += _missing(scores, rows, overlap, crowds)
    return found


def _of_label(scores: ClassScores, rows: Array, overlap: Array, label: int) -> Iterator[Suspect]:
    own, size = rows[label], _size(scores, label)
    fit, others = _limited(scores.fits[own, label]), np.arange(len(rows)) != label
    # What another label already accounts for, such as the person in a coat, is no rival.
    rivals = scores.fits[:, label].copy()
    rivals[rows[others & (rows >= 0) & (overlap[label] > _COVERED)]] = rivals[own] = FLOOR
    rival = int(rivals.argmax())
    best, anywhere = _limited(rivals[rival]), _limited(scores.fits[own].max())
    taken = (overlap[:, others & (rows == own)] > _COVERED).any(axis=1)
    instances = np.where(taken, FLOOR, scores.distinct[own])
    common = {
        "bias": 1.0,
        "fit": fit,
        "holds": max(fit, 0),
        "size": size,
        "misfit by size": min(fit, 0) * size,
        "rival": best,
        "rival holds": max(best, 0),
        "anywhere": anywhere,
        "fellows": math.log1p((others & (rows == own)).sum()),
    }
    yield {"kind": "class", "label": label, "class": rival, "features": common}
    anything = _limited(scores.distinct[:, overlap[:, label] > _COVERED].max())
    yield {"kind": "empty", "label": label, "features": common | {"anything": anything}}
    near = np.where(
        (overlap[:, label] > _NEAR) & (overlap[:, label] < thresholds.SAME_MATCH), instances, FLOOR
    )
    better = int((near + 3 * overlap[:, label]).argmax())
    if near[better] > _LEAST_INSTANCE:
        backed = instances[overlap[:, label] >= thresholds.SAME_MATCH].max(initial=FLOOR)
        pair = scores.boxes[[label, better]]
        features = common | {
            "better": _limited(near[better]),
            "backed": _limited(backed),
            "overlap": float(overlap[better, label]),
            "holds it": float(inside(pair, pair)[1, 0]),
            "within it": float(inside(pair, pair)[0, 1]),
        }
        yield {"kind": "box", "label": label, "box": pair[1].tolist(), "features": features}


def _missing(
    scores: ClassScores, rows: Array, overlap: Array, crowds: Sequence[tuple[int, Array]]
) -> Iterator[Suspect]:
    distinct, labels = scores.distinct.copy(), scores.boxes[: len(rows)]
    for label in np.flatnonzero(rows >= 0):
        distinct[rows[label], overlap[:, label] > _COVERED] = FLOOR
    for row, region in crowds:
        distinct[row, inside(scores.boxes, region[None])[:, 0] > _IN_CROWD] = FLOOR
    # An object that has a label of another class is that label's fault, if anyone's.
    distinct[:, (overlap > thresholds.SAME_BOX).any(axis=1)] = FLOOR
    classes, best = distinct.argmax(axis=0), distinct.max(axis=0)
    between = iou(scores.boxes, scores.boxes)
    clashes = between > np.where(classes[:, None] == classes, _COVERED, thresholds.SAME_BOX)
    for box in nms(clashes, best, _MOST_MISSING):
        if best[box] > _LEAST_INSTANCE:
            own, corners = int(classes[box]), scores.boxes[box : box + 1]
            alike, size = rows == own, _size(scores, box)
            rival = np.delete(scores.fits[:, between[box] > thresholds.SAME_BOX], own, 0)
            features = {
                "bias": 1.0,
                "distinct": _limited(best[box]),
                "fit": _limited(scores.fits[own, box]),
                "rival": _limited(rival.max(initial=FLOOR)),
                "size": size,
                "small": min(size, 0),
                "fellows": math.log1p(alike.sum()),
                "many fellows": float(alike.sum() >= 12),
                "overlap": float(overlap[box, alike].max(initial=0)),
                "within a fellow": float(inside(corners, labels[alike]).max(initial=0)),
                "holds a fellow": float(inside(labels[alike], corners).max(initial=0)),
                "other label": float(overlap[box, ~alike].max(initial=0)) ** 2,
            }
            yield {
                "kind": "missing",
                "class": own,
                "box": corners[0].tolist(),
                "features": features,
            }

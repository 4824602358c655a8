"""What may be wrong with one photo's labels, with the evidence for each suspicion."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from veriground.checks.class_scores import ClassScores, Opinion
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
_MOST_MISSING, _MANY = 30, 12
_STRONGEST = 8.0


class Labels(NamedTuple):
    boxes: Array
    """(L, 4) in pixels."""
    rows: Array
    """(L,) each one's row in the ClassScores; -1 if its class is not judged by name."""


def _scaled(logit: Any) -> float:
    return float(np.clip(logit, -_STRONGEST, _STRONGEST)) / 2


def _size(scores: ClassScores, box: Array) -> float:
    """The log of a (1, 4) box's mean side, as a share of the picture's; 0 for a fifth."""
    return math.log(float(areas(box)[0]) / math.prod(scores.size) + 1e-5) / 2 + math.log(5)


def _claimed(opinion: Opinion, labels: Labels) -> Array:
    """(C, N) the label of that class that covers each box best, or -1 if none does."""
    owners, overlap = np.full(opinion.logits.shape, -1), iou(labels.boxes, opinion.boxes)
    for row in set(labels.rows.tolist()) - {-1}:
        alike = overlap * (labels.rows == row)[:, None]
        owners[row] = np.where(alike.max(axis=0) > _COVERED, alike.argmax(axis=0), -1)
    return owners


def _on_box(opinion: Opinion, box: Array) -> Array:
    """(C, N) the logits carried over to a (1, 4) box. They lose more, the less they overlap it."""
    apart = 1 - iou(box, opinion.boxes)
    return np.asarray(opinion.logits - 4 * apart**2 - 8 * apart**4)


def _contest(name: str, logits: Array, own: int) -> dict[str, float]:
    """Features of one class's logit on a box, and of the best other class's."""
    fit, rival = _scaled(logits[own]), _scaled(np.delete(logits, own).max(initial=FLOOR))
    return {
        name: fit,
        f"{name} above 0": max(fit, 0),
        f"{name} rival": rival,
        f"{name} rival above 0": max(rival, 0),
    }


def suspects(
    scores: ClassScores, labels: Labels, crowds: Sequence[tuple[int, Array]]
) -> list[Suspect]:
    """Each of the `crowds` is a class's row, with a (4,) region."""
    if not len(scores.distinct):
        return []
    owners = _claimed(scores.judged, labels), _claimed(scores.detected, labels)
    named = np.flatnonzero(labels.rows >= 0).tolist()
    found = [each for label in named for each in _of_label(scores, labels, owners, label)]
    return [*found, *_missing(scores, labels, owners[0], crowds)]


def _of_label(
    scores: ClassScores, labels: Labels, owners: Sequence[Array], label: int
) -> Iterator[Suspect]:
    own, box = int(labels.rows[label]), labels.boxes[label : label + 1]
    # What another label accounts for, such as the person on this bench, is no rival.
    free = [(each < 0) | (np.arange(len(each)) == own)[:, None] for each in owners]
    judged, detected = (
        np.where(mask, _on_box(opinion, box), FLOOR).max(axis=1)
        for opinion, mask in zip((scores.judged, scores.detected), free, strict=True)
    )
    size, overlap = _size(scores, box), iou(box, scores.judged.boxes)[0]
    common = _contest("judged", judged, own) | _contest("detected", detected, own)
    common |= {
        "bias": 1.0,
        "size": size,
        "judged by size": common["judged"] * size,
        "detected by size": common["detected"] * size,
        "anywhere": _scaled(scores.judged.logits[own].max()),
        "fellows": math.log((labels.rows == own).sum()),
        "best overlap": float(overlap.max()) * 3,
    }
    rivals = np.where(np.arange(len(judged)) == own, -np.inf, judged + detected)
    yield {"kind": "class", "label": label, "class": int(rivals.argmax()), "features": common}
    anything = _scaled(scores.distinct[:, overlap > _COVERED].max(initial=FLOOR))
    yield {"kind": "empty", "label": label, "features": common | {"anything": anything}}
    instances = np.where(np.isin(owners[0][own], (-1, label)), scores.distinct[own], FLOOR)
    fits = overlap >= thresholds.SAME_MATCH
    near = np.where((overlap > _NEAR) & ~fits, instances, FLOOR)
    if near[better := int((near + 3 * overlap).argmax())] > _LEAST_INSTANCE:
        suggested = scores.judged.boxes[better : better + 1]
        features = common | {
            "better": _scaled(near[better]),
            "better detected": _scaled(_on_box(scores.detected, suggested)[own].max()),
            "backed": _scaled(instances[fits].max(initial=FLOOR)),
            "overlap": float(overlap[better]) * 3,
            "holds it": float(inside(suggested, box)[0, 0]),
            "within it": float(inside(box, suggested)[0, 0]),
        }
        yield {"kind": "box", "label": label, "box": suggested[0].tolist(), "features": features}


def _missing(
    scores: ClassScores, labels: Labels, owners: Array, crowds: Sequence[tuple[int, Array]]
) -> Iterator[Suspect]:
    boxes, classes = scores.judged.boxes, scores.distinct.argmax(axis=0)
    best, between, overlap = (
        scores.distinct.max(axis=0),
        iou(boxes, boxes),
        iou(boxes, labels.boxes),
    )
    clashes = between > np.where(classes[:, None] == classes, _COVERED, thresholds.SAME_BOX)
    objects = [at for at in nms(clashes, best) if best[at] > _LEAST_INSTANCE]
    found = 0
    for at in objects:
        own, box = int(classes[at]), boxes[at : at + 1]
        in_crowd = any(r == own and inside(box, each[None]) > _IN_CROWD for r, each in crowds)
        # An object that has a label of another class is that label's fault, if anyone's.
        if owners[own, at] >= 0 or in_crowd or (overlap[at] > thresholds.SAME_BOX).any():
            continue
        if (found := found + 1) > _MOST_MISSING:
            return
        alike, size = labels.rows == own, _size(scores, box)
        others = [each for each in objects if each != at and classes[each] == own]
        spare = 1 - overlap[others][:, alike].max(axis=0, initial=0)
        features = _contest("judged", _on_box(scores.judged, box).max(axis=1), own)
        features |= _contest("detected", _on_box(scores.detected, box).max(axis=1), own) | {
            "bias": 1.0,
            "distinct": _scaled(best[at]),
            "size": size,
            "small": min(size, 0),
            "fellows": math.log1p(alike.sum()),
            "many fellows": float(alike.sum() >= _MANY),
            "on a fellow": float(overlap[at, alike].max(initial=0)),
            "on a spare fellow": float((overlap[at, alike] * spare).max(initial=0)) * 3,
            "within a fellow": float(inside(box, labels.boxes[alike]).max(initial=0)),
            "holds a fellow": float(inside(labels.boxes[alike], box).max(initial=0)),
            "on another": float(overlap[at, ~alike].max(initial=0)) ** 2,
            "within another": float(inside(box, labels.boxes[~alike]).max(initial=0)),
        }
        yield {"kind": "missing", "class": own, "box": box[0].tolist(), "features": features}

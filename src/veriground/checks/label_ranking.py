"""Turns each photo's suspicions into flags, in the light of the whole data set.

A class whose name does not fit its own boxes, such as "type_b", is judged by their looks alone.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from veriground.checks.label_evidence import look_of, mapped_box
from veriground.checks.suspects import Suspect
from veriground.checks.weights import log_odds
from veriground.core.boxes import Array, as_boxes, iou
from veriground.core.maths import probability, sigmoid, unit
from veriground.datasets.annotations import Corners
from veriground.datasets.object_labels import LabelledPhoto

Examined = Callable[[], Iterable[tuple[str, LabelledPhoto, dict[str, Any]]]]
"""Gives each photo's name, labels and evidence afresh, so that they are never all in memory."""
_REASONS = {
    "class": "This looks more like {suggested} than {name}.",
    "look": "This looks more like the boxes of {suggested} than those of {name}.",
    "box": "The box fits the {name} badly.",
    "empty": "No {name} is seen in this box.",
    "missing": "This {suggested} has no label.",
    "no area": "The box has no area.",
    "outside": "The box reaches outside the picture.",
    "duplicate": "Another {name} has the same box.",
}
Kind = Literal["class", "box", "missing"]
_KINDS: dict[str, Kind] = {
    "class": "class",
    "look": "class",
    "missing": "missing",
}
_LEAST_SCORE, _LEAST_RIVAL = 0.1, -1.5
_CLEAR_SIZE = -0.7
"""From this size on, a tenth of the picture's side, a box tests whether its class is recognised."""
_PRIOR_BOXES, _PRIOR_AGREEMENT, _RECOGNISED = 4, 0.8, 0.35
_LEAST_EXAMPLES = 4
_SAME_OBJECT = 0.5


@dataclass(frozen=True)
class LabelFlag:
    """A likely fault in a data set. Boxes are (x1, y1, x2, y2) in pixels of the upright photo."""

    image: str
    """The photo's path within the folder of images."""
    kind: Kind
    score: float
    """Roughly the probability that it is a fault, if one label in twenty has each kind."""
    name: str | None
    box: Corners | None
    """The label's class and box; None for a missing object."""
    suggested_name: str | None
    suggested_box: Corners | None
    """What the label should be; None if it should go."""
    reason: str
    id: int | str | None = None
    """The label's COCO annotation id, or its line in the YOLO file."""

    def to_dict(self) -> dict[str, Any]:
        """Its row in the flags file."""
        row = {"image": self.image, "kind": self.kind, "score": self.score}
        label = {"class": self.name, "box": list(self.box), "id": self.id} if self.box else {}
        box = self.suggested_box
        suggestion = {"class": self.suggested_name, "box": list(box)} if box else None
        return row | label | {"suggestion": suggestion, "reason": self.reason}


class Classes:
    """What the data set shows of each class: how its boxes look, and whether its name fits them."""

    def __init__(
        self, examined: Examined, named: Iterable[str], withheld: Collection[str] = ()
    ) -> None:
        self.counts, self.unlabelled = Counter[str](), defaultdict[str, float](float)
        sums: dict[str, Any] = defaultdict(float)
        agreed, tested = Counter[str](), Counter[str]()
        for _, photo, evidence in examined():
            for label, look in evidence["looks"]:
                self.counts[photo.labels[label].name] += 1
                sums[photo.labels[label].name] += look_of(look)
            for each in evidence["suspects"]:
                seen = each.get("features", {})
                if each["kind"] == "missing" and _should_have(photo, each["class"]):
                    self.unlabelled[each["class"]] += float(sigmoid(log_odds("missing", seen)))
                elif each["kind"] == "class" and seen["size"] > _CLEAR_SIZE:
                    tested[name := photo.labels[each["label"]].name] += 1
                    agreed[name] += seen["judged"] > max(seen["judged rival"] - 0.5, -1)
        agreement = {
            name: (agreed[name] + _PRIOR_BOXES * _PRIOR_AGREEMENT) / (tested[name] + _PRIOR_BOXES)
            for name in named
        }
        self.recognised = {name for name, share in agreement.items() if share > _RECOGNISED}
        self._names = [
            name for name in sums if self.counts[name] >= _LEAST_EXAMPLES and name not in withheld
        ]
        self._sums: Array = np.array([sums[name] for name in self._names])
        if self._names:
            # What all boxes share says nothing of their class.
            sizes = np.array([self.counts[name] for name in self._names])[:, None]
            self._centre = (self._sums / sizes).mean(axis=0)
            self._sums -= sizes * self._centre
            self._means = unit(self._sums)

    def nearest(self, name: str, look: Array) -> tuple[str, dict[str, float]] | None:
        """The other class whose boxes a label's looks most like, and the evidence for that."""
        if name not in self._names or len(self._names) < 2:
            return None
        own, look = self._names.index(name), look - self._centre
        likeness, fellows = self._means @ unit(look), unit(self._sums[own] - look) @ unit(look)
        likeness[own] = -1
        rival = int(likeness.argmax())
        return self._names[rival], {
            "bias": 1.0,
            "like fellows": float(fellows) * 5,
            "like rival": float(likeness[rival]) * 5,
        }

    def weighed(self, photo: LabelledPhoto, evidence: dict[str, Any]) -> Iterator[Suspect]:
        """The suspicions that can be trusted."""
        for label, look in evidence["looks"]:
            name = photo.labels[label].name
            if name not in self.recognised and (near := self.nearest(name, look_of(look))):
                yield {"kind": "look", "label": label, "class": near[0], "features": near[1]}
        for each in evidence["suspects"]:
            name = photo.labels[each["label"]].name if "label" in each else each["class"]
            if "features" not in each:
                yield each
            elif name not in self.recognised or each.get("class", name) not in self.recognised:
                continue
            elif each.get("class") != name if "label" in each else _should_have(photo, name):
                yield each

    def log_odds(self, suspect: Suspect) -> float:
        if "features" not in suspect:
            return math.inf
        odds = log_odds(suspect["kind"], suspect["features"])
        if suspect["kind"] == "missing":
            # A class that mostly goes unlabelled was left out on purpose, or means something else.
            name = suspect["class"]
            odds -= 2 * math.log(max(self.unlabelled[name] / (self.counts[name] + 3), 1))
        return odds


def _should_have(photo: LabelledPhoto, name: str) -> bool:
    return photo.complete is None or name in photo.complete


def _corners(box: Any) -> Corners:
    x1, y1, x2, y2 = box
    return x1, y1, x2, y2


def _flag(
    image: str, photo: LabelledPhoto, matrix: Any, suspect: Suspect, score: float
) -> LabelFlag:
    if suspect["kind"] == "class" and suspect["features"]["judged rival"] < _LEAST_RIVAL:
        suspect = {"kind": "empty", "label": suspect["label"]}  # No class is worth suggesting.
    label = photo.labels[suspect["label"]] if "label" in suspect else None
    name, box = (label.name, _corners(mapped_box(label.box, matrix))) if label else (None, None)
    new_box = _corners(map(round, suspect["box"])) if "box" in suspect else None
    new_box = new_box or (box if "class" in suspect else None)
    new_name = suspect.get("class", name) if new_box else None
    reason = _REASONS[suspect["kind"]].format(name=name, suggested=new_name)
    kind = _KINDS.get(suspect["kind"], "box")
    return LabelFlag(
        image, kind, score, name, box, new_name, new_box, reason, label.id if label else None
    )


def ranked(examined: Examined, classes: Classes) -> list[LabelFlag]:
    """The likeliest first. Each label and each object has at most one flag."""
    flags = []
    for image, photo, evidence in examined():
        scored = [(classes.log_odds(each), each) for each in classes.weighed(photo, evidence)]
        labels, objects = set(), as_boxes([])
        for odds, suspect in sorted(scored, key=lambda pair: -pair[0]):
            if (score := probability(odds)) < _LEAST_SCORE:
                break
            flag = _flag(image, photo, evidence["matrix"], suspect, score)
            box = as_boxes(flag.suggested_box or [])
            is_taken = "box" in suspect and (iou(box, objects) > _SAME_OBJECT).any()
            if suspect.get("label") not in labels and not is_taken:
                flags.append(flag)
                labels |= {suspect["label"]} if "label" in suspect else set()
                objects = np.vstack([objects, box])
    return sorted(flags, key=lambda flag: -flag.score)

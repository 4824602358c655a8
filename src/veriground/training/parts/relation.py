"""Trains the relation module on the pairs of boxes that captions relate."""

import random
from collections import defaultdict

import numpy as np
from torch import Tensor

from veriground.core.boxes import Array, iou
from veriground.language.words import WORN
from veriground.scorers.base import perceptron
from veriground.scorers.relation import FEATURES, KINDS, LEARNT, Relation, pair_features
from veriground.training.data.labels import Example, Subject
from veriground.training.fitting import Schedule, fit, layers, logistic, tensors

_SCHEDULE = Schedule(epochs=12, batch=256, rate=6e-3, decay=0.1)
_ALSO = {"wearing": ("having",), "holding": ("having",), "riding": ("on", "having")}
_REVERSE = {"on": "under", "under": "on", "behind": "in front of", "in front of": "behind"}
_ASYMMETRIC = ("on", "riding", "under", "within")


def _strangers(subjects: list[Subject], first: Subject, second: Subject) -> list[Array]:
    """Boxes of others of the first one's kind, who do not have the second."""
    others = [each for each in subjects if each.kind == first.kind and not each.plural]
    pair = np.vstack([first.boxes, second.boxes])
    return [each.boxes[:1] for each in others if iou(each.boxes[:1], pair).max() < 0.4]


def train_relation(examples: list[Example], seed: int) -> Relation:
    """False pairs take a bystander for the subject, the object from another photo, or swap them."""
    chance, rows = random.Random(seed), defaultdict(list)
    elsewhere = defaultdict(list)
    for labels, scene in examples:
        for subject in labels.subjects:
            elsewhere[subject.kind].append(subject.boxes[:1] / ([scene.width, scene.height] * 2))

    def add(word: str, true: bool, first: Array, second: Array, kind: str, weight: float) -> None:
        rows[word, true].append((pair_features(first, second, kind)[0, 0], weight))

    for labels, scene in examples:
        for first, word, second in dict.fromkeys(labels.relations):
            single = len(first.boxes) == len(second.boxes) == 1 and not first.plural
            if not single or word not in LEARNT or second.kind not in KINDS:
                continue
            a, b, kind = first.boxes, second.boxes, second.kind
            if word in _REVERSE:
                add(_REVERSE[word], True, b, a, first.kind, 0.02 if word == "on" else 0.5)
            for each in (word, *_ALSO.get(word, ())):
                share = 0.2 if each != word and kind in WORN else 1
                add(each, True, a, b, kind, share)
                moved = chance.choice(elsewhere[kind]) * ([scene.width, scene.height] * 2)
                add(each, False, a, moved, kind, share * 0.7)
                if each in ("wearing", "holding", "riding", "having"):
                    for stranger in _strangers(labels.subjects, first, second)[:2]:
                        add(each, False, stranger, b, kind, share)
                if each in _ASYMMETRIC:
                    add(each, False, b, a, kind, 0.3)
    columns = defaultdict(list)
    for (word, true), found in rows.items():
        weight = np.array([each for _, each in found], np.float32)
        columns["x"].append(np.array([each for each, _ in found]))
        columns["weight"].append(weight / weight.sum() * len(rows.get((word, True), ())) ** 0.5)
        columns["word"].append(np.full(len(found), LEARNT.index(word)))
        columns["true"].append(np.full(len(found), true))
    data = tensors(**{name: np.concatenate(parts) for name, parts in columns.items()})
    weights = layers("net", FEATURES, 48, 32, len(LEARNT))

    def loss(batch: Tensor) -> Tensor:
        logits = perceptron(weights, "net", data["x"][batch]).gather(1, data["word"][batch, None])
        return logistic(logits[:, 0], data["true"][batch], data["weight"][batch])

    return Relation(fit("relation", weights, loss, len(data["x"]), _SCHEDULE), {})

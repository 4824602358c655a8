"""Trains the attribute module on boxes, and a little on whole images and their top pixels."""

import logging
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from veriground.core.boxes import Array, iou
from veriground.evaluation.metrics import auc
from veriground.grounding import proposers
from veriground.language.words import PERSON_WORDS
from veriground.runtime.text import TextEncoder
from veriground.scorers import attribute, attribute_heads
from veriground.scorers.attribute import Attribute
from veriground.training.data.adjectives import EXCLUDES, RIVALS, implied, mine_attributes
from veriground.training.data.labels import Example, Subject
from veriground.training.fitting import Parameters, Schedule, fit, logistic, tensors
from veriground.training.parts.attribute_heads import picture_loss, picture_targets, start_scorer
from veriground.vision.regions import Regions, unpack
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

_SCHEDULE = Schedule(epochs=12, batch=256, rate=2e-3, decay=0.5)
_LEAST_AUC = 0.75
_LEAST_VAL_SUBJECTS = 4


def matched_boxes(scene: Scene, boxes: Array) -> Array:
    """The candidates that stand for annotated boxes at run time, or the boxes if none does."""
    offered = proposers.detected(scene).regions.pixels
    overlap = iou(boxes, offered)
    matched = overlap.max(axis=1, keepdims=True) > 0.6
    return np.where(matched, offered[overlap.argmax(axis=1)], boxes)


def _stated(subject: Subject) -> set[str]:
    said = implied(subject.attributes - (set() if subject.kind == "person" else PERSON_WORDS))
    return said | ({"child"} if said & {"boy", "girl"} and "little" in said else set())


class _Boxes(NamedTuple):
    inputs: Array
    targets: Array
    weights: Array
    """(boxes, words), like the targets; 0 where the label is unknown."""


def _box_data(examples: list[Example], vocabulary: dict[str, list[str]]) -> _Boxes:
    inputs, subjects = [], []
    for labels, scene in examples:
        chosen = [
            (subject, box)
            for subject in labels.subjects
            if subject.kind and len(subject.boxes) < 4
            if (len(subject.boxes) == 1) != subject.plural
            if subject.attributes or labels.photo.objects is None
            for box in subject.boxes
        ]
        if chosen:
            boxes = matched_boxes(scene, np.array([box for _, box in chosen]))
            inputs.append(attribute.box_inputs(Regions(scene, boxes)).astype(np.float16))
            subjects += [subject for subject, _ in chosen]
    stated = [_stated(subject) for subject in subjects]
    kinds = np.array([subject.kind for subject in subjects])
    _, noun = np.unique([min(subject.nouns) for subject in subjects], return_inverse=True)
    targets = np.array([[word in said for word in vocabulary] for said in stated])
    weights = np.zeros(targets.shape, np.float32)
    for column, (word, described) in enumerate(vocabulary.items()):
        true = targets[:, column]
        rivals = EXCLUDES.get(word) or set().union(*(group for group in RIVALS if word in group))
        denied = np.array([bool(said & rivals) for said in stated]) & ~true
        # An unmentioned word is more likely false than true. Those things count most that have
        # the nouns which the word goes with, or "grassy" would just mean "hill".
        alike = np.bincount(noun, true)[noun] / np.bincount(noun)[noun]
        usual = max(alike[true].mean() if true.any() else 1, 1e-6)
        unsaid = (0.3 + 0.7 * alike / usual).clip(max=3)
        false = denied if word in EXCLUDES else unsaid * (1 + 3 * denied)
        false = false * ~true * np.isin(kinds, described)
        true = true & np.isin(kinds, described)
        # Inverse frequency: true and false weigh the same, however rare the word.
        weights[:, column] = true / max(true.sum(), 1) + false / max(false.sum(), 1e-6)
    return _Boxes(np.concatenate(inputs), targets, weights)


def _start_from_the_words(weights: Parameters) -> None:
    """Regions and words share a space, so one projection of both is already a fair scorer."""
    with torch.no_grad():
        axes = torch.linalg.svd(weights["dictionary"] - weights["dictionary.centre"]).Vh.T
        weights["psi.weight"][:] = axes = axes[:, : weights["psi.weight"].shape[1]]
        weights["phi.out.weight"] *= 0.3
        weights["phi.direct.weight"] *= 0.1
        weights["phi.direct.weight"][: len(axes)] += 2 * axes


def _fit(
    boxes: _Boxes, examples: list[Example], vocabulary: list[str], dictionary: Array, scorer: int
) -> dict[str, Array]:
    weights = start_scorer(scorer, boxes.inputs.mean(axis=0, dtype=np.float32), dictionary)
    if scorer == 4:
        _start_from_the_words(weights)
    say = np.sqrt(boxes.targets.sum(axis=0)) * [1 + 3 * (word in EXCLUDES) for word in vocabulary]
    trusted = (boxes.weights * say).astype(np.float32)
    data = tensors(inputs=boxes.inputs, targets=boxes.targets, weights=trusted)
    captioned = [example for example in examples if example[0].photo.captions]
    targets, rarity = picture_targets([labels for labels, _ in captioned], vocabulary)
    scale, dropout = len(boxes.inputs) / data["weights"].sum(), partial(functional.dropout, p=0.3)

    def loss(rows: Tensor) -> Tensor:
        x = data["inputs"][rows].float()
        x = weights["centre"] + functional.dropout(x - weights["centre"], 0.5)
        logits = attribute_heads.logits(scorer, weights, x, torch, dropout)
        trust, one = data["weights"][rows], int(torch.randint(len(captioned), ()))
        on_boxes = logistic(logits, data["targets"][rows], trust) * trust.sum() * scale / len(rows)
        pixels = torch.from_numpy(attribute.pixel_inputs(unpack(captioned[one][1]))[None, ::3])
        return on_boxes + 0.02 * picture_loss(scorer, weights, pixels, targets[[one]], rarity)

    return fit("attribute", weights, loss, len(boxes.inputs), _SCHEDULE)


def train_attribute(
    train: list[Example], val: list[Example], text: TextEncoder, scorer: int
) -> Attribute:
    """Only the attributes that prove themselves on val are kept; the rest stay unchecked."""
    vocabulary = mine_attributes([labels for labels, _ in train])
    dictionary = np.stack([text.word(word) for word in vocabulary])
    weights = _fit(_box_data(train, vocabulary), train, list(vocabulary), dictionary, scorer)
    held = _box_data(val, vocabulary)
    logits = attribute_heads.logits(scorer, weights, held.inputs.astype(np.float32))
    measured, kept = {}, []
    for column, word in enumerate(vocabulary):
        trust, true = held.weights[:, column], held.targets[:, column]
        area = auc(logits[:, column], true, trust) or 0
        enough = (trust[true] > 0).sum() >= _LEAST_VAL_SUBJECTS
        if word in PERSON_WORDS or (enough and area >= _LEAST_AUC):
            kept.append(column)
            measured[word] = round(area, 3)
    log.info("attribute: kept %d of %d", len(kept), len(vocabulary))
    weights |= {name: weights[name][kept] for name in attribute_heads.BY_WORD if name in weights}
    settings = {"attributes": {word: vocabulary[word] for word in measured}, "val_auc": measured}
    return Attribute(weights, settings | {"scorer": scorer})

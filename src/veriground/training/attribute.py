"""Mines attributes from captions and trains equation 4 on boxes, whole images and top pixels."""

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from veriground.core.boxes import Array, iou
from veriground.evaluation.metrics import auc
from veriground.grounding import candidates
from veriground.grounding.vocabulary import PERSON_WORDS
from veriground.language import lexicon, words
from veriground.modules import attribute
from veriground.modules.attribute import Attribute
from veriground.modules.regions import Regions, unpack
from veriground.runtime.text import TextEncoder
from veriground.training.entity import Example
from veriground.training.fitting import Parameters, fit, layer, logistic, tensors
from veriground.training.labels import Subject
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

TOP_PIXELS = 12
_LEAST_SUBJECTS = 20
_LEAST_AUC = 0.75
_LEAST_VAL_SUBJECTS = 4

IMPLIES = {
    "man": {"male", "adult"},
    "woman": {"female", "adult"},
    "boy": {"male"},
    "girl": {"female"},
    "baby": {"child"},
}
EXCLUDES = {
    "man": {"woman", "boy", "girl", "child", "baby", "female"},
    "woman": {"man", "boy", "girl", "child", "baby", "male"},
    "boy": {"man", "woman", "girl", "adult", "female"},
    "girl": {"man", "woman", "boy", "adult", "male"},
    "child": {"man", "woman", "adult"},
    "baby": {"man", "woman", "adult", "teenager"},
    "adult": {"boy", "girl", "child", "baby"},
    "male": {"woman", "girl", "female"},
    "female": {"man", "boy", "male"},
}
RIVALS = (
    {"sitting", "standing", "lying", "running", "jumping", "swimming", "climbing", "kneeling"},
    {"sitting", "lying", "walking", "jumping", "swimming", "sleeping"},
    {"blond", "dark-haired", "red-haired", "gray-haired", "bald"},
    {"long-haired", "short-haired", "bald"},
    {"young", "old"},
    {"little", "old"},
    {"large", "small"},
    {"striped", "plaid", "floral", "camouflage"},
    {"wooden", "metal", "plastic", "stone", "brick", "concrete"},
)
_NOT_VISUAL = frozenset(
    "beautiful pretty cute attractive ugly happy sad nice funny fancy professional same different "
    "dressed going getting doing making taking trying attempting using having being preparing "
    "appearing wearing holding carrying riding looking watching enjoying showing putting "
    "about more first second third ready full next lone".split()
)


def mine_attributes(examples: list[Example]) -> dict[str, list[str]]:
    """Adjectives, actions and materials that captions use often, to the kinds they describe."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for labels, _ in examples:
        for subject in labels.subjects:
            for word in subject.attributes:
                counts[word][subject.kind] += bool(subject.kind)
    found = {word: ["person"] for word in sorted(PERSON_WORDS)}
    listed = set().union(*RIVALS)
    for word, kinds in sorted(counts.items()):
        acts = word.endswith("ing") and lexicon.verb_form(word)
        describes = word in listed or "-" in word or "a" in lexicon.classes(word)[:2] or acts
        barred = word in _NOT_VISUAL or word in words.SENSITIVE or word in found
        if describes and not barred and kinds.total() >= _LEAST_SUBJECTS // (1 + (word in listed)):
            found[word] = sorted(
                k for k, n in kinds.items() if k and n >= max(kinds.total() / 20, 5)
            )
    return {word: kinds for word, kinds in found.items() if kinds}


def matched_boxes(scene: Scene, boxes: Array) -> Array:
    """The candidates that stand for annotated boxes at run time, or the boxes if none does."""
    offered = candidates.detected(scene).pixels
    overlap = iou(boxes, offered)
    return np.where(
        overlap.max(axis=1, keepdims=True) > 0.6, offered[overlap.argmax(axis=1)], boxes
    )


def _stated(subject: Subject) -> set[str]:
    said = subject.attributes if subject.kind == "person" else subject.attributes - PERSON_WORDS
    said = said.union(*(IMPLIES.get(word, ()) for word in said))
    return said | ({"child"} if said & {"boy", "girl"} and "little" in said else set())


@dataclass
class _Boxes:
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
            if subject.kind
            and (len(subject.boxes) == 1) != subject.plural
            and len(subject.boxes) < 4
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
        unsaid = (0.3 + 0.7 * alike / max(alike[true].mean() if true.any() else 1, 1e-6)).clip(
            max=3
        )
        false = denied if word in EXCLUDES else unsaid * (1 + 3 * denied)
        false = false * ~true * np.isin(kinds, described)
        true = true & np.isin(kinds, described)
        # Inverse frequency: true and false weigh the same, however rare the word.
        weights[:, column] = true / max(true.sum(), 1) + false / max(false.sum(), 1e-6)
    return _Boxes(np.concatenate(inputs), targets, weights)


def _picture_loss(
    weights: Parameters, example: Example, vocabulary: list[str], rarity: Tensor
) -> Tensor:
    """The paper's two losses, which need no boxes: on the pooled image, and on the top pixels."""
    labels, scene = example
    said = labels.attributes.union(*(IMPLIES.get(word, ()) for word in labels.attributes))
    target = torch.tensor([word in said for word in vocabulary])
    pixels = torch.from_numpy(attribute.pixel_inputs(unpack(scene))[::3])
    logits = attribute.forward(
        weights, attribute.phi(weights, torch.cat([pixels.mean(0)[None], pixels])), torch
    )
    weight = torch.where(target, rarity, 1.0)
    top = logits[1:].topk(TOP_PIXELS // 3, dim=0).values
    return logistic(logits[0], target, weight) + logistic(
        top, target.expand_as(top), weight.expand_as(top)
    )


def _fit(
    boxes: _Boxes,
    examples: list[Example],
    vocabulary: list[str],
    dictionary: Array,
    epochs: float = 12,
) -> dict[str, Array]:
    width = boxes.inputs.shape[1]
    weights = layer("phi.direct", width, 96, 0.3) | layer("phi.hidden", width, 128)
    weights |= layer("phi.out", 128, 96, 0.3) | layer("psi", 512, 96, 1.0)
    weights |= tensors(dictionary=dictionary, centre=boxes.inputs.mean(axis=0, dtype=np.float32))
    weights["dictionary.centre"] = weights["dictionary"].mean(0)
    weights["offset"] = torch.full([len(vocabulary)], 2.0, requires_grad=True)
    say = np.sqrt(boxes.targets.sum(axis=0)) * [1 + 3 * (word in EXCLUDES) for word in vocabulary]
    data = tensors(
        inputs=boxes.inputs, targets=boxes.targets, weights=(boxes.weights * say).astype(np.float32)
    )
    captioned = [example for example in examples if example[0].photo.captions]
    seen_in = Counter(word for labels, _ in captioned for word in labels.attributes)
    rarity = torch.tensor([min(len(captioned) / (seen_in[word] + 1), 30) for word in vocabulary])
    scale = len(boxes.inputs) / data["weights"].sum()

    def loss(rows: Tensor) -> Tensor:
        x = data["inputs"][rows].float()
        x = weights["centre"] + functional.dropout(x - weights["centre"], 0.4)
        points = attribute.phi(weights, x, lambda hidden: functional.dropout(hidden, 0.3))
        trust = data["weights"][rows]
        on_boxes = logistic(attribute.forward(weights, points, torch), data["targets"][rows], trust)
        picture = captioned[int(torch.randint(len(captioned), ()))]
        return on_boxes * trust.sum() * scale / len(rows) + 0.02 * _picture_loss(
            weights, picture, vocabulary, rarity
        )

    return fit(
        "attribute",
        weights,
        loss,
        len(boxes.inputs),
        epochs=epochs,
        batch=256,
        rate=2e-3,
        decay=0.5,
    )


def train_attribute(train: list[Example], val: list[Example], text: TextEncoder) -> Attribute:
    """Only the attributes that prove themselves on val are kept; the rest stay unchecked."""
    vocabulary = mine_attributes(train)
    dictionary = np.stack([text.word(word) for word in vocabulary])
    weights = _fit(_box_data(train, vocabulary), train, list(vocabulary), dictionary)
    held = _box_data(val, vocabulary)
    logits = attribute.forward(weights, attribute.phi(weights, held.inputs.astype(np.float32)))
    measured, kept = {}, []
    for column, word in enumerate(vocabulary):
        trust, true = held.weights[:, column], held.targets[:, column]
        area = auc(logits[:, column], true, trust) or 0
        enough = (trust[true] > 0).sum() >= _LEAST_VAL_SUBJECTS
        if word in PERSON_WORDS or (enough and area >= _LEAST_AUC):
            kept.append(column)
            measured[word] = round(area, 3)
    log.info("attribute: kept %d of %d", len(kept), len(vocabulary))
    weights |= {name: weights[name][kept] for name in ("dictionary", "offset")}
    settings = {"attributes": {word: vocabulary[word] for word in measured}, "val_auc": measured}
    return Attribute(weights, settings)

"""Trains the ranker on what the finished modules make of true phrases."""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from veriground.core.boxes import Array, areas, as_boxes, centres, iou
from veriground.grounding import ranker, shortlist
from veriground.grounding.ranker import OpenRanker, Ranker
from veriground.grounding.search import Searcher
from veriground.language.words import WORN
from veriground.training.data.labels import Example, Labels
from veriground.training.data.nouns import has_words
from veriground.training.fitting import Parameters, Schedule, fit, layer, layers, stacked
from veriground.vision.scene import Scene

_PLAIN_AREA, _PLAIN_GAP = 0.01, 0.1
"""Left and right are plain to a speaker only among things that each fill this share of the
picture, with their centres this share of its width apart."""
_SHARPNESS = 8.0
"""Turns a box's overlap with the right one into the logit that the ranker should give it."""


def _placed(labels: Labels, scene: Scene, chance: random.Random) -> Iterator[tuple[str, Array]]:
    """Phrases such as "the dog on the left", made from photos whose objects are all boxed."""
    objects = labels.photo.objects or ()
    for name in sorted({name for name, _ in objects} - labels.photo.crowds):
        boxes = as_boxes([box for each, box in objects if each == name])
        size = areas(boxes) / (scene.width * scene.height)
        across = centres(boxes)[:, 0] / scene.width
        if len(boxes) == 1 and chance.random() < 0.4:
            yield f"a {name}", boxes
        elif 1 < len(boxes) < 5 and size.min() > _PLAIN_AREA:
            apart = bool(np.diff(np.sort(across)).min() > _PLAIN_GAP)
            forms = [("the {} on the left", -across), ("the {} on the right", across)] * apart
            forms += [("the biggest {}", size), ("the smallest {}", -size)] * (
                chance.random() < 0.25
            )
            yield from ((form.format(name), boxes[[each.argmax()]]) for form, each in forms)


def _phrases(
    labels: Labels, scene: Scene, chance: random.Random, most: int
) -> list[tuple[str, Array, bool]]:
    """Each with its right boxes, and whether it was written to single one out."""
    mentions = {
        mention.phrase.lower(): as_boxes(mention.boxes)
        for caption in labels.photo.captions
        for mention in caption.mentions
        if mention.boxes and has_words(mention.phrase)
    }
    chosen = chance.sample(sorted(mentions), min(len(mentions), most))
    found = [(phrase, mentions[phrase], False) for phrase in chosen]
    found += [(each.phrase, as_boxes(each.boxes), True) for each in labels.photo.expressions[:6]]
    found += [(phrase, boxes, False) for phrase, boxes in _placed(labels, scene, chance)]
    return [row for row in found if has_words(row[0])]


def ranker_data(
    examples: list[Example], searcher: Searcher, seed: int, most: int = 2
) -> Parameters:
    chance, rows = random.Random(seed), []
    for labels, scene in tqdm(examples, "Ranking", unit="photo", disable=None):
        for phrase, truth, singles_out in _phrases(labels, scene, chance, most):
            scored = searcher.search(scene, phrase)
            listed, row = searcher.ranker_inputs(scored)
            overlap = iou(scored.candidates.pixels[listed], truth).max(axis=1)
            means_wearer = singles_out and scored.plan.head.kind in WORN
            if len(listed) == shortlist.FOR_RANKER and overlap.max() >= 0.5 and not means_wearer:
                row |= {"overlap": overlap, "weight": np.array(2.0 if singles_out else 1.0)}
                rows.append({name: values[None].astype(np.float32) for name, values in row.items()})
    return stacked(rows)


def _listwise_loss(scores: Tensor, x: Parameters) -> Tensor:
    """Two losses in equal parts. By the first any right box will do, though a tight one is worth
    more. The second teaches each box a belief that grows with its overlap, so that near misses
    keep a say in the vote on the box's edges."""
    beliefs, overlap = scores.log_softmax(dim=1), x["overlap"]
    credit = ((overlap - 0.4) / 0.5).clamp(1e-6, 1) * (overlap >= 0.5) + 1e-6
    any_right = (beliefs + credit.log()).logsumexp(dim=1)
    graded = ((overlap * _SHARPNESS).softmax(dim=1) * beliefs).sum(dim=1)
    return -((any_right + graded) / 2 * x["weight"]).mean()


def train_ranker(data: Parameters) -> Ranker:
    weights = layers("net", data["features"].shape[2], 64, 32, 1)
    weights |= layer("phrase", 512, data["place"].shape[2], 0.01)

    def loss(rows: Tensor) -> Tensor:
        x = {name: values[rows] for name, values in data.items()}
        x["phrase"] = torch.nn.functional.dropout(x["phrase"], 0.5)
        return _listwise_loss(ranker.forward(weights, x), x)

    schedule = Schedule(epochs=14, batch=128, rate=4e-3, decay=0.2)
    return Ranker(fit("ranker", weights, loss, len(data["overlap"]), schedule), {})


def train_open_ranker(data: Parameters) -> OpenRanker:
    weights = layers("net", data["features"].shape[2] + data["open"].shape[2], 64, 64)
    weights |= layer("net.2", 64, 1, 0.01) | {"base": torch.ones(1, requires_grad=True)}

    def loss(rows: Tensor) -> Tensor:
        x = {name: values[rows] for name, values in data.items()}
        return _listwise_loss(ranker.open_forward(weights, x, torch), x)

    schedule = Schedule(epochs=12, batch=128, rate=3e-3, decay=0.3)
    return OpenRanker(fit("open ranker", weights, loss, len(data["overlap"]), schedule), {})

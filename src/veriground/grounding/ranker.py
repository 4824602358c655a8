"""Of several boxes that fit, which one does the speaker mean? It never decides the verdict."""

from typing import Any

import numpy as np

from veriground.core.boxes import Array, areas, centres, inside, iou
from veriground.core.maths import log_sigmoid, softmax, table
from veriground.grounding import shortlist
from veriground.grounding.scored import ScoredPhrase, ScoredThing
from veriground.scorers.base import Stored, Weights, dense, perceptron
from veriground.scorers.relation import KINDS
from veriground.vision.regions import unpack


def _placing(head: ScoredThing, rows: Array, distinct: Array) -> list[Array]:
    """What the position words say of each box, and how near it comes to the best by all counts."""
    if head.standing is None:
        return [np.zeros(len(rows))] * 3
    standing, singled_out = (each[rows] for each in head.standing)
    chance = standing + singled_out + log_sigmoid(distinct)
    return [np.arcsinh(each) for each in (standing, singled_out, chance - chance.max())]


def features(scored: ScoredPhrase, rows: Array, phrase: Array) -> dict[str, Array]:
    """The ranker's inputs for some rows of the candidates. `phrase` is the phrase's vector."""
    head, candidates = scored.head, scored.candidates
    boxes, seen, thing = candidates.boxes[rows], unpack(scored.scene), head.thing
    logits = seen.logits(phrase)
    noun = head.noun.raw[rows]
    told = candidates.each(lambda regions: regions.carry(logits))[rows]
    pooled = candidates.each(lambda regions: regions.own @ logits)[rows]

    def of(kind: str) -> Array:
        chosen = [each.logits[rows] for each in head.claims if each.claim.kind == kind]
        return sum((log_sigmoid(each) for each in chosen), np.zeros(len(rows)))

    links = [each.logits for each in head.links]
    distinct = (head.distinct[None] - 10 * (1 - candidates.overlap[rows])).max(axis=1)
    measures = [
        noun,
        told,
        pooled,
        head.truth[rows],
        distinct,
        head.lenient[rows] * 2,
        of("attribute") * 2,
        of("colour") * 2,
        sum((log_sigmoid(each[rows]) for each in links), np.zeros(len(rows))) * 2,
    ]
    scores = np.array(measures)
    belief, size = softmax(head.lenient[rows] * 2 + noun / 2), np.log(areas(boxes) + 1e-4)
    overlap, nested = iou(boxes, boxes), inside(boxes, boxes)
    columns = [
        *np.arcsinh(scores / 2),
        *np.arcsinh(scores - scores.max(axis=1, keepdims=True)),
        np.arcsinh(of("position")),
        *_placing(head, rows, distinct),
        candidates.each(lambda regions: regions.objectness)[rows] / 2 + 1,
        candidates.each(lambda regions: regions.any_detection)[rows] / 4,
        overlap @ belief * 3,
        (nested - overlap) @ belief * 3,
        (nested.T - overlap) @ belief * 3,
        (size - size @ belief) / 2,
        rows < candidates.given,
        thing.plural,
        thing.number is not None,
        scored.plan.known,
        thing.noun.word == "object",
        bool(thing.positions),
        bool(thing.links),
        *(thing.kind == kind for kind in KINDS),
        *candidates.each(lambda regions: regions.geometry)[rows].T,
    ]
    place = [*(centres(boxes) - belief @ centres(boxes)).T * 4, (size - size @ belief) / 2]
    place += [*(boxes.T * 2 - 1)]
    return {
        "features": table(columns, len(rows)),
        "place": table(place, len(rows)),
        "phrase": phrase * 8,
    }


def forward(weights: Weights, x: Weights) -> Any:
    leaning = dense(weights, "phrase", x["phrase"])[..., None, :]
    return perceptron(weights, "net", x["features"])[..., 0] + (x["place"] * leaning).sum(-1)


class Ranker(Stored):
    name = "ranker"

    def rank(self, scored: ScoredPhrase, phrase: Array) -> Array:
        """(N,) a score for each candidate; those off the shortlist come last."""
        rows, ranks = shortlist.best_boxes(scored.head), scored.head.lenient - 100
        ranks[rows] = forward(self.weights, features(scored, rows, phrase))
        return ranks

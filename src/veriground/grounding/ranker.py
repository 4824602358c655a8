"""Of several boxes that fit, which one does the speaker mean? It never decides the verdict."""

from typing import Any

import numpy as np

from veriground.core.boxes import Array, areas, centres, inside, iou
from veriground.core.maths import log_sigmoid, softmax, table
from veriground.grounding.scored import ScoredPhrase, ScoredThing
from veriground.scorers.base import Stored, Weights, dense, perceptron
from veriground.scorers.relation import KINDS
from veriground.vision.embeddings import mixing_weights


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
    boxes, thing = candidates.boxes[rows], head.thing
    noun = head.noun.raw[rows]
    told = candidates.each(lambda regions: regions.carry(regions.seen.logits(phrase)))[rows]
    pooled = candidates.each(lambda regions: regions.own @ regions.seen.logits(phrase))[rows]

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
        thing.count is not None,
        scored.plan.known,
        thing.noun.word == "object",
        bool(thing.comparisons),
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

    def inputs(
        self, scored: ScoredPhrase, rows: Array, phrase: Array, logits: Array | None
    ) -> dict[str, Array]:
        """`features`, with its own score as `base`, and `open_features` if there are `logits`."""
        x = features(scored, rows, phrase)
        x["base"] = forward(self.weights, x) if self.weights else np.zeros(len(rows))  # Untrained.
        return x if logits is None else x | {"open": open_features(scored, rows, logits, x)}


def open_features(scored: ScoredPhrase, rows: Array, logits: Array, x: Weights) -> Array:
    """(rows, F) from SigLIP 2's (K, 2) `logits` of the whole phrase and of its head noun, and
    from what the `Ranker` saw and said."""
    phrase, noun = (mixing_weights(scored.candidates)[rows] @ logits).T
    scores = np.array([phrase, noun, phrase - noun, scored.head.noun.logits[rows]])
    belief = softmax(phrase / 2 + scored.head.lenient[rows])
    columns = [
        *np.arcsinh((scores - scores.max(axis=1, keepdims=True)) / 2),
        *np.arcsinh((scores - scores.mean(axis=1, keepdims=True)) / 2),
        np.arcsinh((phrase - logits[0, 0]) / 2),
        scored.candidates.overlap[np.ix_(rows, rows)] @ belief * 3,
        *x["place"].T,
        (np.log(softmax(x["base"]) + 1e-4) / 3),
    ]
    return table(columns, len(rows))


def open_forward(weights: Weights, x: Weights, xp: Any = np) -> Any:
    inputs = xp.concatenate([x["features"], x["open"]], axis=-1)
    return x["base"] * weights["base"] + perceptron(weights, "net", inputs)[..., 0]


class OpenRanker(Stored):
    """Corrects the `Ranker` by what SigLIP 2 makes of the phrase on each box."""

    name = "open-ranker"

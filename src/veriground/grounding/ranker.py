"""Of several boxes that fit, which one does the speaker mean? It never decides the verdict."""

from typing import TYPE_CHECKING, Any

import numpy as np

from veriground.core.boxes import Array, areas, centres, inside, iou
from veriground.core.maths import log_sigmoid, softmax, table
from veriground.grounding.judgement import Judgement
from veriground.scorers.base import Stored, Weights, dense, perceptron
from veriground.scorers.relation import KINDS

if TYPE_CHECKING:
    from veriground.grounding.judge import Judge

SHORTLIST = 20


def shortlist(judged: Judgement) -> Array:
    """The boxes that the ranker chooses among."""
    merit = judged.lenient + log_sigmoid(judged.truth) / 4 + judged.checks[0].logits / 20
    merit = merit + (0 if judged.standing is None else judged.standing / 4)
    return np.argsort(-merit, kind="stable")[:SHORTLIST]


def _placing(judged: Judgement, rows: Array, distinct: Array) -> list[Array]:
    """What the position words say of each box, and how near it comes to the best by all counts."""
    if judged.standing is None or judged.singled_out is None:
        return [np.zeros(len(rows))] * 3
    standing, singled_out = judged.standing[rows], judged.singled_out[rows]
    chance = standing + singled_out + log_sigmoid(distinct)
    return [np.arcsinh(each) for each in (standing, singled_out, chance - chance.max())]


def features(
    judge: "Judge", judged: Judgement, rows: Array, phrase: Array, known: bool
) -> dict[str, Array]:
    """The ranker's inputs for some of the judge's boxes. `phrase` is the whole phrase's vector."""
    boxes, seen, thing = judge.boxes[rows], judge.parts[0].seen, judged.thing
    logits = seen.logits(phrase)
    noun = judged.checks[0].raw[rows]
    told = judge.each(lambda part: part.carry(logits))[rows]
    pooled = judge.each(lambda part: part.own @ logits)[rows]

    def of(*modules: str) -> Array:
        chosen = [check.logits[rows] for check in judged.checks if check.module in modules]
        return sum((log_sigmoid(each) for each in chosen), np.zeros(len(rows)))

    links = [p.denial.logits if p.denial else p.strict.max(axis=1) for p in judged.pairings]
    distinct = (judged.distinct[None] - 10 * (1 - judge.overlap[rows])).max(axis=1)
    measures = [
        noun,
        told,
        pooled,
        judged.truth[rows],
        distinct,
        judged.lenient[rows] * 2,
        of("attribute") * 2,
        of("colour") * 2,
        sum((log_sigmoid(each[rows]) for each in links), np.zeros(len(rows))) * 2,
    ]
    scores = np.array(measures)
    belief, size = softmax(judged.lenient[rows] * 2 + noun / 2), np.log(areas(boxes) + 1e-4)
    overlap, nested = iou(boxes, boxes), inside(boxes, boxes)
    columns = [
        *np.arcsinh(scores / 2),
        *np.arcsinh(scores - scores.max(axis=1, keepdims=True)),
        np.arcsinh(of("position")),
        *_placing(judged, rows, distinct),
        judge.each(lambda part: part.objectness)[rows] / 2 + 1,
        judge.each(lambda part: part.any_detection)[rows] / 4,
        overlap @ belief * 3,
        (nested - overlap) @ belief * 3,
        (nested.T - overlap) @ belief * 3,
        (size - size @ belief) / 2,
        rows < judge.given,
        thing.plural,
        thing.number is not None,
        known,
        thing.noun.word == "object",
        bool(thing.positions),
        bool(thing.links),
        *(thing.kind == kind for kind in KINDS),
        *judge.each(lambda part: part.geometry)[rows].T,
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

    def rank(self, judge: "Judge", judged: Judgement, phrase: Array, known: bool) -> Array:
        """A score for each of the judge's boxes; those off the shortlist come last."""
        rows = shortlist(judged)
        ranks = judged.lenient - 100
        ranks[rows] = forward(self.weights, features(judge, judged, rows, phrase, known))
        return ranks

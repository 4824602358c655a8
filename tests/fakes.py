"""Scorers that look their logits up in a table, so that judging is tested without any network.

A picture is a list of objects, each `(box, "noun word word")`. A word is true of an object if it is
listed, and `word=1.5` gives it that logit. A relation is listed as `on:2`, with the other's index.
A setting is listed as `at_night`, on any object.
"""

from typing import NamedTuple

import numpy as np

from veriground import Scene
from veriground.core.boxes import iou
from veriground.grounding.answer import answer
from veriground.grounding.calibration import WHOLE_PHRASE, Calibration
from veriground.grounding.judge import Judge
from veriground.grounding.planner import Planner
from veriground.grounding.policy import Policy
from veriground.language.parser import parse
from veriground.language.words import COLOURS
from veriground.scorers.number import NumberScorer
from veriground.scorers.position import PositionScorer
from veriground.scorers.scorer import Scorer, Scores
from veriground.vision.candidates import Candidates

TRUE, FALSE = 6.0, -6.0
UNKNOWN = {"zorblat", "slithy"}
STATES = ("open", "closed")


class Object(NamedTuple):
    box: tuple
    words: dict


class TableScorer(Scorer):
    name, kinds = "table", ("noun", "phrase", "attribute", "colour", "setting", "relation")

    def __init__(self, objects, declined=()):
        self.objects, self.declined = objects, {*UNKNOWN, "around", *declined}

    def accepts(self, claim, scene):
        return claim.word not in self.declined

    def _rows(self, candidates):
        return iou(candidates.pixels, np.array([each.box for each in self.objects])).argmax(axis=1)

    def score(self, claim, candidates, context):
        rows, word = self._rows(candidates), claim.word.replace(" ", "_")
        asked = [f"{word}:{rows[at]}" for at in context.partners] if claim.link else [word]
        logits = np.array([[self.objects[row].words.get(w, FALSE) for w in asked] for row in rows])
        if claim.kind == "setting":
            logits[:] = logits.max()
        return Scores(logits if claim.link else logits[:, 0])

    def seen(self, claim, candidates, box):
        words = self.objects[self._rows(candidates)[box]].words
        rivals = COLOURS if claim.kind == "colour" else STATES if claim.word in STATES else ()
        return next((word for word in words if word in rivals), None)


def objects_of(picture):
    def logits(text):
        parts = (word.partition("=") for word in text.split())
        return {word: float(logit or TRUE) for word, _, logit in parts}

    return [Object(box, logits(text)) for box, text in picture]


def ask(picture, phrase, first=(), declined=(), fits=None, **policy):
    """The Result for a 100x100 picture. The scorers in `first` are offered each claim first,
    and the table accepts none of the `declined` words. `fits` has what each typed word's logit
    gains where the phrase is read whole."""
    objects, scene = objects_of(picture), Scene(None, 100, 100, False, "fake", {})
    scorers = [*first, TableScorer(objects, declined), PositionScorer(None), NumberScorer(None)]
    plan, planned = Planner(scorers, {}, scene).plan(parse(phrase))
    candidates = Candidates(scene, [each.box for each in objects])
    calibration = Calibration.neutral()
    calibration.settings["features"] = {WHOLE_PHRASE: [1]}
    gains = {
        ((phrase.rindex(word), phrase.rindex(word) + len(word)), kind): np.array([gain])
        for word, gain in (fits or {}).items()
        for kind in TableScorer.kinds
    }
    judge = Judge(calibration, policy.get("fusion", "conjunction"), fits=gains)
    scored = judge.score(plan, planned, candidates)
    return answer(scored, scored.head.lenient, Policy(**policy))

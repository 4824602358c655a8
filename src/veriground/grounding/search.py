"""One phrase on one Scene: propose boxes, judge them, rank them."""

from dataclasses import dataclass

import numpy as np

from veriground.core.boxes import Array, as_boxes
from veriground.grounding import candidates
from veriground.grounding.judge import Judge
from veriground.grounding.judgement import Judgement
from veriground.grounding.model import Model
from veriground.grounding.vocabulary import PERSON_WORDS, Plan, Planner
from veriground.language.parser import parse
from veriground.modules.entity import Noun
from veriground.runtime.text import TextEncoder
from veriground.vision.scene import Scene


@dataclass(frozen=True)
class Search:
    model: Model
    scene: Scene
    plan: Plan
    judge: Judge
    judged: Judgement
    logits: Array
    """For each of the judge's boxes, the calibrated logit that the phrase is true of it."""

    @property
    def allowance(self) -> float:
        return self.model.calibration.allowance(self.judged.words())


def _plain(phrase: str) -> str:
    return " ".join(phrase.lower().split())


class Searcher:
    def __init__(self, model: Model, text: TextEncoder) -> None:
        self.model, self.text = model, text
        self._planner = Planner(model.entity, model.attribute, text)

    def plan(self, phrase: str, monochrome: bool = False) -> Plan:
        return self._planner.plan(parse(phrase, self.model.entity.kinds), monochrome)

    def noun(self, word: str) -> Noun:
        """An unknown noun still has a vector: good enough to rank by, not to give a verdict."""
        known = self.model.entity.nouns.get("person" if word in PERSON_WORDS else word)
        return known or Noun(self.text.word(word))

    def _asked(self, word: str) -> str | Noun:
        word = "person" if word in PERSON_WORDS else word
        return word if self.model.entity.knows(word) else self.noun(word)

    def heat(self, scene: Scene, word: str) -> Array:
        return self.model.entity.heat(scene, self._asked(word))

    def score(self, scene: Scene, plan: Plan, boxes: Array, fusion: str = "conjunction") -> Search:
        """Judge the given boxes, which come first, and the Scene's own."""
        judge = Judge(self.model, scene, as_boxes(boxes), fusion)
        word = plan.head.noun.word
        judged = judge.head(plan.head, None if self._planner.knows_noun(word) else self.noun(word))
        logits = self.model.calibration.phrase(fusion, judged.truth, judged.words())
        return Search(self.model, scene, plan, judge, judged, logits)

    def search(self, scene: Scene, phrase: str, fusion: str = "conjunction") -> Search:
        plan = self.plan(phrase, scene.monochrome)
        word = plan.head.noun.word
        boxes = candidates.from_heat(scene, self.heat(scene, word))
        proposed = self.model.entity.propose(scene, self._asked(word))
        return self.score(scene, plan, np.vstack([boxes, proposed]), fusion)

    def phrase_vectors(self, phrases: list[str]) -> list[Array]:
        return self.text.embed_all(map(_plain, phrases))

    def has_vector(self, phrase: str) -> bool:
        return self.text.remembers(_plain(phrase))

    def phrase_vector(self, plan: Plan) -> Array:
        return self.phrase_vectors([plan.phrase])[0]

    def rank(self, search: Search) -> Array:
        vector, plan = self.phrase_vector(search.plan), search.plan
        return np.asarray(self.model.ranker.rank(search.judge, search.judged, vector, plan.known))

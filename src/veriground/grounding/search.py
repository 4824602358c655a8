"""One phrase on one Scene: propose boxes, judge them, rank them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from veriground.core.boxes import Array, as_boxes
from veriground.core.maths import unit
from veriground.grounding import candidates
from veriground.grounding.judge import Judge
from veriground.grounding.judgement import Judgement
from veriground.grounding.model import Model
from veriground.grounding.vocabulary import PERSON_WORDS, Plan, Planner
from veriground.language.chunks import WORN
from veriground.language.parser import parse
from veriground.language.words import SHADES
from veriground.runtime.text import TextEncoder
from veriground.scorers.entity import Noun
from veriground.vision.scene import Scene

_JUDGES = 8
"""So many pairs of a Scene and a head noun keep their candidates for the next phrase."""
_SAID = 0.4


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


def needs_reading(plan: Plan) -> bool:
    """Whether the phrase may say more than its checked words do: a garment may mean its wearer."""
    # A colour goes unchecked on a grey picture, where reading it would tell nothing either.
    unread = any(term.word not in SHADES for term in plan.unchecked)
    return unread or bool(plan.stand_ins) or not plan.known or plan.head.kind in WORN


class Searcher:
    def __init__(self, model: Model, text: TextEncoder) -> None:
        self.model, self.text = model, text
        self._planner = Planner(model.entity, model.attribute, text)
        self._judge_for = lru_cache(_JUDGES)(self._new_judge)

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
        return self._judged(scene, plan, Judge(self.model, scene, as_boxes(boxes), fusion))

    def search(self, scene: Scene, phrase: str | Plan, fusion: str = "conjunction") -> Search:
        plan = phrase if isinstance(phrase, Plan) else self.plan(phrase, scene.monochrome)
        word = plan.head.noun.word
        judge = self._judge_for(scene, "person" if word in PERSON_WORDS else word, fusion)
        return self._judged(scene, plan, judge)

    def _new_judge(self, scene: Scene, noun: str, fusion: str) -> Judge:
        boxes = candidates.from_heat(scene, self.heat(scene, noun))
        proposed = self.model.entity.propose(scene, self._asked(noun))
        return Judge(self.model, scene, np.vstack([boxes, proposed]), fusion)

    def _judged(self, scene: Scene, plan: Plan, judge: Judge) -> Search:
        word = plan.head.noun.word
        judged = judge.head(plan.head, None if self._planner.knows_noun(word) else self.noun(word))
        logits = self.model.calibration.phrase(judge.fusion, judged.truth, judged.words())
        return Search(self.model, scene, plan, judge, judged, logits)

    def phrase_vectors(self, plans: list[Plan]) -> list[Array]:
        """The text network's own."""
        return self.text.embed_all(" ".join(plan.phrase.lower().split()) for plan in plans)

    def ranking_vector(self, plan: Plan) -> Array:
        """The modules' vectors of the phrase's words rank as well as the text network's, and cost
        nothing. The head counts most."""
        if needs_reading(plan):
            return self.phrase_vectors([plan])[0]
        attribute, total = self.model.attribute, np.zeros(512, np.float32)
        for thing in plan.head.things():
            word = thing.noun.word
            noun = attribute.vector(word) if word in PERSON_WORDS else self.noun(word).vector
            total += noun * (1 if thing is plan.head else _SAID)
            for term in thing.attributes:
                total += _SAID * attribute.vector(term.word) * (not term.negated)
            for term in thing.colours:
                total += _SAID * self.model.colour.vector(term.word) * (not term.negated)
        return unit(total)

    def rank(self, search: Search) -> Array:
        vector, plan = self.ranking_vector(search.plan), search.plan
        return np.asarray(self.model.ranker.rank(search.judge, search.judged, vector, plan.known))

"""One phrase on one Scene: plan its claims, propose boxes, judge them, rank them."""

from collections.abc import Sequence

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.grounding import proposers
from veriground.grounding.judge import Judge
from veriground.grounding.model import Model
from veriground.grounding.plan import Plan, PlannedThing, Planner
from veriground.grounding.scored import ScoredPhrase
from veriground.language.parser import parse
from veriground.language.words import PERSON_WORDS, SHADES, WORN
from veriground.runtime.text import TextEncoder
from veriground.scorers import registry
from veriground.scorers.scorer import Resources
from veriground.vision.scene import Scene

_MODIFIER_WEIGHT = 0.4
"""In a phrase's vector, what any other word counts beside the head noun."""


def needs_reading(plan: Plan) -> bool:
    """Whether the phrase may say more than its checked words do: a garment may mean its wearer."""
    # A colour goes unchecked on a grey picture, where reading it would tell nothing either.
    unread = any(term.word not in SHADES for term in plan.unchecked)
    return unread or bool(plan.stand_ins) or not plan.known or plan.head.kind in WORN


class Searcher:
    """`detector` names a zero-shot detector that is to judge the nouns, on `device`."""

    def __init__(
        self, model: Model, text: TextEncoder, device: str = "cpu", detector: str | None = None
    ) -> None:
        self.model, self.text = model, text
        resources = Resources(vars(model), text, device, detector)
        self.scorers = [kind(resources) for kind in registry.SCORERS]

    def _planned(self, phrase: str, scene: Scene | None) -> tuple[Plan, PlannedThing]:
        kinds = self.model.entity.kinds
        return Planner(self.scorers, kinds, scene).plan(parse(phrase, kinds))

    def plan(self, phrase: str, scene: Scene | None = None) -> Plan:
        return self._planned(phrase, scene)[0]

    def search(
        self, scene: Scene, phrase: str, fusion: str = "conjunction", boxes: Array | None = None
    ) -> ScoredPhrase:
        """Judges the Scene's own boxes, after the given (N, 4) `boxes` or else those proposed."""
        plan, planned = self._planned(phrase, scene)
        if boxes is None:
            candidates = proposers.proposed(scene, planned.claims[0])
        else:
            candidates = proposers.given(scene, boxes)
        return Judge(self.model.calibration, fusion).score(plan, planned, candidates)

    def phrase_vectors(self, plans: Sequence[Plan]) -> list[Array]:
        """The text network's own."""
        return self.text.embed_all(" ".join(plan.phrase.lower().split()) for plan in plans)

    def ranking_vector(self, plan: Plan) -> Array:
        """(512,) the sum of the words' vectors ranks as well as the text network's, and costs
        nothing."""
        if needs_reading(plan):
            return self.phrase_vectors([plan])[0]
        model, total = self.model, np.zeros(512, np.float32)
        for thing in plan.head.things():
            word = thing.noun.word
            if word in PERSON_WORDS:
                noun = model.attribute.vector(word)
            else:
                noun = model.entity.noun(word, self.text).vector
            total += noun * (1 if thing is plan.head else _MODIFIER_WEIGHT)
            for part, terms in ((model.attribute, thing.attributes), (model.colour, thing.colours)):
                for term in terms:
                    total += _MODIFIER_WEIGHT * part.vector(term.word) * (not term.negated)
        return unit(total)

    def rank(self, scored: ScoredPhrase) -> Array:
        return self.model.ranker.rank(scored, self.ranking_vector(scored.plan))

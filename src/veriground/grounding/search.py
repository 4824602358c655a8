"""One phrase on one Scene: plan its claims, propose boxes, judge them, rank them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from veriground.core.boxes import Array
from veriground.core.coco import COCO_CLASSES
from veriground.core.maths import unit
from veriground.grounding import preferences, proposers, ranker, shortlist, whole_phrase
from veriground.grounding.calibration import Calibration
from veriground.grounding.judge import Judge
from veriground.grounding.model import Model
from veriground.grounding.plan import Plan, PlannedThing
from veriground.grounding.planner import Planner
from veriground.grounding.scored import Fits, ScoredPhrase
from veriground.grounding.texts import as_read
from veriground.language.parser import parse
from veriground.language.people import IsPrivate
from veriground.language.words import PERSON_WORDS, SHADES, WORN
from veriground.runtime.text import TextEncoder
from veriground.scorers import registry
from veriground.scorers.open.base import SCALE, is_open, text_logits, text_vectors
from veriground.scorers.open.people import is_private
from veriground.scorers.open.rivals import any_of, noun_text, quality_text
from veriground.scorers.open.something import SomethingScorer
from veriground.scorers.scorer import Resources
from veriground.vision.candidates import Candidates
from veriground.vision.embeddings import stored_embeddings
from veriground.vision.scene import Scene
from veriground.vision.tiles import first_look, is_tiled

_KEPT_PLANS = 1024
_PLAINLY_ABSENT = -3.5
"""One of DETR's classes, asked bare, with a lower logit on all the detectors' boxes. Further boxes
would not change the verdict, and the ranker would have nothing to choose among."""
_IN_DOUBT = (-3.5, 6.0)
"""Outside these logits a phrase is not read whole, as that would seldom change its verdict."""
_SHARP = 4
"""Turns a noun's logits into ranks, which weigh the votes on where its box lies."""
_MODIFIER_WEIGHT = 0.4
"""In a phrase's vector, what any other word counts beside the head noun."""


def _is_bare_class(plan: Plan) -> bool:
    return plan.head.terms() == [plan.head.noun] and plan.head.noun.word in COCO_CLASSES


def _is_plainly_absent(scored: ScoredPhrase) -> bool:
    return _is_bare_class(scored.plan) and bool(scored.logits.max() < _PLAINLY_ABSENT)


class Searcher:
    """`detector` names a zero-shot detector that is to judge the nouns, on `device`. With
    `siglip`, SigLIP 2's text tower, any word is judged on a Scene that has its embeddings."""

    def __init__(
        self,
        model: Model,
        text: TextEncoder,
        device: str = "cpu",
        detector: str | None = None,
        siglip: TextEncoder | None = None,
    ) -> None:
        self.model, self.text, own_words = model, text, model.own_words
        self._screen = partial(is_private, siglip) if siglip else None
        self._parsed = lru_cache(_KEPT_PLANS)(lambda phrase, by: parse(phrase, own_words, by))
        self._for_any_picture = lru_cache(_KEPT_PLANS)(lambda phrase: self._plan(phrase, None))
        self.resources = Resources(model.parts, text, device, detector, siglip)
        self.scorers = [kind(self.resources) for kind in registry.SCORERS]

    def calibration(self, scene: Scene | None) -> Calibration:
        opened = self.model.open_calibration if is_open(self.resources, scene) else None
        return opened or self.model.calibration

    def screen(self, scene: Scene | None = None) -> IsPrivate | None:
        """The rule on people for unfamiliar words, wherever such words can be judged."""
        return self._screen if is_open(self.resources, scene) or self.resources.detector else None

    def planned(self, phrase: str, scene: Scene | None) -> tuple[Plan, PlannedThing]:
        return self._plan(phrase, scene) if scene else self._for_any_picture(phrase)

    def _plan(self, phrase: str, scene: Scene | None) -> tuple[Plan, PlannedThing]:
        planner = Planner(self.scorers, self.model.entity.kinds, scene)
        return planner.plan(self._parsed(phrase, self.screen(scene)))

    def plan(self, phrase: str, scene: Scene | None = None) -> Plan:
        return self.planned(phrase, scene)[0]

    def search(
        self, scene: Scene, phrase: str, fusion: str = "conjunction", boxes: Array | None = None
    ) -> ScoredPhrase:
        """Judges the Scene's own boxes, after the given (N, 4) `boxes` or else those proposed."""
        plan, planned = self.planned(phrase, scene)
        if boxes is not None:
            return self._judged(plan, planned, proposers.given(scene, boxes), fusion)
        if _is_bare_class(plan) and not is_tiled(scene):
            scored = self._judged(plan, planned, proposers.detected(scene), fusion)
            if _is_plainly_absent(scored):
                return scored
        return self._judged(plan, planned, proposers.proposed(scene, planned.claims[0]), fusion)

    def verify(self, scene: Scene, phrase: str, fusion: str, box: Array) -> ScoredPhrase:
        """The first of its candidates is the (1, 4) box."""
        plan, planned = self.planned(phrase, scene)
        if plan.head.is_several or plan.head.noun.negated:  # The box is round several, or none.
            return self._judged(plan, planned, proposers.given(scene, box), fusion)
        return self._judged(plan, planned, proposers.to_verify(first_look(scene), box), fusion)

    def _judged(
        self, plan: Plan, planned: PlannedThing, candidates: Candidates, fusion: str
    ) -> ScoredPhrase:
        calibration = self.calibration(candidates.scene)
        judge = Judge(calibration, fusion, self.model.looks, self.model.duplicates)
        scored = judge.score(plan, planned, candidates)
        if fusion != "conjunction" or not (fits := self._fits(scored)):
            return scored
        read = replace(judge, fits=fits).score(plan, planned, candidates)
        return read._replace(word_by_word=scored)

    def _fits(self, scored: ScoredPhrase) -> Fits:
        # No caption is like "what is he holding?", and reading it whole makes the verdict worse.
        asks = scored.head.noun.claim.is_something and any(x.verb for x in scored.plan.head.links)
        if asks or not is_open(self.resources, scored.scene):
            return {}
        if not whole_phrase.can_be_read_whole(scored, self.model.taught):
            return whole_phrase.piece_fits(scored, self.resources, self.model.attribute.kinds)
        worth = self._worth_reading_whole(scored)
        return whole_phrase.word_fits(scored, self.resources) if worth else {}

    def _worth_reading_whole(self, scored: ScoredPhrase) -> bool:
        """It takes the text network, which "a man in a red shirt" can do without."""
        return _IN_DOUBT[0] < scored.logits.max() < _IN_DOUBT[1] and (
            whole_phrase.tells_how_things_lie(scored.plan) or self.needs_reading(scored.plan)
        )

    def needs_reading(self, plan: Plan) -> bool:
        """Whether the phrase says more than the words that the parts have vectors for. A garment
        may, as it can mean its wearer."""
        # A colour goes unchecked on a grey picture, where reading it would tell nothing either.
        unread = any(term.word not in SHADES for term in plan.unchecked)
        for thing in plan.head.things():
            unread |= not (
                thing.noun.word in PERSON_WORDS or self.model.entity.knows(thing.noun.word)
            )
            unread |= any(term.word not in self.model.attribute.kinds for term in thing.attributes)
            unread |= any(link.verb for link in thing.links)
        return unread or bool(plan.stand_ins) or not plan.known or plan.head.kind in WORN

    def phrase_vectors(self, plans: Sequence[Plan]) -> list[Array]:
        """The text network's own."""
        return self.text.embed_all(map(as_read, plans))

    def ranking_vector(self, plan: Plan) -> Array:
        """(512,) the sum of the words' vectors ranks as well as the text network's, and costs
        nothing."""
        if self.needs_reading(plan):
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

    def siglip_logits(self, scored: ScoredPhrase) -> Array | None:
        """(K, 2) of the whole phrase and of its head noun, for the Scene's stored embeddings."""
        if not is_open(self.resources, scored.scene):
            return None
        head, noun = scored.plan.head, noun_text(scored.head.noun.claim.word)
        bare = head.terms() == [head.noun] and head.noun.word not in PERSON_WORDS
        phrase = noun if bare else as_read(scored.plan)
        return text_logits(self.resources, scored.scene, [phrase, noun])

    def _ranking_logits(self, scored: ScoredPhrase) -> Array | None:
        """`siglip_logits`. For common words, their shipped vectors' sum stands for the phrase."""
        plan = scored.plan
        if not is_open(self.resources, scored.scene) or self.needs_reading(plan):
            return self.siglip_logits(scored)
        shares = defaultdict(float, {noun_text(scored.head.noun.claim.word): 0.0})
        for thing in plan.head.things():
            word, anything = thing.noun.word, any_of(thing.kind)
            name = quality_text("", word) if word in PERSON_WORDS else noun_text(word)
            shares[name] += 1 if thing is plan.head else _MODIFIER_WEIGHT
            # A colour or an attribute adds the difference that it makes to a text.
            for term in (each for each in (*thing.attributes, *thing.colours) if not each.negated):
                shares[quality_text(term.word, anything)] += 1
                shares[quality_text("", anything)] -= 1
        vectors = text_vectors(self.resources, list(shares))
        both = np.array([unit(np.array([*shares.values()], "f") @ vectors), vectors[0]])
        return np.asarray(stored_embeddings(scored.scene) @ both.T * SCALE)

    def ranker_inputs(self, scored: ScoredPhrase) -> tuple[Array, dict[str, Array]]:
        """The rows of the shortlist, and what the rankers see of each."""
        scored = scored.word_by_word or scored
        rows, vector = shortlist.best_boxes(scored.head), self.ranking_vector(scored.plan)
        return rows, self.model.ranker.inputs(scored, rows, vector, self._ranking_logits(scored))

    def rank(self, scored: ScoredPhrase) -> Array:
        """(N,) a score for each candidate; those off the shortlist come last."""
        scored = scored.word_by_word or scored
        head = scored.head
        if is_tiled(scored.scene) and scored.is_bare_noun:
            return head.noun.logits * _SHARP  # The ranker knows only one look, and would do worse.
        if _is_plainly_absent(scored):
            return head.noun.logits * _SHARP
        if isinstance(head.noun.scorer, SomethingScorer):
            return preferences.of_something(head) * _SHARP
        (rows, x), ranks = self.ranker_inputs(scored), scored.head.lenient - 100
        corrector = self.model.open_ranker if "open" in x else None
        ranks[rows] = ranker.open_forward(corrector.weights, x) if corrector else x["base"]
        return np.asarray(ranks + preferences.corrections(head, self.model.colour))

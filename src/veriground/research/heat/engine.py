"""From a Reading of heat maps to a Result."""

import numpy as np

from veriground.core.boxes import Array, to_pixels
from veriground.core.errors import InputError
from veriground.core.maths import logit, probability, sigmoid
from veriground.core.result import Evidence, Match, Result
from veriground.grounding.answer import build_result
from veriground.grounding.explanation import Maps, Panel
from veriground.grounding.fusion import conjunction, fuse
from veriground.grounding.plan import Plan
from veriground.grounding.policy import Policy
from veriground.grounding.survey import Survey, whole_picture
from veriground.language.query import Term
from veriground.language.words import SHADES
from veriground.research.heat.backbones import BackboneEncoder
from veriground.research.heat.model import HeatModel
from veriground.research.heat.search import MODULES, HeatSearcher, Reading, Word
from veriground.runtime.text import PlainTextEncoder
from veriground.vision.scene import Scene

Scored = list[tuple[Word, Array]]
"""Each word with its calibrated logit on the chosen box."""


def _whole(scored: Scored, fusion: str, allowance: float) -> float:
    if fusion == "conjunction":
        return probability(conjunction([x for _, x in scored]) + allowance)
    entity, attributes, colours = (
        [sigmoid(x) for word, x in scored if word.module == name] for name in MODULES
    )
    return probability(float(logit(fuse(fusion, entity[0], attributes, colours))))


def _by_term(scored: Scored, plan: Plan, allowance: float) -> dict[Term, tuple[float, str]]:
    """Each typed word's score and module. "Man" has two, and answers for the weaker."""
    found: dict[Term, tuple[float, str]] = {}
    for word, x in sorted(scored, key=lambda each: each[0].term.span):
        if word.term.text and word.term not in plan.unchecked:
            own = probability(float(x) + allowance), word.module
            found[word.term] = min(own, found.get(word.term, own))
    return found


def _reason(plan: Plan, failed: list[str]) -> str:
    if plan.known:
        return "".join(f'"{text}" does not hold where the phrase fits best.' for text in failed)
    if plan.unknown:
        word = plan.unknown[0].text
        return f'"{word}" is not a word that this model knows; see: veriground words'
    return "A heat-map model cannot judge a denial or a choice."


class HeatEngine:
    def __init__(self, searcher: HeatSearcher) -> None:
        self.searcher = searcher

    def prepare(self, phrases: list[str]) -> None:
        """Nothing: heat maps have no use for a whole phrase's vector."""

    def plan(self, phrase: str) -> Plan:
        return self.searcher.plan(phrase)[0]

    def vocabulary(self) -> dict[str, list[str]]:
        entity, attribute = self.searcher.model.entity, self.searcher.model.attribute
        nouns, attributes = sorted(entity.nouns), sorted(attribute.kinds)
        return {"entities": nouns, "attributes": attributes, "colours": sorted(SHADES)}

    def answer(self, scene: Scene, phrase: str, policy: Policy) -> Result:
        reading = self.searcher.read(scene, phrase)
        box = self.searcher.locate(reading, reading.fused(policy.fusion))
        return self._judged(scene, reading, box, policy)

    def survey(self, scene: Scene, phrase: str, policy: Policy) -> Survey:
        result = self.answer(scene, phrase, policy)
        return Survey(result, whole_picture(result), 0.0)

    def verify(self, scene: Scene, phrase: str, box: Array, policy: Policy) -> Result:
        return self._judged(scene, self.searcher.read(scene, phrase), box[0], policy)

    def _judged(self, scene: Scene, reading: Reading, box: Array, policy: Policy) -> Result:
        plan, calibration = reading.plan, self.searcher.model.calibration
        raws = zip(reading.words, reading.raw(box), strict=True)
        scored = [(w, np.array(calibration.word(reading.group(w), raw, 0))) for w, raw in raws]
        allowance, least = calibration.allowance(len(scored)), policy.threshold
        score = _whole(scored, policy.fusion, allowance) if plan.known else 0.5
        verdict = policy.verdict(score, plan.known)
        found, terms = verdict == "found", _by_term(scored, plan, allowance)
        failed = sorted(terms, key=terms.__getitem__)[: verdict == "absent"]
        evidence = [
            Evidence(t.text, t.span, module, found or (own >= least and t not in failed), own)
            for t, (own, module) in terms.items()
        ]
        pixels, words = to_pixels(box, scene.width, scene.height), [term.text for term in failed]
        matches, reason = [Match(pixels, score)] * found, _reason(plan, words)
        return build_result(scene, plan, policy, score, matches, pixels, evidence, words, reason)

    def maps(self, scene: Scene, phrase: str, policy: Policy) -> tuple[Result, Maps, Panel | None]:
        reading = self.searcher.read(scene, phrase)
        maps = {word.term.span: word.heat for word in reading.words}
        together = Panel(reading.fused(policy.fusion), "the map that was boxed")
        return self.answer(scene, phrase, policy), maps, together


def start(
    model: HeatModel, device: str, fast: bool, entity: str | None
) -> tuple[HeatEngine, BackboneEncoder]:
    if entity:
        raise InputError("a heat-map model cannot take another entity module")
    if fast:
        raise InputError("a heat-map model has no fast setting: it sees the size it was trained at")
    encoder = BackboneEncoder(model.backbone, model.detector, device)
    return HeatEngine(HeatSearcher(model, PlainTextEncoder(device))), encoder


load = HeatModel.load

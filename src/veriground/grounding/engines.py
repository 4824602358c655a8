"""Loads either sort of model, with what it takes to run it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from veriground.core.boxes import Array
from veriground.core.errors import InputError
from veriground.core.files import PathLike
from veriground.core.result import Result
from veriground.grounding.answer import answer
from veriground.grounding.explanation import Maps, Panel
from veriground.grounding.model import Model
from veriground.grounding.policy import Policy
from veriground.grounding.search import Searcher, needs_reading
from veriground.grounding.survey import Survey, instances
from veriground.grounding.verification import verdict_on
from veriground.grounding.vocabulary import Plan
from veriground.grounding.word_maps import word_maps
from veriground.research.heat.backbones import BackboneEncoder
from veriground.research.heat.engine import HeatEngine
from veriground.research.heat.model import HeatModel
from veriground.research.heat.search import HeatSearcher
from veriground.runtime.cores import usable_cores
from veriground.runtime.detectors import ZeroShotDetector
from veriground.runtime.text import PlainTextEncoder, TextEncoder
from veriground.scorers.zero_shot import KeepingPixels, OpenEntity
from veriground.vision.encoder import Encoder, Encoding
from veriground.vision.regions import unpack
from veriground.vision.scene import Scene

_TEXT_THREADS = 4
"""The text network is bound by reading its weights, not by arithmetic."""


class Engine(Protocol):
    def prepare(self, phrases: list[str]) -> None:
        """Do at once, for several phrases, what would otherwise be done for each."""

    def answer(self, scene: Scene, phrase: str, policy: Policy) -> Result: ...

    def verify(self, scene: Scene, phrase: str, box: Array, policy: Policy) -> Result: ...

    def plan(self, phrase: str) -> Plan: ...

    def survey(self, scene: Scene, phrase: str, policy: Policy) -> Survey: ...

    def maps(self, scene: Scene, phrase: str, policy: Policy) -> tuple[Result, Maps, Panel | None]:
        """The answer, with each word's heat map and that of them all."""


class RegionEngine:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher

    def prepare(self, phrases: list[str]) -> None:
        plans = []
        for phrase in phrases:
            with suppress(InputError):  # Its own answer will say what is wrong.
                plans.append(self.plan(phrase))
        self.searcher.phrase_vectors(list(filter(needs_reading, plans)))

    def answer(self, scene: Scene, phrase: str, policy: Policy) -> Result:
        plan = self.searcher.plan(phrase, scene.monochrome)
        # Only the ranker needs the phrase's vector, so another core makes it meanwhile.
        with ThreadPoolExecutor(1) as pool:
            if needs_reading(plan):
                pool.submit(self.searcher.ranking_vector, plan)  # If it fails, so will `rank`.
            search = self.searcher.search(scene, plan, policy.fusion)
        return answer(search, self.searcher.rank(search), policy)

    def verify(self, scene: Scene, phrase: str, box: Array, policy: Policy) -> Result:
        plan = self.searcher.plan(phrase, scene.monochrome)
        return verdict_on(self.searcher.score(scene, plan, box, policy.fusion), policy)

    def plan(self, phrase: str) -> Plan:
        return self.searcher.plan(phrase)

    def survey(self, scene: Scene, phrase: str, policy: Policy) -> Survey:
        search = self.searcher.search(scene, phrase, policy.fusion)
        result = answer(search, self.searcher.rank(search), policy)
        likeness = unpack(scene).logits(self.searcher.phrase_vectors([search.plan])[0]).max()
        return Survey(result, instances(search, result), round(float(likeness), 3))

    def maps(self, scene: Scene, phrase: str, policy: Policy) -> tuple[Result, Maps, Panel | None]:
        search = self.searcher.search(scene, phrase, policy.fusion)
        result = answer(search, self.searcher.rank(search), policy)
        return result, *word_maps(self.searcher, search, result, policy.fusion)


def load_model(weights: PathLike | None) -> Model | HeatModel:
    if weights is not None and (Path(weights) / "backbone.json").exists():
        return HeatModel.load(Path(weights))
    return Model.load(weights)


def start(
    model: Model | HeatModel, device: str, fast: bool, entity: str | None = None
) -> tuple[Engine, Encoding]:
    if isinstance(model, Model):
        text = TextEncoder(device, threads=min(max(usable_cores() - 1, 1), _TEXT_THREADS))
        regions: Encoding = Encoder(device, fast=fast)
        if entity:
            gain, offset, _ = model.calibration.settings["groups"]["entity"]
            nouns = OpenEntity(model.entity, ZeroShotDetector(entity, device), -offset / gain)
            model = replace(model, entity=nouns)
            regions = KeepingPixels(regions)
        return RegionEngine(Searcher(model, text)), regions
    if entity:
        raise InputError("a heat-map model cannot take another entity module")
    if fast:
        raise InputError("a heat-map model has no fast setting: it sees the size it was trained at")
    encoder = BackboneEncoder(model.backbone, model.detector, device)
    return HeatEngine(HeatSearcher(model, PlainTextEncoder(device))), encoder

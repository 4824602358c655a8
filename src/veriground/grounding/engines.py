"""Loads either sort of model, with what it takes to run it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from PIL import Image

from veriground.core.errors import InputError
from veriground.core.files import PathLike
from veriground.core.result import Result
from veriground.grounding.answer import answer
from veriground.grounding.heat_answer import HeatEngine
from veriground.grounding.heat_model import HeatModel
from veriground.grounding.heat_search import HeatSearcher
from veriground.grounding.model import Model
from veriground.grounding.policy import Policy
from veriground.grounding.search import Searcher
from veriground.grounding.word_maps import explanation
from veriground.runtime.cores import usable_cores
from veriground.runtime.text import PlainTextEncoder, TextEncoder
from veriground.vision.backbones import BackboneEncoder
from veriground.vision.encoder import Encoder, Encoding
from veriground.vision.scene import Scene

_TEXT_THREADS = 4
"""The text network is bound by reading its weights, not by arithmetic."""


class Engine(Protocol):
    def prepare(self, phrases: list[str]) -> None:
        """Do at once, for several phrases, what would otherwise be done for each."""

    def answer(self, scene: Scene, phrase: str, policy: Policy) -> Result: ...

    def explain(self, scene: Scene, phrase: str, policy: Policy) -> Image.Image: ...


class RegionEngine:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher

    def prepare(self, phrases: list[str]) -> None:
        self.searcher.phrase_vectors(phrases)

    def answer(self, scene: Scene, phrase: str, policy: Policy) -> Result:
        # Only the ranker needs the phrase's vector, so another core makes it meanwhile.
        with ThreadPoolExecutor(1) as pool:
            if not self.searcher.has_vector(phrase):
                pool.submit(self.prepare, [phrase])  # If this fails, so will `rank`, aloud.
            search = self.searcher.search(scene, phrase, policy.fusion)
        return answer(search, self.searcher.rank(search), policy)

    def explain(self, scene: Scene, phrase: str, policy: Policy) -> Image.Image:
        search = self.searcher.search(scene, phrase, policy.fusion)
        result = answer(search, self.searcher.rank(search), policy)
        return explanation(self.searcher, search, result, policy.fusion)


def load_model(weights: PathLike | None) -> Model | HeatModel:
    if weights is not None and (Path(weights) / "backbone.json").exists():
        return HeatModel.load(Path(weights))
    return Model.load(weights)


def start(model: Model | HeatModel, device: str, fast: bool) -> tuple[Engine, Encoding]:
    if isinstance(model, Model):
        text = TextEncoder(device, threads=min(max(usable_cores() - 1, 1), _TEXT_THREADS))
        return RegionEngine(Searcher(model, text)), Encoder(device, fast=fast)
    if fast:
        raise InputError("a heat-map model has no fast setting: it sees the size it was trained at")
    encoder = BackboneEncoder(model.backbone, model.detector, device)
    return HeatEngine(HeatSearcher(model, PlainTextEncoder(device))), encoder

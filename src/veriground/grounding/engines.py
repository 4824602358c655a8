"""Loads either sort of model, with what it takes to run it."""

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
from veriground.runtime.text import PlainTextEncoder, TextEncoder
from veriground.vision.backbones import BackboneEncoder
from veriground.vision.encoder import Encoder, Encoding
from veriground.vision.scene import Scene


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
        return RegionEngine(Searcher(model, TextEncoder(device))), Encoder(device, fast=fast)
    if fast:
        raise InputError("a heat-map model has no fast setting: it sees the size it was trained at")
    encoder = BackboneEncoder(model.backbone, model.detector, device)
    return HeatEngine(HeatSearcher(model, PlainTextEncoder(device))), encoder

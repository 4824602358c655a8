"""What a Grounder does with a Scene and a phrase, and how a folder of weights comes to do it."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from veriground.core.boxes import Array
from veriground.core.errors import InputError
from veriground.core.files import PathLike
from veriground.core.result import Result
from veriground.grounding.answer import answer
from veriground.grounding.colour_questions import with_colour
from veriground.grounding.explanation import Maps, Panel
from veriground.grounding.model import Model
from veriground.grounding.plan import Plan
from veriground.grounding.policy import Policy
from veriground.grounding.scored import ScoredPhrase
from veriground.grounding.search import Searcher
from veriground.grounding.signs import or_lettering
from veriground.grounding.survey import Survey, instances
from veriground.grounding.verification import verdict_on
from veriground.grounding.word_maps import word_maps
from veriground.runtime.cores import usable_cores
from veriground.runtime.siglip_text import SiglipTextEncoder
from veriground.runtime.text import TextEncoder
from veriground.vision.encoder import Encoder, Encoding
from veriground.vision.regions import unpack
from veriground.vision.scene import Scene

_OTHER_MODELS = {"backbone.json": "veriground.research.heat.engine"}
"""A folder that holds such a file is opened by that module's `load`, and run by its `start`.
Its model has a `calibration`, and the file's name as its `marker`."""
_SIGLIP_LIKENESS = 1 / 3
"""Puts SigLIP 2's logit for a whole picture on the scale of a word's."""
_HOPELESS = -5.8
"""A noun with a lower logit is not worth a closer look."""
_TEXT_THREADS = 4
"""The text network is bound by reading its weights, not by arithmetic."""


class Engine:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher

    def plan(self, phrase: str) -> Plan:
        return self.searcher.plan(phrase)

    def vocabulary(self) -> dict[str, list[str]]:
        listed = defaultdict[str, set[str]](set)
        for scorer in self.searcher.scorers:
            for heading, words in scorer.vocabulary().items():
                listed[heading].update(words)
        return {heading: sorted(words) for heading, words in listed.items()}

    def prepare(self, phrases: list[str]) -> None:
        """Do at once, for several phrases, what would otherwise be done for each."""
        plans = []
        for phrase in phrases:
            with suppress(InputError):  # Its own answer will say what is wrong.
                plans.append(self.plan(phrase))
        self.searcher.phrase_vectors(list(filter(self.searcher.needs_reading, plans)))

    def answer(self, scene: Scene, phrase: str, policy: Policy) -> Result:
        # Only the ranker needs the phrase's vector, so another core makes it meanwhile.
        with ThreadPoolExecutor(1) as pool:
            if self.searcher.needs_reading(plan := self.plan(phrase)):
                pool.submit(self.searcher.ranking_vector, plan)  # If it fails, so will `rank`.
            scored = self._search(scene, phrase, policy.fusion)
        return self._result(scored, policy)

    def _result(self, scored: ScoredPhrase, policy: Policy) -> Result:
        result = answer(scored, self.searcher.rank(scored), policy)
        return with_colour(result, scored, self.searcher.scorers)

    def _search(self, scene: Scene, phrase: str, fusion: str) -> ScoredPhrase:
        return or_lettering(self.searcher, self.searcher.search(scene, phrase, fusion), fusion)

    def doubtful_box(self, scene: Scene, phrase: str) -> Array | None:
        """(4,) where the head noun fits best, if it is neither found nor ruled out."""
        head = self.searcher.search(scene, phrase).head
        logits = head.noun.logits
        return head.candidates.pixels[logits.argmax()] if _HOPELESS < logits.max() < 0 else None

    def verify(self, scene: Scene, phrase: str, box: Array, policy: Policy) -> Result:
        return verdict_on(self.searcher.verify(scene, phrase, policy.fusion, box), policy)

    def survey(self, scene: Scene, phrase: str, policy: Policy) -> Survey:
        scored = self._search(scene, phrase, policy.fusion)
        result = self._result(scored, policy)
        if (siglip := self.searcher.siglip_logits(scored)) is not None:
            likeness = siglip[0, 0] * _SIGLIP_LIKENESS
        else:
            likeness = unpack(scene).logits(self.searcher.phrase_vectors([scored.plan])[0]).max()
        return Survey(result, instances(scored, result), round(float(likeness), 3))

    def maps(self, scene: Scene, phrase: str, policy: Policy) -> tuple[Result, Maps, Panel | None]:
        """The answer, with each word's heat map and that of them all."""
        scored = self._search(scene, phrase, policy.fusion)
        result = self._result(scored, policy)
        return result, *word_maps(scored, result, policy.fusion)


def load_model(weights: PathLike | None) -> Any:
    """A `Model`, or one of `_OTHER_MODELS`."""
    for marker, module in _OTHER_MODELS.items():
        if weights is not None and (Path(weights) / marker).exists():
            return import_module(module).load(Path(weights))
    return Model.load(weights)


def start(
    model: Any, device: str, fast: bool, entity: str | None = None
) -> tuple[Engine, Encoding]:
    if not isinstance(model, Model):
        return import_module(_OTHER_MODELS[model.marker]).start(model, device, fast, entity)
    text = TextEncoder(device, threads=min(max(usable_cores() - 1, 1), _TEXT_THREADS))
    siglip = None if fast else SiglipTextEncoder(device)
    return Engine(Searcher(model, text, device, entity, siglip)), Encoder(device, fast=fast)

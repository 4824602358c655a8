"""How well each of a data set's classes fits each box of a photo."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.core.errors import InputError
from veriground.core.maths import unit
from veriground.grounding import proposers
from veriground.grounding.engine import Engine
from veriground.grounding.grounder import Grounder, engine_of
from veriground.grounding.judge import Judge
from veriground.grounding.plan import Plan, PlannedThing
from veriground.grounding.search import Searcher
from veriground.language import lexicon
from veriground.runtime.cores import single_blas_thread
from veriground.vision.embeddings import has_embeddings, mixing, stored_embeddings
from veriground.vision.regions import Regions, unpack
from veriground.vision.scene import Scene

_RUN_TOGETHER = {"tvmonitor": "tv", "diningtable": "dining table", "pottedplant": "potted plant"}
"""Pascal VOC's names."""
_PLACEHOLDERS = {"class", "label", "category", "cat", "type", "obj", "id", "unused"}
"""With a number, these name nothing."""
_MEANINGLESS = {"other", "others", "misc", "unknown", "background", "object", "objects", "item"}
_USUAL_DETECTION = -3.0
"""OWL-ViT's logit for an object that is barely there."""


class Opinion(NamedTuple):
    boxes: Array
    """(N, 4) in pixels."""
    logits: Array
    """(C, N) that each class is true of each box."""


class ClassScores(NamedTuple):
    """What a photo shows of C classes. It does not depend on the photo's labels."""

    judged: Opinion
    """As `find` would score the classes."""
    distinct: Array
    """(C, N) logits that each of its boxes is an instance, and no copy of a better box."""
    detected: Opinion
    """OWL-ViT's own. It is less sure what is there, but better at comparing classes on one box."""
    size: tuple[int, int]


def plain_name(name: str) -> str:
    """The words of a class name such as "trafficLight", "03_stop-sign" or "bat_(animal)"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\(.*?\)", " ", name))
    parts = re.findall(r"[^\W\d_]+", spaced.lower())
    text = " ".join(parts)
    numbered = text in _PLACEHOLDERS and name[-1].isdecimal()
    lettered = len(text) < 2 and text.isascii()
    return "" if numbered or lettered or text in _MEANINGLESS else _RUN_TOGETHER.get(text, text)


def searcher_of(grounder: Grounder) -> Searcher:
    if not isinstance(engine := engine_of(grounder), Engine):
        raise InputError("a heat-map model cannot check labels; leave out --weights")
    return engine.searcher


def class_phrases(
    grounder: Grounder, names: Sequence[str], given: Mapping[str, str]
) -> dict[str, str]:
    """The phrase of each class that can be judged by its name, or by the phrase `given` for it."""
    if unknown := [name for name in given if name not in names]:
        listed = ", ".join(names[:12]) + ", ..." * (len(names) > 12)
        raise InputError(f"there is no class {unknown[0]!r}; the classes are {listed}")
    found = {}
    for name in names:
        if phrase := given.get(name) or plain_name(name)[:200]:
            plan = _planned(searcher_of(grounder), phrase)[0]
            is_word = lexicon.knows(plan.head.noun.word.rpartition(" ")[2]) or plan.foreign
            whole = not (plan.head.noun.negated or plan.unchecked) and plan.head.noun.text
            if plan.known and not plan.withheld and (name in given or (is_word and whole)):
                found[name] = phrase
    return found


def withheld_classes(
    grounder: Grounder, names: Sequence[str], given: Mapping[str, str]
) -> list[str]:
    """Those that say of a person what no picture shows. Not even their looks are compared."""
    phrases = {name: given.get(name) or plain_name(name)[:200] for name in names}
    searcher = searcher_of(grounder)
    return [name for name, each in phrases.items() if each and _planned(searcher, each)[0].withheld]


@lru_cache(maxsize=4096)
def _planned(searcher: Searcher, phrase: str) -> tuple[Plan, PlannedThing]:
    return searcher.planned(phrase, None)


def class_scores(grounder: Grounder, scene: Scene, phrases: Sequence[str]) -> ClassScores:
    searcher, seen = searcher_of(grounder), unpack(scene)
    judge = Judge(searcher.calibration(scene), looks=searcher.model.looks)
    with single_blas_thread:
        candidates = proposers.detected(scene)
        fits, distinct = np.zeros((2, len(phrases), len(candidates)), np.float32)
        detected = np.zeros((len(phrases), len(seen.boxes)), np.float32)
        for row, phrase in enumerate(phrases):
            plan, planned = _planned(searcher, phrase)
            scored = judge.score(plan, planned, candidates)
            fits[row], distinct[row] = scored.logits, scored.head.distinct
            detected[row] = seen.logits(searcher.ranking_vector(plan)) - _USUAL_DETECTION
    judged, regions = Opinion(candidates.pixels, fits), Opinion(seen.boxes * seen.extent, detected)
    return ClassScores(judged, np.minimum(fits, distinct), regions, (scene.width, scene.height))


def looks(scene: Scene, boxes: Array) -> Array:
    """(N, D) unit vectors of how each box looks, whatever its class."""
    if not has_embeddings(scene):
        return unit(Regions(scene, boxes).embedding)
    return unit(mixing(scene, boxes / unpack(scene).extent) @ stored_embeddings(scene))

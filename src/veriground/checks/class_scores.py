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
from veriground.vision.embeddings import has_embeddings, mixing_weights, stored_embeddings
from veriground.vision.scene import Scene

_RUN_TOGETHER = {"tvmonitor": "tv", "diningtable": "dining table", "pottedplant": "potted plant"}
"""Pascal VOC's names."""
_PLACEHOLDERS = {"class", "label", "category", "cat", "type", "obj", "id"}
"""With a number, these name nothing."""
_MEANINGLESS = {"other", "others", "misc", "unknown", "background", "object", "objects", "item"}


class ClassScores(NamedTuple):
    """For N boxes, of which the first are the labels', and C classes."""

    boxes: Array
    """(N, 4) in pixels."""
    fits: Array
    """(C, N) logits that the class is true of the box."""
    distinct: Array
    """(C, N) logits that the box is an instance of the class, and no copy of a better box."""
    looks: Array
    """(labels, D) unit vectors of how each label's box looks, whatever its class."""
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
            if plan.known and (name in given or (is_word and whole)):
                found[name] = phrase
    return found


@lru_cache(maxsize=4096)
def _planned(searcher: Searcher, phrase: str) -> tuple[Plan, PlannedThing]:
    return searcher.planned(phrase, None)


def class_scores(
    grounder: Grounder, scene: Scene, phrases: Sequence[str], boxes: Array
) -> ClassScores:
    """On the (L, 4) `boxes` and the Scene's own. The phrases share one set of candidates."""
    searcher = searcher_of(grounder)
    with single_blas_thread:
        candidates, judge = (
            proposers.given(scene, boxes),
            Judge(searcher.calibration(scene), looks=searcher.model.looks),
        )
        fits, distinct = np.zeros((2, len(phrases), len(candidates)), np.float32)
        for row, phrase in enumerate(phrases):
            scored = judge.score(*_planned(searcher, phrase), candidates)
            fits[row], distinct[row] = (
                scored.logits,
                np.minimum(scored.logits, scored.head.distinct),
            )
        if has_embeddings(scene):
            looks = mixing_weights(candidates) @ stored_embeddings(scene)
        else:
            looks = candidates.each(lambda regions: regions.embedding)
    size = scene.width, scene.height
    return ClassScores(candidates.pixels, fits, distinct, unit(looks[: len(boxes)]), size)

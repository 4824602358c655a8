"""The words that some of an index's entries cannot judge, for want of embeddings or writing."""

import logging
from collections.abc import Sequence
from itertools import product

import numpy as np

from veriground.collection.store import Store
from veriground.collection.word_scores import WAS_READ
from veriground.core.boxes import Array
from veriground.grounding.engine import Engine
from veriground.grounding.examples import example_plan, examples_of
from veriground.grounding.grounder import Grounder, engine_of
from veriground.grounding.plan import Plan
from veriground.jobs.strictness import quoted, refusal, unchecked_words
from veriground.vision.embeddings import has_embeddings
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

Kinds = dict[Scene, Array]
"""For each kind of entry, a Scene that stands for it when a phrase is planned, and its rows."""
_MAPS = {
    "siglip_embeddings": (
        "encoded by an earlier release or with --fast; run veriground index again, without --fast"
    ),
    "writing": "not read for writing; run veriground index again, with --text",
}
"""The maps that an entry may lack, to the cause and the cure."""


def _stand_in(*maps: str) -> Scene:
    return Scene(None, 1, 1, False, "", {name: np.zeros(0) for name in maps})


def kinds_of(store: Store, ids: Array, sketched: Array | None = None) -> Kinds:
    """Those with embeddings come first. The `ids` must be in order."""
    sketched = np.isin(ids, store.sketched()) if sketched is None else sketched
    held, kinds = np.column_stack([sketched, store.column(WAS_READ, ids) > 0]), {}
    for kind in product((True, False), repeat=len(_MAPS)):
        if len(rows := np.flatnonzero((held == kind).all(axis=1))):
            kinds[_stand_in(*(name for name, has in zip(_MAPS, kind, strict=True) if has))] = rows
    return kinds


def plan_on(grounder: Grounder, phrase: str, kind: Scene) -> Plan:
    engine = engine_of(grounder)
    if phrase in examples_of(engine):
        return example_plan(phrase, has_embeddings(kind))
    return engine.searcher.plan(phrase, kind) if isinstance(engine, Engine) else engine.plan(phrase)


def check_entries(
    kinds: Kinds,
    grounder: Grounder,
    phrases: Sequence[str],
    allow_unchecked: bool,
    all_needed: bool = False,
) -> tuple[int, str]:
    """How many entries cannot judge a word that a better entry could, and a warning of it.

    Unless `allow_unchecked`, it refuses if no entry can, or if `all_needed` and one cannot.
    """

    def unchecked(*maps: str) -> list[str]:
        plans = (plan_on(grounder, phrase, _stand_in(*maps)) for phrase in phrases)
        return [word for plan in plans for word in unchecked_words(plan)]

    total, causes, words = sum(map(len, kinds.values())), [], list[str]()
    lacking: Kinds = {}
    for name, cause in _MAPS.items():
        without = {kind: rows for kind, rows in kinds.items() if name not in kind.maps}
        lost = unchecked(*(each for each in _MAPS if each != name)) if without else []
        if lost := [word for word in lost if word not in unchecked(*_MAPS)]:
            count = sum(map(len, without.values()))
            verb = "was" if count == 1 else "were"
            causes.append(f"{count} of the index's {total} pictures {verb} {cause}")
            words, lacking = words + lost, lacking | without
    if not words:
        return 0, ""
    count = sum(map(len, lacking.values()))
    if not allow_unchecked and (count == total or all_needed):
        raise refusal(words, "; ".join(causes))
    log.warning(warning := f"Not checked in every picture: {quoted(words)} ({'; '.join(causes)})")
    return count, warning

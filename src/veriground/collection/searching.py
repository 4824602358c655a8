"""The pictures of an index in which a phrase is true: a shortlist, then a check in full."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from veriground.collection.store import Entry, Store
from veriground.collection.word_scores import estimate, shipped
from veriground.core.boxes import Array, as_boxes
from veriground.core.errors import InputError
from veriground.core.maths import logit
from veriground.core.result import Result
from veriground.grounding.engine import Engine
from veriground.grounding.grounder import Grounder, engine_of, policy_of, prepare
from veriground.grounding.search import Searcher
from veriground.jobs.stamps import digest, ingredients
from veriground.jobs.strictness import strict
from veriground.language.words import COLOURS
from veriground.runtime.cores import side_by_side, single_blas_thread, usable_cores
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

TOP = 20
_SPARE = 40
"""How many more pictures are checked than are wanted, at most."""
_ERROR = 1.0
"""How far a picture's logit is taken to lie above its estimate, at most."""
_FRAMES_PER_CLIP = 3
_SAVED_TOGETHER = 500
_THREADS = 2


class Hit(NamedTuple):
    entry: Entry
    result: Result

    def to_dict(self) -> dict[str, Any]:
        when = {} if self.entry.time is None else {"time": self.entry.time}
        return self.result.to_dict() | when


class Columns:
    """A key's score for every entry. A taught word's are worked out from the Scenes, once."""

    def __init__(self, store: Store, grounder: Grounder, searcher: Searcher) -> None:
        self._store, self._grounder, self._searcher = store, grounder, searcher
        self.ids = store.ids()

    def _score(self, entry: int, phrase: str) -> float:
        with single_blas_thread:
            scored = self._searcher.search(self._store.scene(entry), phrase, boxes=as_boxes([]))
            return float(scored.logits.max())

    def __call__(self, key: str) -> Array:
        *before, noun = key.split("|")
        known = (*COLOURS, *shipped().attribute.kinds)
        if shipped().entity.knows(noun) and all(word in known or word.isdigit() for word in before):
            return self._store.column(key, self.ids)
        plan = self._searcher.plan(" ".join([*before, noun]))
        key += "#" + digest(ingredients(self._grounder))
        column, new = self._store.column(key, self.ids), self._store.ids(self._store.covered(key))
        if len(new):
            log.info("Scoring %r on %d pictures (once)", plan.phrase, len(new))
        for start in tqdm(range(0, len(new), _SAVED_TOGETHER), disable=None, leave=False):
            some = new[start : start + _SAVED_TOGETHER].tolist()
            scores = {entry: self._score(entry, plan.phrase) for entry in some}
            column[np.isin(self.ids, some)] = [s for n, s in scores.items() if n <= self.ids[-1]]
            with suppress(sqlite3.OperationalError):  # An index may be read-only.
                self._store.cover(key, scores)
        return column


def search(
    store: Store,
    grounder: Grounder,
    phrase: str,
    top: int | None = TOP,
    allow_unchecked: bool = False,
) -> list[Hit]:
    """Best first, with one frame for a clip. Without a `top`, every picture is checked."""
    grounder, engine = strict(grounder), engine_of(grounder)
    if not isinstance(engine, Engine):
        raise InputError("a heat-map model cannot search an index")
    plan, columns = engine.plan(phrase), Columns(store, grounder, engine.searcher)
    if not plan.known:
        return []
    prepare(grounder, [phrase])
    guesses, words = estimate(plan.head, columns)
    guesses = guesses + engine.searcher.model.calibration.allowance(words)
    hits: dict[str, Hit] = {}

    def ranked() -> list[Hit]:
        order = sorted(hits.values(), key=lambda hit: (-(hit.result.score or 0), hit.entry.name))
        return order[:top]

    def shortlist() -> Iterator[tuple[Entry, Scene]]:
        taken: Counter[str] = Counter()
        for row in np.argsort(-guesses, kind="stable"):
            (entry,) = store.entries(int(columns.ids[row]))
            if top:
                full = len(best := ranked()) == top
                bar = best[-1].result.score if full else policy_of(grounder).threshold
                if taken.total() >= top + _SPARE or guesses[row] + _ERROR < logit(bar or 0):
                    return
                if taken[entry.name] == _FRAMES_PER_CLIP:
                    continue
                taken[entry.name] += 1
            yield entry, store.scene(entry.id)

    def check(job: tuple[Entry, Scene]) -> Hit:
        return Hit(job[0], grounder.find(job[1], phrase))

    root = store.root
    with closing(side_by_side(check, shortlist(), min(usable_cores(), _THREADS))) as checked:
        for entry, result in checked:
            # On a picture without colour, "a red car" would match any car.
            complete = allow_unchecked or not result.unchecked
            old = hits[entry.name].result.score if entry.name in hits else 0
            if result.verdict == "found" and complete and (result.score or 0) > (old or 0):
                hits[entry.name] = Hit(entry, replace(result, image=str(root / entry.name)))
    return ranked()

"""The pictures of an index in which a phrase is true: a shortlist, then a check in full."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from veriground.collection.estimates import SketchEstimator, WordEstimator
from veriground.collection.gaps import WITHOUT_EMBEDDINGS
from veriground.collection.sketches import Sketches
from veriground.collection.store import REPAIR, UNSEEN, DamagedEntry, Entry, Store
from veriground.collection.word_scores import is_scored
from veriground.core.boxes import Array, as_boxes
from veriground.core.errors import InputError
from veriground.core.maths import logit
from veriground.core.result import Result
from veriground.grounding.engine import Engine
from veriground.grounding.grounder import Grounder, engine_of, policy_of, prepare
from veriground.grounding.plan import PlannedThing
from veriground.grounding.search import Searcher
from veriground.jobs.stamps import digest, ingredients
from veriground.jobs.strictness import strict
from veriground.runtime.cores import side_by_side, single_blas_thread, usable_cores
from veriground.scorers.open.base import is_open
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

TOP = 20
_SPARE = 40
"""How many more pictures are checked than are wanted, at most."""
_ERROR = 1.0
"""How far a picture's logit is taken to lie above its estimate, at most."""
_PATIENCE = 24
"""A shortlist from sketches ends after so many pictures in a row that are not among the best."""
_FRAMES_PER_CLIP = 3
_READ_TOGETHER = 512
_SAVED_TOGETHER = 500
_THREADS = 2


class Hit(NamedTuple):
    entry: Entry
    result: Result

    @property
    def score(self) -> float:
        return self.result.score or 0

    def to_dict(self) -> dict[str, Any]:
        when = {} if self.entry.time is None else {"time": self.entry.time}
        return self.result.to_dict() | when


def _scene(store: Store, entry: int) -> Scene | None:
    try:
        return store.scene(entry)
    except DamagedEntry as error:
        log.warning("Skipped: %s", error)
        return None


class Columns:
    """A key's score for every entry. A taught word's are worked out from the Scenes, once."""

    def __init__(self, store: Store, grounder: Grounder, searcher: Searcher) -> None:
        self._store, self._grounder, self._searcher = store, grounder, searcher
        self.ids, self._column = store.ids(), cache(self._read)

    def of(self, ids: Array) -> Callable[[str], Array]:
        """For only some of the entries."""
        rows = np.searchsorted(self.ids, ids)
        return lambda key: self._column(key)[rows]

    def _score(self, entry: int, phrase: str) -> float:
        if (scene := _scene(self._store, entry)) is None:
            return UNSEEN
        with single_blas_thread:
            return float(self._searcher.search(scene, phrase, boxes=as_boxes([])).logits.max())

    def _read(self, key: str) -> Array:
        if is_scored(key):
            return self._store.column(key, self.ids)
        plan = self._searcher.plan(key.replace("|", " "))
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


def _sketch_estimates(
    store: Store, columns: Columns, searcher: Searcher, planned: PlannedThing, ids: Array
) -> Array:
    """For entries that all have a sketch. Few are in memory at a time."""
    guesses = np.full(len(ids), UNSEEN, np.float32)
    for start in range(0, len(ids), _READ_TOGETHER):
        some = ids[start : start + _READ_TOGETHER]
        stored = store.sketches(int(some[0]), int(some[-1]))
        some = some[np.isin(some, list(stored))]  # `index` may be replacing entries meanwhile.
        is_whole = np.array([Sketches.is_whole(stored[entry]) for entry in some], bool)
        if not is_whole.all():  # They come first, and are checked in full.
            log.warning("%s: a sketch is damaged; %s", store.folder, REPAIR)
            guesses[np.searchsorted(ids, some[~is_whole])] = np.inf
            some = some[is_whole]
        if len(some):
            sketches = Sketches([stored[entry] for entry in some])
            estimator = SketchEstimator(columns.of(some), sketches, searcher.resources)
            guesses[np.searchsorted(ids, some)] = estimator.estimate(planned)
    return guesses


class _Best:
    """The hits so far, with one frame for a clip."""

    def __init__(self, top: int | None, threshold: float) -> None:
        self.top, self._threshold = top, threshold
        self._hits: dict[str, Hit] = {}
        self.misses = 0
        """How many pictures in a row have not got in."""

    def ranked(self) -> list[Hit]:
        hits = sorted(self._hits.values(), key=lambda hit: (-hit.score, hit.entry.name))
        return hits[: self.top]

    def bar(self) -> float:
        """The score that it takes to get in."""
        full = self.top and len(best := self.ranked()) == self.top
        return best[-1].score if full else self._threshold

    def offer(self, hit: Hit | None) -> None:
        self.misses = 0 if hit and hit.score >= self.bar() else self.misses + 1
        if hit:
            old = self._hits.get(hit.entry.name, hit)
            self._hits[hit.entry.name] = max(old, hit, key=lambda each: each.score)


def _shortlist(
    store: Store, ids: Array, guesses: Array, best: _Best, rough: bool
) -> Iterator[tuple[Entry, Scene]]:
    """The likeliest first, while it is worth going on. `rough` guesses are good only for their
    order, so the hits must tell when to stop."""
    taken: Counter[str] = Counter()
    best.misses = 0
    for row in np.argsort(-guesses, kind="stable"):
        if (entry := next(store.entries(int(ids[row])), None)) is None:
            continue  # `index` has just replaced it.
        if best.top:
            spent = best.misses >= _PATIENCE if rough else guesses[row] + _ERROR < logit(best.bar())
            if spent or taken.total() >= best.top + _SPARE:
                return
            if taken[entry.name] == _FRAMES_PER_CLIP:
                continue
            taken[entry.name] += 1
        if scene := _scene(store, entry.id):
            yield entry, scene


def search(
    store: Store,
    grounder: Grounder,
    phrase: str,
    top: int | None = TOP,
    allow_unchecked: bool = False,
) -> list[Hit]:
    """Best first, with one frame for a clip. Without a `top`, every picture is checked.

    Entries that cannot judge a word are passed over; `gaps.check_entries` tells of them.
    """
    grounder, engine = strict(grounder), engine_of(grounder)
    if not isinstance(engine, Engine):
        raise InputError("a heat-map model cannot search an index")
    searcher, root = engine.searcher, store.root
    columns, best = Columns(store, grounder, searcher), _Best(top, policy_of(grounder).threshold)
    if not len(columns.ids):
        raise InputError(f"{store.folder}: the index is empty; run veriground index again")
    sketched = np.isin(columns.ids, store.sketched()) & is_open(searcher.resources, None)

    def check(job: tuple[Entry, Scene]) -> Hit | None:
        result = grounder.find(job[1], phrase)
        # On a picture without colour, "a red car" would match any car.
        counts = result.verdict == "found" and (allow_unchecked or not result.unchecked)
        return Hit(job[0], replace(result, image=str(root / job[0].name))) if counts else None

    for rough in (True, False):
        ids = columns.ids[sketched == rough]
        plan, planned = searcher.planned(phrase, None if rough else WITHOUT_EMBEDDINGS)
        if not (len(ids) and plan.known and (allow_unchecked or not plan.unchecked)):
            continue
        prepare(grounder, [phrase])
        if not top:
            guesses = np.zeros(len(ids))
        elif rough:
            guesses = _sketch_estimates(store, columns, searcher, planned, ids)
        else:
            guesses = WordEstimator(columns.of(ids)).estimate(planned)
            guesses += searcher.model.calibration.allowance(planned.words())
        shortlist = _shortlist(store, ids, guesses, best, rough)
        with closing(side_by_side(check, shortlist, min(usable_cores(), _THREADS))) as checked:
            for hit in checked:
                best.offer(hit)
    return best.ranked()

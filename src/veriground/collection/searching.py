"""The pictures of an index in which a phrase is true: a shortlist, then a check in full."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from veriground.collection import shortlists
from veriground.collection.contents import Contents
from veriground.collection.estimates import column
from veriground.collection.gaps import plan_on
from veriground.collection.shortlists import Shortlist
from veriground.collection.store import Entry, Store
from veriground.core.boxes import Array
from veriground.core.maths import logit
from veriground.core.result import Result
from veriground.grounding.examples import examples_of
from veriground.grounding.grounder import Grounder, engine_of, policy_of, prepare
from veriground.runtime.cores import side_by_side, single_blas_thread, usable_cores
from veriground.vision.scene import Scene

_SPARE = 40
"""How many more pictures are checked than are wanted, at most."""
_ENOUGH_SPARE = 20
"""The same, once there are as many hits as are wanted, for a shortlist from sketches."""
_PATIENCE, _CLEAR_MISS, _CLEARLY_FALSE = 36, 3, 0.4
"""Such a shortlist also ends after so many pictures in a row that are not among the best. One
counts as so many if its score is below this."""
_ERROR = 1.0
"""How far a picture's logit is taken to lie above an estimate from word scores, at most."""
_FEWEST_NEAR, _SCORE_WEIGHT = 4, 1.5
"""So many of the nearest are checked at least, and their scores' logits count so much in order."""
_FRAMES_PER_CLIP = 3
_THREADS = 2


@dataclass(frozen=True)
class Hit:
    """A photo, or a clip's best frame, that a search gives."""

    name: str
    """The file's path within the indexed folder."""
    time: float | None
    """In seconds; None for a photo."""
    result: Result
    verified: bool
    """False for a picture that is listed only for being near the phrase."""
    entry: int
    """Its number in the index, until its file is encoded again."""

    @property
    def score(self) -> float:
        return self.result.score or 0

    def to_dict(self) -> dict[str, Any]:
        """The answer as JSON values, with a frame's `time`, and `verified` if that is false."""
        when = {} if self.time is None else {"time": self.time}
        return self.result.to_dict() | when | ({} if self.verified else {"verified": False})


class Hits(list[Hit]):
    """The verified hits by their scores, then any others, the nearest first."""

    searched = 0
    """In how many of the index's pictures the phrase could be looked for."""
    unjudged = 0
    """How many of its pictures must be indexed again to judge one of the words."""
    warning = ""
    """Names those words, and the cure."""
    ignored: tuple[str, ...] = ()
    """The words that were checked in none of the pictures."""


@dataclass
class _Search:
    store: Store
    contents: Contents
    grounder: Grounder
    phrase: str
    top: int | None
    allow_unchecked: bool

    def __post_init__(self) -> None:
        self._scores = cache(partial(column, self.store, self.grounder, self.contents.ids))
        self._root, self._misses = self.store.root, 0
        self._checked: dict[int, Hit] = {}
        self._best: dict[str, Hit] = {}

    def ranked(self) -> list[Hit]:
        return sorted(self._best.values(), key=lambda hit: (-hit.score, hit.name))[: self.top]

    def _is_full(self) -> bool:
        return self.top is not None and len(self._best) >= self.top

    def _bar(self) -> float:
        """The score that it takes to get in."""
        return self.ranked()[-1].score if self._is_full() else policy_of(self.grounder).threshold

    def shortlist(self, kind: Scene, rows: Array, top: int) -> Shortlist:
        engine, sketches = engine_of(self.grounder), self.contents.sketches
        with single_blas_thread:
            if example := examples_of(engine).get(self.phrase):
                if not sketches.present[rows[0]]:
                    return Shortlist(rows[:0], {})
                return shortlists.for_example(example, engine.searcher, sketches, rows, top)
            plans = engine.searcher.planned(self.phrase, kind)
            return shortlists.for_phrase(plans, engine.searcher, self._scores, sketches, rows, top)

    def entries(self, rows: Iterable[int]) -> Iterator[tuple[int, Entry]]:
        """With their places among the rows. One that `index` has just replaced is left out."""
        for place, row in enumerate(rows):
            yield from ((place, each) for each in self.store.entries(int(self.contents.ids[row])))

    def likely(self, shortlist: Shortlist, top: int) -> Iterator[Entry]:
        """While it is worth going on, which the hits so far help to tell."""
        taken, self._misses = Counter[str](), 0
        for place, entry in self.entries(shortlist.likely):
            if shortlist.estimates is not None:
                spent = shortlist.estimates[place] + _ERROR < logit(self._bar())
            else:
                enough = self._is_full() and taken.total() >= top + _ENOUGH_SPARE
                spent = enough or self._misses >= _PATIENCE
            if spent or taken.total() >= top + _SPARE:
                return
            if taken[entry.name] < _FRAMES_PER_CLIP:
                taken[entry.name] += 1
                yield entry

    def _hit(self, job: tuple[Entry, Scene]) -> Hit:
        entry, result = job[0], self.grounder.find(job[1], self.phrase)
        # On a picture without colour, "a red car" would match any car.
        verified = result.found and (self.allow_unchecked or not result.unchecked)
        result = replace(result, image=str(self._root / entry.name))
        return Hit(entry.name, entry.time, result, verified, entry.id)

    def check(self, entries: Iterable[Entry]) -> None:
        """Keeps one frame for a clip."""
        new = (entry for entry in entries if entry.id not in self._checked)
        jobs = ((entry, scene) for entry in new if (scene := self.store.whole_scene(entry.id)))
        with closing(side_by_side(self._hit, jobs, min(usable_cores(), _THREADS))) as hits:
            for hit in hits:
                if self.top:
                    self._checked[hit.entry] = hit
                self._misses += _CLEAR_MISS if hit.score < _CLEARLY_FALSE else 1
                if hit.verified and hit.score >= self._bar():
                    self._misses = 0
                if hit.verified and hit.score > self._best.setdefault(hit.name, hit).score:
                    self._best[hit.name] = hit

    def nearest(self, near: dict[int, float], top: int) -> list[Hit]:
        """Unverified hits to make up the number, from `Shortlist.near`."""
        if (room := top - len(self._best)) <= 0:
            return []
        chosen: dict[str, Entry] = {}
        for _, entry in self.entries(near):
            if entry.name not in self._best:
                chosen.setdefault(entry.name, entry)
            if len(chosen) == max(room, _FEWEST_NEAR):
                break
        self.check(chosen.values())

        def worth(hit: Hit) -> float:
            row = int(np.searchsorted(self.contents.ids, hit.entry))
            return near.get(row, -np.inf) + _SCORE_WEIGHT * float(logit(hit.score, 1e-4))

        others: dict[str, Hit] = {}
        for hit in sorted(self._checked.values(), key=worth, reverse=True):
            if hit.name not in self._best:
                others.setdefault(hit.name, hit)
        return list(others.values())[: max(top - len(self._best), 0)]


def search(
    store: Store,
    contents: Contents,
    grounder: Grounder,
    phrase: str,
    top: int | None,
    nearest: bool = False,
    allow_unchecked: bool = False,
) -> Hits:
    """Without a `top`, every picture is checked, and there is no room for the `nearest`.

    Entries that cannot judge a word give no verified hit; `gaps.check_entries` tells of them.
    """
    work = _Search(store, contents, grounder, phrase, top, allow_unchecked)
    hits, near = Hits(), dict[int, float]()
    plans = {kind: plan_on(grounder, phrase, kind) for kind in contents.kinds}
    prepare(grounder, [phrase])
    for kind, rows in contents.kinds.items():
        can_verify = plans[kind].known and (allow_unchecked or not plans[kind].unchecked)
        hits.searched += len(rows) * can_verify
        if top and (can_verify or nearest):
            shortlist = work.shortlist(kind, rows, top)
            near |= shortlist.near
            work.check(work.likely(shortlist, top) if can_verify else ())
        elif can_verify:
            work.check(entry for _, entry in work.entries(rows))
    others = work.nearest(near, top) if nearest and top else []
    hits += [*work.ranked(), *others]
    first, *rest = ([term.text for term in plan.unchecked] for plan in plans.values())
    hits.ignored = tuple(word for word in first if all(word in each for each in rest))
    return hits

"""Finds, for each caption, one replacement in each bin of similarity."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from veriground.core.boxes import Array

_FIRST_ROUND, _LARGEST_ROUND = 16, 1024
_TEXTS_AT_ONCE = 8192


@dataclass
class Seeker:
    """A caption in want of replacements."""

    vector: Array
    allows: Callable[[Any], bool]
    found: dict[int, tuple[float, Any, float]]
    """For each bin so far: a random lot, the candidate and its similarity. The least lot stays,
    so that every candidate that fell in the bin had the same chance."""
    spent: bool = False
    """Whether the budget ended with candidates still untried."""


@dataclass
class Group:
    """Captions that keep the same half. Their candidates make the same texts, so they pool
    their budgets and each text is embedded once."""

    name: str
    seekers: list[Seeker]
    candidates: Sequence[Any]
    text: Callable[[Any], str]


class _Walk:
    def __init__(self, group: Group, bins: int, budget: int | None, seed: int) -> None:
        self.group, self._bins, self._thorough = group, bins, budget is None
        rng = random.Random(f"{seed} {group.name}")
        usable = [c for c in group.candidates if any(each.allows(c) for each in group.seekers)]
        count = len(usable) if budget is None else min(budget * len(group.seekers), len(usable))
        self._waiting, self._short = rng.sample(usable, count), count < len(usable)
        self._rng = np.random.default_rng(rng.getrandbits(64))
        self._step = max(_FIRST_ROUND, min(len(group.seekers), _LARGEST_ROUND))

    def next_round(self) -> list[Any]:
        """Empty when the group is done."""
        unfilled = [each for each in self.group.seekers if len(each.found) < self._bins]
        some = self._waiting[: self._step] if unfilled or self._thorough else []
        self._waiting, self._step = self._waiting[len(some) :], min(self._step * 2, _LARGEST_ROUND)
        for seeker in self.group.seekers:
            seeker.spent = self._short and len(seeker.found) < self._bins
        return some

    def record(self, candidates: list[Any], vectors: Array, edges: Sequence[float]) -> None:
        for seeker in self.group.seekers:
            cosines = vectors @ seeker.vector
            bins, lots = np.searchsorted(edges, cosines), self._rng.random(len(cosines))
            for number in np.unique(bins).tolist():
                rows = np.flatnonzero((bins == number) & (lots < seeker.found.get(number, (1,))[0]))
                allowed = (n for n in rows[lots[rows].argsort()] if seeker.allows(candidates[n]))
                if (row := next(allowed, None)) is not None:
                    seeker.found[number] = lots[row], candidates[row], float(cosines[row])


def search(
    groups: Sequence[Group],
    embed: Callable[[list[str]], Array],
    edges: Sequence[float],
    budget: int | None,
    seed: int,
) -> int:
    """Fills each seeker's `found`, and returns how many texts were embedded.

    With no `budget`, every candidate is tried even once the bins are full.
    """
    waiting = tqdm(groups, disable=None, leave=False)
    new = (_Walk(group, len(edges) + 1, budget, seed) for group in waiting)
    walks, passes = list[_Walk](), 0
    while True:
        rounds = [(walk, some) for walk in walks if (some := walk.next_round())]
        size = sum(len(some) for _, some in rounds)
        while size < _TEXTS_AT_ONCE // 2 and (walk := next(new, None)):
            if some := walk.next_round():
                rounds.append((walk, some))
                size += len(some)
        if not rounds:
            return passes
        vectors = embed([walk.group.text(each) for walk, some in rounds for each in some])
        cuts = np.cumsum([len(some) for _, some in rounds])[:-1]
        for (walk, some), own in zip(rounds, np.split(vectors, cuts), strict=True):
            walk.record(some, own, edges)
        walks, passes = [walk for walk, _ in rounds], passes + size

"""About how true a phrase is of each entry of an index, from its word scores alone.

An estimate cannot see which things are linked, nor where they lie.
"""

import logging
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np
from tqdm import tqdm

from veriground.collection.store import UNSEEN, Store
from veriground.collection.word_scores import MOST_COUNTED, is_scored, writing_keys
from veriground.core.boxes import Array, as_boxes
from veriground.grounding.fusion import conjunction
from veriground.grounding.grounder import Grounder, engine_of
from veriground.grounding.plan import Assigned, PlannedThing
from veriground.jobs.stamps import digest, ingredients
from veriground.language.claims import Claim
from veriground.language.query import GENERIC_NOUN
from veriground.language.words import COLOURS
from veriground.runtime.cores import single_blas_thread
from veriground.scorers.colour import columns_of
from veriground.scorers.open.base import OpenScorer
from veriground.scorers.writing import WritingScorer

log = logging.getLogger(__name__)

_SAVED_TOGETHER = 500
_NO_OPINION = 3.0
"""The logit of a thing that has no word scores. It leaves the order to the other things."""
_LEAST_BESIDE_SKETCH = -3.0
"""SigLIP 2 finds things that the detectors miss, so a missing word score then counts for less."""
_UNWRITTEN, _WRITTEN = -30.0, 6.0
"""The logits of writing of which no key was read, and all. No sketch makes up for the first."""
_MOST_WRITING_KEYS = 24


def column(store: Store, grounder: Grounder, ids: Array, key: str) -> Array:
    """A key's score for each entry. A taught word's are worked out from the Scenes, once."""
    if is_scored(key):
        return store.column(key, ids)
    searcher, phrase = engine_of(grounder).searcher, key.replace("|", " ")

    def score(entry: int) -> float:
        if (scene := store.whole_scene(entry)) is None:
            return UNSEEN
        with single_blas_thread:
            return float(searcher.search(scene, phrase, boxes=as_boxes([])).logits.max())

    key += "#" + digest(ingredients(grounder))
    values, new = store.column(key, ids), store.ids(store.covered(key))
    if len(new):
        log.info("Scoring %r on %d pictures (once)", phrase, len(new))
    for start in tqdm(range(0, len(new), _SAVED_TOGETHER), disable=None, leave=False):
        scores = {entry: score(entry) for entry in new[start : start + _SAVED_TOGETHER].tolist()}
        rows = np.isin(ids, list(scores))
        values[rows] = [scores[entry] for entry in ids[rows].tolist()]
        with suppress(sqlite3.OperationalError):  # An index may be read-only.
            store.cover(key, scores)
    return values


def _keys(claim: Claim, noun: str) -> list[str]:
    """Of the word scores, any of which bears out a claim about the noun."""
    if claim.kind == "noun":
        return [claim.word]
    if claim.kind == "colour":
        return [f"{COLOURS[n]}|{noun}" for n in columns_of(claim.word)]
    if claim.kind == "number" and claim.word.isdecimal() and int(claim.word) > 1:
        return [f"{min(int(claim.word), MOST_COUNTED)}|{noun}"]
    return [f"{claim.word}|{noun}"] * (claim.kind == "attribute")


class Estimator:
    """`scores` gives a key's logit for each of `count` entries. If these are `sketched`, a word
    that has no scores is left to their sketches."""

    def __init__(self, scores: Callable[[str], Array], count: int, sketched: bool) -> None:
        self._scores, self._count, self._sketched = scores, count, sketched

    def estimate(self, planned: PlannedThing) -> Array:
        """(count,) logits, without the allowance for the phrase's length."""

        def side(each: PlannedThing) -> Array:
            return self._thing(each) * (-1 if each.thing.noun.negated else 1)

        parts = (planned, *planned.beside)
        sides = [np.max([side(each) for each in (p, *p.alternatives)], axis=0) for p in parts]
        return np.asarray(np.min(sides, axis=0))

    def _thing(self, planned: PlannedThing) -> Array:
        parts = list(self._claims(planned)) or [np.full(self._count, _NO_OPINION, np.float32)]
        for link, options in planned.links:
            other = np.max([self._thing(pair.other) for pair in options], axis=0)
            # That there is a hat somewhere only makes it less sure that this man has none.
            parts.append(np.maximum(-other, 2 - other / 4) if link.relation.negated else other)
        return np.asarray(conjunction(parts))

    def _best(self, keys: Sequence[str]) -> Array:
        best = np.max([self._scores(key) for key in keys], axis=0)
        return np.asarray(best.clip(_LEAST_BESIDE_SKETCH) if self._sketched else best)

    def _usable(self, assigned: Assigned, noun: Assigned) -> list[str]:
        """The claim's keys, unless they would have to be scored for a word that is not taught."""
        keys = [] if assigned.claim.denied else _keys(assigned.claim, noun.claim.word)
        if not self._sketched:
            return keys
        if noun.claim.word == GENERIC_NOUN:  # There is always "something".
            return []
        is_word = assigned.claim.kind in ("noun", "attribute")
        is_taught = is_word and not isinstance(assigned.scorer, OpenScorer)
        return keys if is_taught or all(map(is_scored, keys)) else []

    def _written(self, text: str) -> Array:
        keys = writing_keys(text)[:_MOST_WRITING_KEYS]
        share = np.mean([self._scores(key) > 0 for key in keys], axis=0)
        return np.asarray(_UNWRITTEN + (_WRITTEN - _UNWRITTEN) * np.sqrt(share))

    def _claims(self, planned: PlannedThing) -> Iterator[Array]:
        """A pair's score includes its noun's."""
        noun, *said = planned.claims
        texts = [each.word for each, _ in said if each.kind == "writing" and not each.denied]
        yield from map(self._written, texts)
        if not isinstance(noun.scorer, WritingScorer):
            pairs = [keys for each in said if (keys := self._usable(each, noun))]
            yield from map(self._best, pairs or filter(None, [self._usable(noun, noun)]))

"""The order in which an index's entries are worth checking for a phrase."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from veriground.collection.estimates import Estimator
from veriground.collection.sketches import Sketches
from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.grounding.examples import Example
from veriground.grounding.plan import Plan, PlannedThing
from veriground.grounding.search import Searcher
from veriground.grounding.texts import as_caption
from veriground.language.query import Term, Thing
from veriground.language.words import NEGATIONS
from veriground.scorers.example import stretch
from veriground.scorers.open.base import SCALE, TextVectors, text_vectors

_POOL, _POOL_FOR_EACH = 1000, 16
"""So many embeddings are fetched, or so many for each picture that is wanted if that is more."""
_WHOLE_SHARE, _WHOLE_SHARE_IF_NEAREST = 0.3, 0.8
"""What the whole picture's embedding counts, beside the best of a sketch."""
_CENTRING = 0.5
"""So much of the mean noun is taken from a text, as some pictures are a little like every text."""
_MOST_QUERIES = 4
_FAR = -100.0
"""The likeness of an entry without a sketch."""


class Shortlist(NamedTuple):
    likely: Array
    """Rows, first those of which the phrase is likeliest to be true."""
    near: dict[int, float]
    """Rows, first those most like the phrase as a whole, to that likeness in SigLIP 2's logits."""
    estimates: Array | None = None
    """The logit of each of `likely`, if it is good for more than their order."""


def _denied(thing: Thing) -> Iterator[Term]:
    yield from thing.terms() if thing.noun.negated else (t for t in thing.terms() if t.negated)
    for link in (link for each in thing.things() for link in each.links):
        yield from (link.name, *link.thing.terms()) if link.relation.negated else ()


def _texts(plan: Plan, taught: frozenset[str]) -> list[str]:
    """What is to be seen, for each side of an "or". A text network reads no "not", nor a taught
    word, and is not shown what may not be judged of a person."""
    things = (plan.head, *plan.listed)
    terms = [*(term for thing in things for term in thing.terms()), *plan.setting]
    left_out = {term for thing in things for term in _denied(thing)}
    left_out |= {term for term in terms if term.negated or term.word in taught}
    if not {*terms, *plan.unchecked} - left_out - {*plan.withheld}:
        return []
    text = as_caption(plan, *left_out)
    text = " ".join(word for word in text.split() if word not in NEGATIONS)
    return re.split(" or ", text, maxsplit=_MOST_QUERIES - 1) if plan.head.alternative else [text]


def _by_sketches(
    sketches: Sketches, rows: Array, queries: Array, words: Array, top: int, whole: float
) -> Shortlist:
    """Of the `rows`, those that the vector search or the (E,) `words` logits put forward."""
    count = max(_POOL, _POOL_FOR_EACH * top)
    pool = [sketches.nearest(query, count) for query in queries]
    pool.append(rows[np.argsort(-words[rows], kind="stable")[: count // 2]])
    fetched = np.intersect1d(np.concatenate(pool), rows)
    logits = np.zeros((len(fetched), 1))
    if len(queries):
        logits = sketches.cosines(fetched, queries).max(axis=2) * SCALE

    def likeness(share: float) -> Array:
        return np.asarray(share * logits[:, 0] + (1 - share) * logits.max(axis=1))

    damaged = rows[sketches.damaged[rows]]  # They come first, and are checked in full.
    likely = np.setdiff1d(fetched[np.argsort(-likeness(whole) - words[fetched])], damaged, True)
    near = likeness(_WHOLE_SHARE_IF_NEAREST) if len(queries) else words[fetched]
    order = np.argsort(-near)
    closest = dict(zip(fetched[order].tolist(), near[order].tolist(), strict=True))
    return Shortlist(np.append(damaged, likely), closest)


def for_example(
    example: Example, searcher: Searcher, sketches: Sketches, rows: Array, top: int
) -> Shortlist:
    query = unit(stretch(searcher.resources.part(TextVectors)) @ example.looks.meaning)
    words, whole = np.zeros(len(sketches.present)), 0.0 if example.box else 0.5
    likely = _by_sketches(sketches, rows, query[None], words, top, whole).likely
    return Shortlist(likely, dict.fromkeys(likely.tolist(), 0.0))  # The full check says it all.


def for_phrase(
    plans: tuple[Plan, PlannedThing],
    searcher: Searcher,
    scores: Callable[[str], Array],
    sketches: Sketches,
    rows: Array,
    top: int,
) -> Shortlist:
    """For `rows` that all have a sketch, or all have none. `scores` gives a key's column."""
    (plan, planned), resources = plans, searcher.resources
    sketched = bool(resources.siglip and sketches.present[rows[0]])
    words = np.zeros(len(sketches.present))
    if plan.known:
        words = Estimator(scores, len(words), sketched).estimate(planned)
    if not sketched:
        likely = rows[np.argsort(-words[rows], kind="stable")] if plan.known else rows[:0]
        allowance = searcher.model.calibration.allowance(planned.words())
        return Shortlist(likely, dict.fromkeys(likely.tolist(), _FAR), words[likely] + allowance)
    texts = _texts(plan, frozenset(searcher.model.taught))
    if not (texts or plan.known):
        return Shortlist(rows[:0], {})
    mean = resources.part(TextVectors).mean_noun
    vectors = text_vectors(resources, [f"a photo of {text}" for text in texts]) if texts else ()
    queries = np.reshape(vectors, (-1, len(mean))) - _CENTRING * mean
    return _by_sketches(sketches, rows, queries, words, top, _WHOLE_SHARE)

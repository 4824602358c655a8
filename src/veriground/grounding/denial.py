"""A denial is the exact opposite of what it denies, so the two are never both found of a thing."""

import numpy as np

from veriground.core.boxes import Array, inside
from veriground.grounding.scored import ScoredThing

_PART_OF = 0.7
"""A box with this share of its area inside another may be a part of it."""
_WHOLE_SLACK = 1.0
"""The whole's noun logit may lie so far under its part's."""


def opposite(logits: Array, allowance: float) -> Array:
    """The logits that, once the phrase's length has added `allowance` to each, are the negatives
    of these."""
    return -logits - 2 * allowance


def of_whole_thing(subject: ScoredThing, logits: Array) -> Array:
    """(N,) that a claim holds of the thing that each box shows, on this box or another.

    A box around a man's legs has no hat, but it does not show a man without one.
    """
    candidates, noun = subject.candidates, subject.noun.logits
    wholes = candidates.same & (inside(candidates.pixels, candidates.pixels) > _PART_OF)
    wholes &= noun[None] >= noun[:, None] - _WHOLE_SLACK
    siblings = subject.instance[None] == subject.instance[:, None]
    elsewhere = np.where(siblings, np.minimum(logits, noun)[None], logits[:, None])
    return np.asarray(np.where(wholes, logits[None], elsewhere).max(axis=1))

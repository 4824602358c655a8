"""Tells who does an action from those who stand by.

SigLIP 2 sees each box in the light of the whole picture, so a man who watches a dog jump looks a
little as if he jumped too. He looks less so than the dog does, though.
"""

import numpy as np

from veriground.core.boxes import Array
from veriground.core.coco import ALIVE
from veriground.vision.candidates import Candidates

_MOST_COMPARED = 8
_APART = 0.5
"""Boxes with a lower intersection over union are of two people or animals."""
_BEHIND, _AHEAD = 1.0, 0.15
"""What share of its gap to the best of the others a box loses, or gains. The gain is small, as
someone is always ahead, even where nobody does it."""


def _living(candidates: Candidates) -> list[int]:
    """One row for each person and animal."""
    alive = candidates.each(lambda x: x.detected(x.seen.classes[:, ALIVE].max(axis=1)))
    return [row for row in candidates.instances(alive, _MOST_COMPARED) if alive[row] > 0]


def beside_the_others(logits: Array, candidates: Candidates) -> Array:
    """(N,) an action's logits, each weighed against the best among the other people and animals.
    Those of one who is alone stay as they are."""
    rows = candidates.memo(_living, lambda: _living(candidates))
    apart = candidates.overlap[:, rows] < _APART
    best = np.where(apart, logits[rows], -np.inf).max(axis=1, initial=-np.inf)
    lead = np.where(apart.any(axis=1), logits - best, 0)
    return np.asarray(logits + lead * np.where(lead < 0, _BEHIND, _AHEAD), logits.dtype)

"""Does this person or animal face left or right?

SigLIP 2 makes the same of these words in a mirror image, so the answer comes from how the two sides
of the box differ: a head is at one end, and a tail or a back at the other.
"""

from functools import cache

import numpy as np

from veriground.core.boxes import Array, areas, centres, sizes
from veriground.core.files import ASSETS
from veriground.core.maths import sigmoid
from veriground.language.claims import Claim
from veriground.language.headings import FACING
from veriground.language.roles import ANIMATE
from veriground.scorers.base import Stored
from veriground.scorers.open.base import softened
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import Regions
from veriground.vision.scene import Scene

_INSIDE, _LARGEST_PART = 0.7, 0.5
"""A stored region is a part of a box if so much of it lies inside, and it is at most this large."""
_PARTS_WEIGHT = 160
"""Weighs the parts' embeddings against the patch features."""
_GAIN = 20.0
"""The logit for each unit along the direction, while that is small. Chosen on val."""
_SMALLEST_LEARNT = 0.6
"""The `smallness` of the smallest boxes that it learnt from. Smaller ones say less and less."""
_LINKS = {"facing": 1, "facing away from": -1}
_USUALLY_TOWARDS = 0.1
"""Where sides tell nothing, as of the sea behind a person, "facing" is the likelier."""


class Facing(Stored):
    """scripts/build_facing.py fits it: a direction for each kind, along which "right" lies."""

    name = "facing"


@cache
def _shipped() -> Facing:
    return Facing.load(ASSETS)


def asymmetry(regions: Regions) -> Array:
    """(N, features) that change sign in a mirror. For each third of the box's height, the patches
    on the right less those on the left; then its parts' embeddings, by how far right each is."""
    boxes, seen = regions.boxes, regions.seen
    third = sizes(boxes) / 3

    def cell(column: int, row: int) -> Array:
        corner = boxes[:, :2] + third * [column, row]
        return regions.pool(np.hstack([corner, corner + third]))

    is_small = areas(seen.boxes) < _LARGEST_PART * areas(boxes)[:, None]
    weights = (regions.holds > _INSIDE) * is_small * np.sqrt(sigmoid(seen.objectness))
    rightward = (centres(seen.boxes)[:, 0] - centres(boxes)[:, :1]) / (sizes(boxes)[:, :1] + 1e-6)
    parts = (weights * rightward) @ seen.embeddings / (weights.sum(axis=1, keepdims=True) + 0.1)
    return np.hstack([*(cell(2, row) - cell(0, row) for row in range(3)), _PARTS_WEIGHT * parts])


def _lead(kind: str, candidates: Candidates) -> Array:
    """(N,) how far each box lies along the kind's direction. A claim's contrary asks it again."""
    direction = _shipped().weights[kind]
    return candidates.memo((Facing, kind), lambda: candidates.each(asymmetry) @ direction)


def _rightward(kind: str, candidates: Candidates, distinct: Array) -> Array:
    """(N,) about 1 for a person or an animal that faces right, and -1 for one that faces left.
    A poor box of a thing can look either way, so each takes the answer of the thing's best box."""
    lead = _lead(kind, candidates) * np.exp(-(candidates.smallness - _SMALLEST_LEARNT).clip(0))
    return np.asarray(lead[candidates.best_of_each(distinct)])


def _logits(lead: Array) -> Array:
    return 2 * softened(_GAIN * lead)


class FacingScorer(Scorer):
    name, kinds = "attribute", ("attribute",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.word in FACING and claim.thing.kind in ANIMATE

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        lead = _rightward(claim.thing.kind, candidates, context.distinct)
        lead = lead if claim.word == FACING[1] else -lead
        return Scores(_logits(lead), "position")

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str:
        return FACING[int(_lead(claim.thing.kind, candidates)[box] > 0)]


class FacingLinkScorer(Scorer):
    """Does it face the side where the other thing is, or face away?"""

    name, kinds = "relation", ("relation",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.word in _LINKS and claim.thing.kind in ANIMATE

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        across, width = centres(candidates.boxes)[:, 0], sizes(candidates.boxes)[:, :1] + 1e-6
        side = (2 * (across[context.partners] - across[:, None]) / width).clip(-1, 1)
        towards = _rightward(claim.thing.kind, candidates, context.distinct)[:, None] * side
        lead = _LINKS[claim.word] * (towards + _USUALLY_TOWARDS)
        return Scores(_logits(lead / 2), "relation")

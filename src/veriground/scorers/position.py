"""Left, middle, biggest: words that compare a thing with others of its sort. Nothing is learnt."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, areas, centres, sizes
from veriground.core.maths import log_sigmoid, logit, sigmoid
from veriground.language.claims import Claim
from veriground.language.roles import ANIMATE
from veriground.language.words import POSITIONS
from veriground.scorers.instances import shown_by
from veriground.scorers.scorer import Context, Scorer, Scores, Standing
from veriground.vision.candidates import Candidates
from veriground.vision.scene import Scene

_SIDES = {"left": (0, -1), "right": (0, 1), "top": (1, -1), "bottom": (1, 1)}
_LENGTHS = {"widest": [0], "narrowest": [0], "tallest": [1], "shortest": [1], "longest": [0, 1]}
"""Each word compares the longest of these sides: 0 is the width, and 1 the height."""
_LEAST = ("smallest", "shortest", "narrowest", "back")
_MARGIN = 0.025
"""Differences of about this share of the picture are too small to call."""
_PAST_CENTRE = 0.06
"""A lone thing may lie this far into the wrong half of the picture."""
_FOREGROUND, _BACKGROUND = 0.35, (0.62, 0.78)
"""The least `extent` to the front of a thing in the foreground; and the most of a person or animal
in the background, and of another thing. Nine in ten that captions so describe lie within these."""
_FAR = 0.01
"""A rival with less than this share of a box's area is part of the distant crowd."""
_MOST_RIVALS = 16
_PRESUMED = 3.0
"""A doubtful further dog must not make "the dog on the left" true. But whoever says so has
usually seen two, so its logit first gains this."""


def extent(word: str, boxes: Array, rivals: Array) -> Array:
    """How far each box (in fractions of the picture) goes the word's way; more is better."""
    if word in _SIDES:
        axis, sign = _SIDES[word]
        return sign * (centres(boxes)[:, axis] - 0.5)
    if word == "middle":
        across = centres(rivals)[:, 0]
        middle = np.median(across) if len(across) in (3, 5) else 0.5
        offset = centres(boxes) - [middle, 0.5]
        return 0.25 - np.hypot(offset[:, 0], offset[:, 1] * 0.4)
    if word in _LENGTHS:
        size = np.log(sizes(boxes)[:, _LENGTHS[word]].max(axis=1) + 1e-3) / 2
    elif word in ("front", "back"):
        size = (boxes[:, 3] + np.sqrt(areas(boxes))) / 2
    else:
        size = np.log(areas(boxes) + 1e-6) / 4
    return -size if word in _LEAST else size


def _direction(claim: Claim) -> str:
    return claim.ordinal.direction if claim.ordinal else claim.word


def _misplaced(claim: Claim, own: Array) -> Array | float:
    """(N,) the chance that a box of this `extent` is in the wrong part of the picture. Any lone
    thing is the closest and the biggest, but it need not be in the foreground."""
    kind, typed = claim.thing.kind, claim.term.text.lower().rpartition(" ")[2]
    if claim.ordinal or claim.term.degree:
        return 0
    if claim.word in (*_SIDES, "middle"):
        return sigmoid(-(own + _PAST_CENTRE) / _MARGIN)
    if typed == "foreground":
        return sigmoid((_FOREGROUND - own) / _MARGIN / 2)
    if typed in ("background", "distance") and kind != "place":
        return sigmoid((-own - _BACKGROUND[kind not in ANIMATE]) / _MARGIN / 2)
    return 0


def _threat(word: str, candidates: Candidates, counted: Array, rivals: Sequence[int]) -> Array:
    """(N, rivals) the chance that each rival is another such thing than each box."""
    size = areas(candidates.boxes) + 1e-6
    chance = sigmoid(counted[rivals]) * (candidates.overlap[:, rivals] < thresholds.SAME_MATCH)
    near = 1 if word in _LEAST else np.minimum(size[rivals] / size[:, None] / _FAR, 1)
    return np.asarray(chance * near)


def _chance_of_exactly(count: int, chances: Array) -> Array:
    """(N,) the chance that just `count` of the independent events in each row come about."""
    so_far = np.zeros((min(count, chances.shape[1] + 1) + 1, len(chances)))
    so_far[0] = 1
    for chance in chances.T:
        so_far[1:] = so_far[1:] * (1 - chance) + so_far[:-1] * chance
        so_far[0] *= 1 - chance
    return np.asarray(so_far[-1])


class PositionScorer(Scorer):
    """A dog is "on the left" if it has a dog to its right, or if it is not plainly in the right
    of the picture. Several places are one direction: the dog at the "top left" need be neither
    the highest nor the leftmost."""

    name, kinds = "position", ("position",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return not claim.term.degree

    def extent(self, claim: Claim, candidates: Candidates, rivals: Array) -> Array:
        """(N,) how far each box goes the claim's way, given the boxes of its sure rivals."""
        return extent(_direction(claim), candidates.boxes, rivals)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        word, rank = _direction(claim), claim.ordinal.rank if claim.ordinal else 1
        boxes, counted = candidates.boxes, np.minimum(context.distinct, context.own)
        rivals = candidates.instances(counted, _MOST_RIVALS)
        shown = shown_by(candidates, counted, rivals)
        threat = _threat(word, candidates, counted, rivals)
        sure, threat = boxes[rivals][threat.max(axis=0) > 0.5], threat[shown]

        def ahead(extents: Array) -> Array:
            """(N, rivals) the chance that each rival goes further than each box."""
            return np.asarray(sigmoid((extents[rivals] - extents[shown, None]) / _MARGIN))

        own = self.extent(claim, candidates, sure)
        beats_none = (1 - threat * (1 - ahead(own))).prod(axis=1)
        fits = 1 - beats_none * _misplaced(claim, own[shown])
        if claim.is_place:
            fits = fits * sigmoid(counted[shown] + _PRESUMED) / sigmoid(counted.max() + _PRESUMED)
        others = context.compared if claim.is_place else ()
        if not all(each.is_place for each in others):  # "The biggest dog on the left"
            return Scores(logit(fits, 2e-3), "position")
        overall = own + sum(extent(each.word, boxes, sure) for each in others)
        unbeaten = np.log(_chance_of_exactly(rank - 1, threat * ahead(overall)) + 1e-4)
        if not claim.thing.plural:  # Some instance is always the leftmost, however close the call.
            belief = log_sigmoid(context.own)
            fits = fits * np.exp(
                (unbeaten + belief.max() - (unbeaten + belief).max()).clip(None, 0)
            )
        beats_some = np.log(1 - beats_none + 1e-3) * (not claim.ordinal)
        standing = Standing(unbeaten / (1 + len(others)), beats_some)
        return Scores(logit(fits, 2e-3), "position", standing=standing)

    def vocabulary(self) -> Mapping[str, Iterable[str]]:
        return {"positions": POSITIONS.values()}

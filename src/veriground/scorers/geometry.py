"""What the way that two boxes lie says of each relation word. It needs no network.

A word is a few soft conditions on measures of the pair, all of which must hold. The measures are
the same at any scale, and the thresholds were set on captioned boxes.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, areas, centres, inside, iou, sizes
from veriground.core.maths import logit, sigmoid

_LEAST_DEPTH_STEP = 0.1
"""Bottom edges are compared in units of the lower box's height plus this share of the picture's."""
_BARELY_IN = 0.3
"""Flowers are in a vase although only this share of their box is."""
_BACKDROP = 0.5
"""With more than this share of its box in a larger one's, a thing that shows must be before it."""


class Layout:
    """(S, O) measures of how each of S subjects lies to each of O objects. Boxes are in pixels."""

    def __init__(self, subjects: Array, objects: Array, size: tuple[int, int]) -> None:
        self._subjects, self._objects, self._height = subjects, objects, size[1]
        self._a, self._b = subjects.T[:, :, None], objects.T[:, None]
        self._own, self._other = sizes(subjects).T[:, :, None] + 1, sizes(objects).T[:, None] + 1
        self._apart = np.maximum(self._b[:2] - self._a[2:], self._a[:2] - self._b[2:])
        self._shift = centres(objects).T[:, None] - centres(subjects).T[:, :, None]

    @cached_property
    def contained(self) -> Array:
        """The share of the subject's box that lies in the object's."""
        return inside(self._subjects, self._objects)

    @cached_property
    def aligned(self) -> Array:
        """The share of the narrower box that is over or under the other; negative if apart."""
        return np.minimum(-self._apart[0] / np.minimum(self._own[0], self._other[0]), 1).clip(-3)

    @cached_property
    def rise(self) -> Array:
        """0 if their centres are level, and 1 if the subject's box rests on the object's."""
        return np.asarray(2 * self._shift[1] / (self._own[1] + self._other[1]))

    @cached_property
    def depth(self) -> Array:
        """How far down the object's box the subject's centre is: 0 at its top, 1 at its bottom."""
        return np.asarray(0.5 - self._shift[1] / self._other[1])

    @cached_property
    def leftward(self) -> Array:
        """0 if their centres are in line, and 1 if the subject's box abuts on the left."""
        return np.asarray(2 * self._shift[0] / (self._own[0] + self._other[0]))

    @cached_property
    def nearer(self) -> Array:
        """How much lower the subject's bottom edge is: on level ground, that is nearer."""
        unit = np.minimum(self._own[1], self._other[1]) + _LEAST_DEPTH_STEP * self._height
        return np.arcsinh((self._a[3] - self._b[3]) / unit)

    @cached_property
    def covering(self) -> Array:
        """`nearer`, but positive too where the subject shows inside a far larger box."""
        backdrop = np.minimum(self.contained - _BACKDROP, -self.bigger / 3)
        return np.maximum(self.nearer, backdrop)

    @cached_property
    def gap(self) -> Array:
        """The distance between the boxes, in units of their mean side; 0 if they touch."""
        side = (self._own.prod(axis=0) * self._other.prod(axis=0)) ** 0.25
        return np.arcsinh(np.hypot(*self._apart.clip(0)) / side)

    @cached_property
    def distance(self) -> Array:
        """The gap, with that in depth."""
        return np.hypot(self.gap, self.nearer / 2)

    @cached_property
    def exposed(self) -> Array:
        """Positive if the subject is mostly out of the object's box, or stands before it."""
        return np.maximum(_BARELY_IN - self.contained, self.nearer)

    @cached_property
    def stacked(self) -> Array:
        """Positive if one box is more above the other than beside it."""
        return np.asarray(np.abs(self.rise) - np.abs(self.leftward))

    @cached_property
    def bigger(self) -> Array:
        """The log of the ratio of their areas."""
        return np.log((areas(self._subjects)[:, None] + 1) / (areas(self._objects)[None] + 1))

    @cached_property
    def taller(self) -> Array:
        """The log of the ratio of their heights."""
        return np.log(self._own[1] / self._other[1])

    @cached_property
    def wider(self) -> Array:
        return np.log(self._own[0] / self._other[0])

    @cached_property
    def longer(self) -> Array:
        """Of each box's longer side."""
        return np.log(self._own.max(axis=0) / self._other.max(axis=0))

    @cached_property
    def size_apart(self) -> Array:
        return np.abs(self.bigger)

    @cached_property
    def height_apart(self) -> Array:
        return np.abs(self.taller)


class Condition(NamedTuple):
    """A logit that is 0 where a measure of the Layout is at the threshold."""

    measure: str
    threshold: float
    slope: float
    """Positive if the measure must be over the threshold, and negative if under."""


def _rule(surest: float, **conditions: tuple[float, float]) -> tuple[float, list[Condition]]:
    """`surest` is the logit where every condition plainly holds: boxes alone prove little."""
    return surest, [Condition(measure, *values) for measure, values in conditions.items()]


SUPERLATIVES = {"closest to": 1, "furthest from": -1}
"""These compare a thing with others of its sort. Each has the sign of the distance that loses."""
_LIKE_AREAS, _LIKE_HEIGHTS = np.log([2.0, 1.2]).tolist()
"""Within these ratios two things look alike in size, and in height."""
_NEAR = _rule(2.0, gap=(1.0, -3))
_RULES = {
    "on": _rule(
        2.5, aligned=(0.4, 5), gap=(0.3, -10), nearer=(0.35, -5), bigger=(2.5, -1.5), rise=(-0.4, 4)
    ),
    "above": _rule(3.0, aligned=(-1.5, 1.5), rise=(0.2, 4)),
    "under": _rule(3.0, aligned=(-0.25, 2), rise=(-0.1, -5)),
    "within": _rule(2.2, contained=(0.15, 5), nearer=(0.4, -3.5), bigger=(2.0, -1.7)),
    "outside": _rule(1.7, exposed=(0.05, 3)),
    "next to": _rule(2.7, distance=(1.1, -4.5), contained=(1.2, -4), stacked=(0.3, -2)),
    "near": _rule(1.8, gap=(0.9, -4.5), distance=(1.5, -2.5)),
    "far from": _rule(3.0, distance=(0.75, 3)),
    "in front of": _rule(2.5, covering=(-0.05, 5), aligned=(-2, 1)),
    "against": _rule(1.5, gap=(0.15, -12)),
    "at": _rule(2.0, gap=(0.6, -4)),
    "between": _rule(2.0, distance=(1.5, -2)),
    "left of": _rule(8.0, leftward=(1 / 12, 12)),
    "bigger than": _rule(4.0, bigger=(0.1, 5)),
    "taller than": _rule(4.0, taller=(0.03, 15)),
    "higher than": _rule(4.0, rise=(0.1, 10)),
    "wider than": _rule(4.0, wider=(0.03, 15)),
    "longer than": _rule(4.0, longer=(0.13, 15)),
    "the same size as": _rule(3.0, size_apart=(_LIKE_AREAS, -5)),
    "a different size from": _rule(3.0, size_apart=(_LIKE_AREAS, 5)),
    "the same height as": _rule(3.0, height_apart=(_LIKE_HEIGHTS, -15)),
    "a different height from": _rule(3.0, height_apart=(_LIKE_HEIGHTS, 15)),
    "wearing": _rule(3.0, gap=(0.1, -20), bigger=(-0.3, 3)),
    "holding": _rule(3.5, gap=(0.3, -12), bigger=(-2.5, 2)),
    "having": _rule(2.0, gap=(0.5, -5)),
    "riding": _rule(2.5, aligned=(0.4, 5), gap=(0.15, -12), rise=(-0.2, 5)),
    "and": _rule(8.0),
    **dict.fromkeys(SUPERLATIVES, _rule(3.0)),
    **dict.fromkeys(("doing", "around", "facing", "facing away from"), _NEAR),
}
_CONVERSES = {"behind": "in front of", "right of": "left of", "of": "having", "bearing": "on"}
_CONVERSES |= {"smaller than": "bigger than", "shorter than": "taller than"}
_CONVERSES |= {"lower than": "higher than", "narrower than": "wider than"}
"""Each is the other word, with subject and object changing places."""

_IN_A_PLACE = _rule(2.0, gap=(0.5, -4))
_LEAST_IN_A_PLACE = -0.5
"""A beach or a kitchen has no clear edge, so its box is weak evidence against being there."""
_SUPPORTED = {"aligned": (0.4, 5), "gap": (0.5, -6), "nearer": (0.6, -4), "bigger": (3, -1.5)}
_ON_A_SUPPORT = {
    "on": _rule(2.5, **_SUPPORTED, rise=(-0.6, 4)),
    "under": _rule(3.0, aligned=(-0.25, 2), rise=(-0.2, -5), nearer=(-0.7, 3)),
}
_GRIPPED = _rule(2.3, gap=(0.3, -8))
_BESIDE_A_VESSEL = _rule(2.7, distance=(1.1, -4.5), aligned=(0.85, -6))
_BENEATH = _rule(2.5, aligned=(-0.5, 2), rise=(0.1, -5))
_SEEN_THROUGH = {"in front of": _rule(2.5, nearer=(0.1, 5), aligned=(-2, 1))}
_BY_GAP_ALONE = {
    "next to": _rule(2.5, gap=(0.6, -4.5), contained=(1.2, -4)),
    "near": _rule(1.8, gap=(0.6, -4.5)),
    "far from": _rule(3.0, gap=(0.5, 3)),
}
_BY_KIND = {
    # A place's bottom edge says nothing of how far off it is, and what lies in its box is on it.
    "place": _BY_GAP_ALONE
    | {"under": _rule(3.0, aligned=(-0.25, 2), rise=(-0.1, -5), contained=(0.3, -8))},
    # Nor does that of a heap of rocks or a flight of steps.
    "sprawling": _BY_GAP_ALONE,
    # A sign's box leaves out its post, so only the gap across the picture counts.
    "raised": {
        "next to": _rule(2.3, aligned=(-2.4, 2)),
        "far from": _rule(2.3, aligned=(-2.4, -2)),
    },
    # What lies behind a fence still shows, inside its box.
    "barrier": _SEEN_THROUGH,
    # What is on a plate or a bus may lie anywhere in its box. What is under it lies low.
    "support": _ON_A_SUPPORT,
    "table": _ON_A_SUPPORT | _SEEN_THROUGH,
    # A seat's box takes in its legs, and whatever is between them.
    "seat": {
        "on": _rule(2.5, **_SUPPORTED, depth=(0.9, -10)),
        "under": _rule(3.0, aligned=(0.2, 3), depth=(0.6, 12), nearer=(-0.7, 3)),
    },
    # Fruit is heaped over the rim of a bowl, so little of its box need be in the bowl's.
    "vessel": {
        "within": _rule(2.5, aligned=(0.5, 6), gap=(0.2, -12), nearer=(0.25, -6), bigger=(3.5, -2)),
        "next to": _BESIDE_A_VESSEL,
    },
    # A flower's box leaves out its stem.
    "vase": {
        "within": _rule(2.5, aligned=(0.0, 3), gap=(1.4, -4), nearer=(0.25, -6), bigger=(3.5, -2)),
        "next to": _BESIDE_A_VESSEL,
    },
    # A hand closes round a thing from any side.
    "body": dict.fromkeys(("on", "within"), _GRIPPED),
    # Whoever is on a rope hangs from it.
    "rope": {"on": _GRIPPED},
    # A board is thin, and tilts with its rider.
    "board": {"on": _rule(2.5, aligned=(0.3, 5), gap=(0.3, -10), rise=(-0.6, 4))},
    # What is under a blanket shows at its edge, and may well be higher in the picture.
    "cover": {"under": _GRIPPED},
    # A tree's box reaches the ground, beside whatever is under it.
    "canopy": {"under": _BENEATH},
    # Whatever is in a picture with the sky is under it, and in front of it.
    "sky": dict.fromkeys(("under", "in front of"), _rule(4.0)),
}
"""The rules that differ for some kinds of object."""
_CLOSE_CALL = 0.03
"""Distances that differ by this share of the picture's diagonal are too close to call."""
_MOST_SURE = 8.0
_BEARERS, _BORNE = ("support", "table", "seat", "board"), 0.5
"""Such a thing is "under" what is "on" it, though less surely by so much."""
_SIDE_SLOPE, _LEAST_ANGLE = 6.0, -0.3
"""For "between": the cosine of the angle between the ways to the two ends must be under this."""


def _holds(layout: Layout, surest: float, conditions: list[Condition]) -> Array:
    chance = np.full(layout.gap.shape, sigmoid(surest))
    for measure, threshold, slope in conditions:
        chance = chance * sigmoid(slope * (getattr(layout, measure) - threshold))
    return logit(chance).clip(-_MOST_SURE)


def logits(
    word: str, subjects: Array, objects: Array, kinds: tuple[str, str], size: tuple[int, int]
) -> Array:
    """(S, O) logits, from even odds, that each subject is so related to each object.

    `word` is "near", or any of `words.LINKS` that compares no colours or counts. The boxes are xyxy
    in pixels of a picture whose width and height are `size`, and `kinds` are the subjects' and the
    objects'. For "doing", "around" and "facing", which boxes cannot tell, it is the logit that the
    two are near enough to have to do with each other.
    """
    if word in _CONVERSES:
        return logits(_CONVERSES[word], objects, subjects, kinds[::-1], size).T
    layout = Layout(subjects, objects, size)
    is_in = word in ("within", "at") and kinds[1] in ("place", "sky")
    if is_in or (word, kinds[1]) == ("on", "place"):
        return _holds(layout, *_IN_A_PLACE).clip(_LEAST_IN_A_PLACE)
    special = {} if kinds == ("raised", "raised") else _BY_KIND.get(kinds[1], {})
    held = _holds(layout, *special.get(word, _RULES[word]))
    if word == "near":  # Whatever is next to a thing is near it.
        return np.maximum(held, _holds(layout, *special.get("next to", _RULES["next to"])))
    if word == "under" and kinds[0] in _BEARERS:  # A plate shows all round the pizza on it.
        return np.maximum(held, logits("on", objects, subjects, kinds[::-1], size).T - _BORNE)
    return held


def unbeaten(
    word: str, subjects: Array, rivals: Array, objects: Array, size: tuple[int, int]
) -> Array:
    """(S, O) logits that no box of `rivals` is closer to each object than each subject is, or for
    "furthest from", further. A rival that is the object itself does not count."""

    def distances(boxes: Array) -> Array:
        gap = np.maximum(objects[:, :2] - boxes[:, None, 2:], boxes[:, None, :2] - objects[:, 2:])
        ways = gap.clip(0), centres(objects) - centres(boxes)[:, None]
        return np.asarray(SUPERLATIVES[word] * np.linalg.norm(ways, axis=-1).mean(axis=0))

    theirs = np.where(iou(rivals, objects) > thresholds.SAME_PROPOSAL, np.inf, distances(rivals))
    behind = (distances(subjects) - theirs.min(axis=0)) / np.hypot(*size)
    return np.asarray(3 * (1 - behind / _CLOSE_CALL)).clip(-_MOST_SURE, _MOST_SURE)


def flanked(subjects: Array, firsts: Array, seconds: Array) -> Array:
    """(S, F) logits that some box of `seconds` lies on the far side of each subject, as seen from
    each box of `firsts`."""

    def ways(boxes: Array) -> Array:
        shift = centres(boxes)[None] - centres(subjects)[:, None]
        return np.asarray(shift / (np.linalg.norm(shift, axis=-1, keepdims=True) + 1))

    cosine = np.einsum("sfx,sox->sfo", ways(firsts), ways(seconds)).min(axis=2, initial=1)
    return np.asarray(_SIDE_SLOPE * (_LEAST_ANGLE - cosine))

"""Left, middle, biggest: words that compare a thing with others of its sort. Nothing is learnt."""

from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array, areas, centres, sizes
from veriground.core.maths import sigmoid

_SIDES = {"left": (0, -1), "right": (0, 1), "top": (1, -1), "bottom": (1, 1)}
_MARGIN = 0.025
"""Differences of about this share of the picture are too small to call."""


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
    if word in ("tallest", "shortest"):
        size = np.log(sizes(boxes)[:, 1] + 1e-3) / 2
    elif word in ("front", "back"):
        size = (boxes[:, 3] + np.sqrt(areas(boxes))) / 2
    else:
        size = np.log(areas(boxes) + 1e-6) / 4
    return -size if word in ("shortest", "back", "smallest") else size


class Standing(NamedTuple):
    """Chances, for each box."""

    unbeaten: Array
    """That no rival outdoes it."""
    beats_some: Array
    """That it outdoes a rival: who says "the dog on the left" has usually seen two."""
    fits: Array
    """That the word fits it at all."""


def judge(word: str, boxes: Array, rivals: Array, threat: Array) -> Standing:
    """`threat` is (N, rivals): the chance that a rival is another such thing.

    A dog is "on the left" if it has a dog to its right, or if it is not plainly in the right of
    the picture.
    """
    own = extent(word, boxes, rivals[threat.max(axis=0) > 0.5])
    theirs = extent(word, rivals, rivals[threat.max(axis=0) > 0.5])
    ahead = sigmoid((theirs[None] - own[:, None]) / _MARGIN)
    unbeaten = (1 - threat * ahead).prod(axis=1)
    beats_none = (1 - threat * (1 - ahead)).prod(axis=1)
    misplaced = sigmoid(-(own + 0.06) / _MARGIN) if word in (*_SIDES, "middle") else 0
    return Standing(unbeaten, 1 - beats_none, 1 - beats_none * misplaced)

"""The modular paper's three ways to score attributes.

2: a logistic unit for each word. 3: nearness to the word's vector in a dictionary D.
4: nearness of phi(x) to psi(D), in a learnt space. Only 3 and 4 can take a word with no training.
"""

import math
from typing import Any

import numpy as np

from veriground.scorers.base import Weights, dense

SCORERS = (2, 3, 4)
BY_WORD = ("dictionary", "offset", "units")
"""The weights that have a row for each word."""
GAIN = 6.0
"""Turns the log of equation 3 or 4 into a logit, with a learnt offset for each word."""


def log_nearness(points: Any, atoms: Any, xp: Any = np) -> Any:
    """(..., words) the log of 2 / (1 + exp(|atom - point|^2))."""
    distance = (points**2).sum(-1)[..., None] - 2 * points @ atoms.T + (atoms**2).sum(-1)
    return math.log(2) - distance - xp.log1p(xp.exp(-distance))


def logits(scorer: int, weights: Weights, x: Any, xp: Any = np, drop: Any = lambda h: h) -> Any:
    """(..., words) for features (..., C)."""
    x = x - weights["centre"]
    if scorer == 2:
        return x @ weights["units"].T + weights["offset"]
    points, atoms = dense(weights, "phi.direct", x) / 8, weights["dictionary"]
    if scorer == 4:
        points = (
            points + dense(weights, "phi.out", drop(dense(weights, "phi.hidden", x).clip(0))) / 8
        )
        atoms = dense(weights, "psi", (atoms - weights["dictionary.centre"]) * 8) / 8
    return GAIN * log_nearness(points, atoms, xp) + weights["offset"]

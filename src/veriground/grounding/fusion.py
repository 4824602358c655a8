"""Ways of joining the words' scores into the phrase's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from veriground.core.boxes import Array

FUSIONS = ("conjunction", "paper", "product", "sum")


def conjunction(logits: Sequence[Any], xp: Any = np) -> Any:
    """The odds against the whole are the sum of the odds against each word.

    So the result lies just under the weakest word: no true word can cover for a false one.
    """
    stacked = xp.stack(list(logits))
    weakest = xp.amin(stacked, 0)
    return weakest - xp.log(xp.exp(weakest - stacked).sum(0))


def fuse(fusion: str, entity: Array, attributes: list[Array], colours: list[Array]) -> Array:
    """Probabilities, of boxes or of pixels, by one of the modular paper's three rules.

    `paper` is its equation 1, G = Me (Ma + Mc). Sums are divided by their number of terms.
    """
    others = [np.mean(group, axis=0) for group in (attributes, colours) if group]
    if fusion == "sum":
        return np.asarray(np.mean([entity, *others], axis=0))
    if fusion == "product":
        return np.asarray(np.prod([entity, *attributes, *colours], axis=0))
    return entity * np.mean(others, axis=0) if others else entity

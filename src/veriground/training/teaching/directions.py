"""Learns a word's vector among OWL-ViT's regions, from photos that show it somewhere."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.training.fitting import Schedule, fit

REGIONS = 64
"""How many of a photo's regions make up its bag, for multiple-instance learning."""
_SCHEDULE = Schedule(epochs=40, batch=1, rate=4e-3)
_REGULARISATION = 2.0
"""How firmly the vector is held to its start."""
_LEVEL = -2.5
"""The logit between OWL-ViT's having seen a thing and not."""
_LEAST_SEPARATION = 0.2
"""How far a word's own vector must set the photos apart, in their own spread, to be believed."""


class Bags(NamedTuple):
    """A word's logit for a region is `base + gain * (embedding . vector)`."""

    embeddings: Array
    """(bags, REGIONS, 512); the others are (bags, REGIONS)."""
    base: Array
    gain: Array

    def join(self, other: "Bags") -> "Bags":
        return Bags(*map(np.concatenate, zip(self, other, strict=True)))

    def best(self, vector: Array) -> Array:
        """(bags,) the logit of each bag's best region."""
        return np.asarray((self.base + self.gain * (self.embeddings @ vector)).max(axis=1))


def tells(vector: Array, true: Bags, false: Bags) -> bool:
    """Whether the vector says anything about these photos."""
    high, low = true.best(vector), false.best(vector)
    spread = np.sqrt(high.var() + low.var() + 0.1)
    return bool((high.mean() - low.mean()) / spread > _LEAST_SEPARATION)


def _whitening(points: Array, shrinkage: float) -> Array:
    spread = np.cov(points.T)
    ridge = np.eye(len(spread)) * (np.trace(spread) / len(spread) * shrinkage + 1e-9)
    return np.linalg.inv(spread + ridge).astype(np.float32)


def contrast(true: Array, false: Array) -> Array:
    """The direction that best tells two sets of embeddings apart: a linear discriminant."""
    within = np.vstack([each - each.mean(axis=0) for each in (true, false)])
    return unit((true.mean(axis=0) - false.mean(axis=0)) @ _whitening(within, 10))


def apart_from(others: Array) -> Callable[[Array], Array]:
    """Gives the unit direction in which an embedding differs from these (N, 512) others."""
    centre, whiten = others.mean(axis=0), _whitening(others, 4)
    return lambda embedding: unit((embedding - centre) @ whiten)


def refine(word: str, start: Array, true: Bags, false: Bags) -> Array:
    """A noun's vector, by multiple-instance learning."""
    embeddings, base, gain = map(torch.from_numpy, true.join(false))
    origin = torch.from_numpy(start.astype(np.float32))
    weights = {"vector": origin.clone().requires_grad_()}

    def loss(_: Tensor) -> Tensor:
        vector = functional.normalize(weights["vector"], dim=0)
        best = ((base + gain * (embeddings @ vector)) * 2).logsumexp(dim=1) / 2
        high, low = best[: len(true.base)], best[len(true.base) :]
        ranking = functional.softplus(low[None] - high[:, None] + 1).mean()
        level = functional.softplus(_LEVEL - high).mean() + functional.softplus(low - _LEVEL).mean()
        return ranking + level + _REGULARISATION * (1 - vector @ origin)

    return unit(fit(word, weights, loss, 1, _SCHEDULE)["vector"])

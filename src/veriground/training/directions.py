"""Learns a word's vector from photos that show it somewhere: multiple-instance learning."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.training.fitting import fit

REGIONS = 64
"""In a bag."""
_PULL = 2.0
"""How firmly the vector is held to its start."""
_STEPS = 40


class Bags(NamedTuple):
    """A word's logit for a region is `base + gain * (embedding . vector)`."""

    embeddings: Array
    """(bags, REGIONS, 512); the others are (bags, REGIONS)."""
    base: Array
    gain: Array

    def take(self, rows: Array) -> "Bags":
        return Bags(*(each[rows] for each in self))

    def join(self, other: "Bags") -> "Bags":
        return Bags(*map(np.concatenate, zip(self, other, strict=True)))

    def best(self, vectors: Array) -> Array:
        """(bags, vectors) the logit of each bag's best region."""
        return np.asarray(
            self.base[..., None] + self.gain[..., None] * (self.embeddings @ vectors.T)
        ).max(axis=1)


def _separation(true: Bags, false: Bags, vectors: Array) -> Array:
    """For each vector, how far it sets the two sorts of bag apart, in their own spread."""
    high, low = true.best(vectors), false.best(vectors)
    spread = np.sqrt(high.var(axis=0) + low.var(axis=0) + 0.1)
    return np.asarray((high.mean(axis=0) - low.mean(axis=0)) / spread)


def _from_photos(true: Bags, false: Bags) -> Array:
    """A start that owes nothing to the word's spelling: the region that recurs in the true bags,
    as the direction in which it differs from the false ones."""
    others = np.concatenate(false.embeddings)
    centre = others.mean(axis=0)
    spread = np.cov(others.T)
    whiten = np.linalg.inv(
        spread + np.eye(len(spread)) * np.trace(spread) / len(spread) * 4
    ).astype(np.float32)
    seeds = true.embeddings[:12, :24].reshape(-1, len(centre))
    vectors = unit((seeds - centre) @ whiten)
    for keep in (12, 1):
        vectors = vectors[np.argsort(-_separation(true, false, vectors))[:keep]]
        chosen = (true.embeddings @ vectors.T).argmax(axis=1)
        means = np.take_along_axis(true.embeddings, chosen[..., None], axis=1).mean(axis=0)
        vectors = unit((means - centre) @ whiten)
    return np.asarray(vectors[0])


def learn_vector(word: str, text: Array, true: Bags, false: Bags) -> Array:
    """Starts from the word's own vector, unless that says nothing about these photos."""
    start = (
        text if _separation(true, false, text[None])[0] > _TELLING else _from_photos(true, false)
    )
    bags, origin = Bags(*map(torch.from_numpy, true.join(false))), torch.from_numpy(start)  # type: ignore[arg-type]
    weights = {"vector": origin.clone().requires_grad_()}

    def loss(_: Tensor) -> Tensor:
        vector = functional.normalize(weights["vector"], dim=0)
        best = ((bags.base + bags.gain * (bags.embeddings @ vector)) * 2).logsumexp(dim=1) / 2
        high, low = best[: len(true.base)], best[len(true.base) :]
        ranking = functional.softplus(low[None] - high[:, None] + 1).mean()
        level = functional.softplus(_LEVEL - high).mean() + functional.softplus(low - _LEVEL).mean()
        return ranking + level + _PULL * (1 - vector @ origin)

    return unit(
        fit(word, weights, loss, 1, epochs=_STEPS, batch=1, rate=4e-3, quiet=True)["vector"]
    )


_TELLING = 0.7
_LEVEL = -2.5

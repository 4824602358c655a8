"""Learns a word's vector from photos that show it somewhere."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.language import lexicon
from veriground.training.fitting import Schedule, fit

REGIONS = 64
"""How many of a photo's regions make up its bag, for multiple-instance learning."""
_SCHEDULE = Schedule(epochs=40, batch=1, rate=4e-3)
_REGULARISATION = 2.0
"""How firmly the vector is held to its start."""
_LEVEL = -2.5
"""The logit between OWL-ViT's having seen a thing and not."""
_OBJECTNESS_WEIGHT = 0.25
"""How much a region that OWL-ViT sees as an object is preferred: a trunk recurs just as the
elephant does."""
_LEAST_SEPARATION = (1.3, 0.2)
"""The separation from which the vector of a made-up word, and of an English one, is believed."""


class Bags(NamedTuple):
    """A word's logit for a region is `base + gain * (embedding . vector)`."""

    embeddings: Array
    """(bags, REGIONS, 512); the others are (bags, REGIONS)."""
    base: Array
    gain: Array

    def join(self, other: "Bags") -> "Bags":
        return Bags(*map(np.concatenate, zip(self, other, strict=True)))

    def best(self, vectors: Array) -> Array:
        """(bags, vectors) the logit of each bag's best region."""
        logits = self.base[..., None] + self.gain[..., None] * (self.embeddings @ vectors.T)
        return np.asarray(logits.max(axis=1))


def _separation(true: Bags, false: Bags, vectors: Array) -> Array:
    """For each vector, how far it sets the two sorts of bag apart, in their own spread."""
    high, low = true.best(vectors), false.best(vectors)
    spread = np.sqrt(high.var(axis=0) + low.var(axis=0) + 0.1)
    return np.asarray((high.mean(axis=0) - low.mean(axis=0)) / spread)


def _whitening(points: Array, shrinkage: float) -> Array:
    spread = np.cov(points.T)
    ridge = np.eye(len(spread)) * (np.trace(spread) / len(spread) * shrinkage + 1e-9)
    return np.linalg.inv(spread + ridge).astype(np.float32)


def contrast(true: Array, false: Array) -> Array:
    """The direction that best tells two sets of embeddings apart: a linear discriminant."""
    within = np.vstack([each - each.mean(axis=0) for each in (true, false)])
    return unit((true.mean(axis=0) - false.mean(axis=0)) @ _whitening(within, 10))


def _from_photos(true: Bags, objectness: Array, false: Bags) -> Array:
    """A start that owes nothing to the word's spelling: the region that recurs in the true bags,
    as the direction in which it differs from the false ones."""
    others = np.concatenate(false.embeddings)
    centre = others.mean(axis=0)
    whiten = _whitening(others, 4)
    seeds = true.embeddings[:12, :24].reshape(-1, len(centre))
    vectors = unit((seeds - centre) @ whiten)
    for keep in (12, 1):
        chosen = (true.embeddings @ vectors.T).argmax(axis=1)
        whole = np.take_along_axis(objectness, chosen, axis=1).mean(axis=0)
        score = np.log(_separation(true, false, vectors).clip(1e-3)) + _OBJECTNESS_WEIGHT * whole
        chosen = chosen[:, np.argsort(-score)[:keep]]
        means = np.take_along_axis(true.embeddings, chosen[..., None], axis=1).mean(axis=0)
        vectors = unit((means - centre) @ whiten)
    return np.asarray(vectors[0])


def learn_vector(word: str, text: Array, true: Bags, objectness: Array, false: Bags) -> Array:
    """A noun's, by multiple-instance learning. It starts from the word's own vector, unless that
    says nothing about these photos. `objectness` is that of the true bags' regions."""
    least = _LEAST_SEPARATION[lexicon.entry(word) is not None]
    informative = _separation(true, false, text[None])[0] > least
    start = text if informative else _from_photos(true, objectness, false)
    embeddings, base, gain = map(torch.from_numpy, true.join(false))
    origin = torch.from_numpy(start)
    weights = {"vector": origin.clone().requires_grad_()}

    def loss(_: Tensor) -> Tensor:
        vector = functional.normalize(weights["vector"], dim=0)
        best = ((base + gain * (embeddings @ vector)) * 2).logsumexp(dim=1) / 2
        high, low = best[: len(true.base)], best[len(true.base) :]
        ranking = functional.softplus(low[None] - high[:, None] + 1).mean()
        level = functional.softplus(_LEVEL - high).mean() + functional.softplus(low - _LEVEL).mean()
        return ranking + level + _REGULARISATION * (1 - vector @ origin)

    return unit(fit(word, weights, loss, 1, _SCHEDULE)["vector"])

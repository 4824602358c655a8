"""The shape of an embedding space: its anisotropy, and finer measures around each caption."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from veriground.adapters.protocol import Embed
from veriground.core.boxes import Array
from veriground.core.errors import InputError, VerigroundError, users_code
from veriground.core.maths import unit

PAIRS, BINS = 50_000, 5
_NEIGHBOURS, _NEIGHBOURHOOD = 10, 50
_WHITENED = 128
_PER_CLUSTER = 100
_BLOCK = 1024


def embedded(embed: Embed, texts: Sequence[str]) -> Array:
    """(N, width) of length one, whoever wrote `embed`."""
    with users_code("embed"):
        vectors = np.asarray(embed(list(texts)), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
        raise VerigroundError("embed must give one vector of finite numbers for each text")
    return unit(vectors)


def isoscore(points: Array) -> Array:
    """IsoScore (Rudman et al., 2022) of (..., N, width) points: 1 if they fill every direction
    alike, 0 if they lie on a line. Its steps reduce to a ratio of the covariance's moments."""
    centred = points - points.mean(axis=-2, keepdims=True)
    wide = points.shape[-2] < points.shape[-1]
    square = centred @ centred.swapaxes(-1, -2) if wide else centred.swapaxes(-1, -2) @ centred
    used = np.trace(square, axis1=-2, axis2=-1) ** 2 / ((square**2).sum((-2, -1)) + 1e-30)
    return np.asarray((used - 1).clip(0) / max(points.shape[-1] - 1, 1))


def distinct(captions: Sequence[str], source: str = "similarity") -> list[str]:
    found = list(dict.fromkeys(captions))
    if len(found) < 2:
        raise InputError(f"{source} needs at least two different captions")
    return found


def anisotropy(vectors: Array, seed: int, pairs: int = PAIRS, bins: int = BINS) -> dict[str, Any]:
    """From the cosines of random pairs of different rows, which must have length one."""
    rng, count = np.random.default_rng(seed), len(vectors)
    first = rng.integers(count, size=pairs)
    both = np.stack([first, (first + rng.integers(1, count, size=pairs)) % count])
    blocks = np.array_split(both, pairs // _BLOCK + 1, axis=1)
    cosines = np.concatenate([(vectors[a] * vectors[b]).sum(1) for a, b in blocks]).astype(float)
    counts, limits = np.histogram(cosines.clip(-1, 1), 200, (-1, 1))
    return {
        "captions": count,
        "pairs": pairs,
        "mean": float(cosines.mean()),
        "edges": np.quantile(cosines, np.arange(1, bins) / bins).tolist(),
        "isoscore": float(isoscore(vectors)),
        "histogram": {"edges": limits.round(2).tolist(), "counts": counts.tolist()},
    }


class Space:
    """The embeddings of the data's own captions, against which a false one is measured."""

    def __init__(self, vectors: Array, seed: int) -> None:
        from scipy.cluster.vq import kmeans, vq

        self._vectors, self._mean = vectors, vectors.mean(axis=0)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(vectors.T)))
        kept = np.flatnonzero(variances > variances[-1] * 1e-6)[-_WHITENED:]
        self._whitening = axes[:, kept] / np.sqrt(variances[kept])
        count = max(len(vectors) // _PER_CLUSTER, 2)
        start = np.random.default_rng(seed).choice(len(vectors), count, replace=False)
        centres = kmeans(vectors, vectors[start])[0]
        members, distances = vq(vectors, centres)
        sizes = np.bincount(members, minlength=len(centres))
        spread = np.bincount(members, distances, len(centres)) / np.maximum(sizes, 1)
        self._cluster = lambda rows: vq(rows, centres)[0]
        self._density = np.log((sizes + 1) / (spread + 1e-3))

    def measures(self, originals: Array, changed: Array) -> dict[str, Array]:
        """For each pair of rows, what might predict that the model keeps its answer."""
        centred = originals - self._mean, changed - self._mean
        nearest, local = [], []
        for block in np.array_split(changed, len(changed) // 128 + 1):
            cosines = block @ self._vectors.T
            order = np.argsort(-cosines, axis=1)[:, :_NEIGHBOURHOOD]
            nearest.append(1 - np.take_along_axis(cosines, order[:, :_NEIGHBOURS], 1).mean(axis=1))
            local.append(isoscore(self._vectors[order]))
        return {
            "centred cosine": np.prod([unit(each) for each in centred], axis=0).sum(axis=1),
            "whitened cosine": np.prod([unit(x @ self._whitening) for x in centred], axis=0).sum(1),
            "neighbour distance": np.concatenate(nearest),
            "cluster density": self._density[self._cluster(changed)],
            "local IsoScore": np.concatenate(local),
        }

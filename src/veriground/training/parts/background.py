"""Clusters the regions of the training photos."""

import numpy as np
from scipy.sparse import csr_array

from veriground.core.maths import unit
from veriground.scorers.background import Background
from veriground.vision.scene import Scene

_CENTRES = 1024
_REGIONS = 40_000
_ROUNDS = 5


def train_background(scenes: list[Scene], seed: int) -> Background:
    """Spherical k-means over a sample of the regions' embeddings."""
    rng, each = np.random.default_rng(seed), min(_REGIONS // len(scenes) + 1, 64)
    rows = [rng.choice(min(len(scene.maps["region_terms"]), 64), each) for scene in scenes]
    embeddings, terms = (
        np.vstack([scene.maps[name][own] for scene, own in zip(scenes, rows, strict=True)])
        for name in ("region_embeddings", "region_terms")
    )
    embeddings = embeddings * terms[:, :1]
    centres = embeddings[rng.choice(len(embeddings), _CENTRES, replace=False)]
    for _ in range(_ROUNDS):
        _, nearest = np.unique((embeddings @ centres.T).argmax(axis=1), return_inverse=True)
        share = (1 / np.bincount(nearest)[nearest]).astype(np.float32)
        means = csr_array((share, (nearest, np.arange(len(nearest)))))
        centres = unit(means @ embeddings)
    shift, scale = (means @ terms).T[1:3]
    return Background({"shift": shift, "scale": scale, "embeddings": centres}, {})

"""A sketch is a few of a Scene's SigLIP 2 embeddings, with which an index shortlists any word."""

from collections.abc import Sequence

import numpy as np

from veriground.collection.word_scores import shipped
from veriground.core.boxes import Array
from veriground.runtime.siglip import WIDTH
from veriground.scorers.open.base import SCALE, log_sum_exp
from veriground.vision.embeddings import WINDOWS, has_embeddings, stored_embeddings
from veriground.vision.scene import Scene

_KEPT = 12
"""Embeddings in a sketch: the whole picture's, then some boxes'. The index format fixes it."""
_RECORD = np.dtype(
    [("vectors", "i1", (_KEPT, WIDTH)), ("scales", "<f4", _KEPT), ("nouns", "<f4", _KEPT)]
)
_HALF_WORTH, _WINDOW_WORTH = 30, 0.3
"""The detectors' best box has a worth of 1, and the one this far down their order half of that."""


def _representatives(embeddings: Array) -> list[int]:
    """The whole picture's row, then greedily those that leave the likely boxes best covered."""
    order = np.arange(len(embeddings)) - len(WINDOWS)
    worth = np.where(order < 0, _WINDOW_WORTH, _HALF_WORTH / (_HALF_WORTH + order.clip(0)))
    rows, cosines = [0], embeddings @ embeddings.T
    while len(rows) < _KEPT:
        gains = (cosines - cosines[rows].max(axis=0)).clip(0) @ worth
        rows.append(int(gains.argmax()))
    return rows


def sketch(scene: Scene) -> bytes:
    """About 9 kB. It is empty for a Scene without embeddings."""
    if not has_embeddings(scene) or (texts := shipped().text_vectors) is None:
        return b""
    embeddings = stored_embeddings(scene)
    rows = _representatives(embeddings)
    vectors = scene.maps["siglip_embeddings"][rows]
    nouns = embeddings[rows] @ texts.weights["vectors"][: len(texts.nouns)].T * SCALE
    scales = SCALE / np.linalg.norm(vectors.astype(np.float32), axis=1)
    return np.array((vectors, scales, log_sum_exp(nouns)), _RECORD).tobytes()


class Sketches:
    """Those of E entries, with K embeddings each."""

    @staticmethod
    def is_whole(stored: object) -> bool:
        return isinstance(stored, bytes) and len(stored) == _RECORD.itemsize

    def __init__(self, stored: Sequence[bytes]) -> None:
        records = np.frombuffer(b"".join(stored), _RECORD)
        self._vectors = records["vectors"].astype(np.float32).reshape(-1, WIDTH)
        self._scales = records["scales"][..., None]
        self.nouns: Array = records["nouns"]
        """(E, K) the logit of all the rival nouns together."""

    def logits(self, texts: Array) -> Array:
        """(E, K, T) for (T, 768) text vectors."""
        return np.asarray((self._vectors @ texts.T).reshape(*self.nouns.shape, -1) * self._scales)

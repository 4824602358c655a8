"""A sketch is a few of a Scene's SigLIP 2 embeddings. An index finds its shortlists among them."""

import numpy as np

from veriground.collection.store import Store
from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.runtime.siglip import WIDTH
from veriground.vision.embeddings import WINDOWS, has_embeddings, stored_embeddings
from veriground.vision.scene import Scene

_KEPT = 8
"""Embeddings in a sketch: the whole picture's, then some boxes'. The index format fixes it."""
_HALF_WORTH, _WINDOW_WORTH = 30, 0.3
"""The detectors' best box has a worth of 1, and the one this far down their order half of that."""
_READ_TOGETHER = 512


def _representatives(embeddings: Array) -> list[int]:
    """The whole picture's row, then greedily those that leave the likely boxes best covered."""
    order = np.arange(len(embeddings)) - len(WINDOWS)
    worth = np.where(order < 0, _WINDOW_WORTH, _HALF_WORTH / (_HALF_WORTH + order.clip(0)))
    rows, cosines = [0], embeddings @ embeddings.T
    while len(rows) < _KEPT:
        gains = (cosines - cosines[rows].max(axis=0)).clip(0) @ worth
        rows.append(int(gains.argmax()))
    return rows


def _in_bytes(vectors: Array) -> Array:
    """Each keeps its direction, but not its length."""
    return np.round(vectors / np.abs(vectors).max(axis=-1, keepdims=True) * 127).astype(np.int8)


def sketch(scene: Scene) -> bytes:
    """6 kB. It is empty for a Scene without embeddings."""
    if not has_embeddings(scene):
        return b""
    embeddings = stored_embeddings(scene)
    return _in_bytes(embeddings[_representatives(embeddings)]).tobytes()


def is_whole(stored: object) -> bool:
    return isinstance(stored, bytes) and len(stored) == _KEPT * WIDTH


class Sketches:
    """Those of E entries, in memory. A row is a place among the `ids`, which are in order."""

    def __init__(self, store: Store, ids: Array) -> None:
        self._vectors = np.zeros((len(ids), _KEPT, WIDTH), np.int8)
        self.present, self.damaged = np.zeros((2, len(ids)), bool)
        """(E,) whether an entry has a sketch, and whether that cannot be read."""
        for start in range(0, len(ids), _READ_TOGETHER):
            some = ids[start : start + _READ_TOGETHER].tolist()
            stored = store.sketches(some[0], some[-1])
            for row, entry in enumerate(some, start):
                if is_whole(stored.get(entry)):
                    self._vectors[row] = np.frombuffer(stored[entry], np.int8).reshape(_KEPT, -1)
                elif entry in stored:
                    self.damaged[row] = True
                self.present[row] = entry in stored

    def nearest(self, query: Array, count: int) -> Array:
        """The rows that hold the `count` embeddings of highest cosine with a (768,) vector.

        The search is exact, so nothing has to be built, or rebuilt when photos come and go.
        """
        from usearch.index import MetricKind, search

        vectors = self._vectors.reshape(-1, WIDTH)
        count = min(count, len(vectors))
        found = search(vectors, _in_bytes(query), count, MetricKind.Cos, exact=True)
        return np.unique(np.asarray(found.keys, np.int64) // _KEPT)

    def cosines(self, rows: Array, queries: Array) -> Array:
        """(rows, K, Q) with (Q, 768) vectors. The first of the K is the whole picture."""
        parts = np.array_split(rows, len(rows) // _READ_TOGETHER + 1)
        return np.concatenate([unit(self._vectors[p].astype("f")) @ queries.T for p in parts])

"""Numerically safe probability arithmetic."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from veriground.core.boxes import Array


def sigmoid(x: ArrayLike) -> Array:
    return np.asarray(1 / (1 + np.exp(-np.asarray(x).clip(-60, 60))))


def logit(p: ArrayLike, margin: float = 1e-5) -> Array:
    p = np.clip(np.asarray(p), margin, 1 - margin)
    return np.asarray(np.log(p) - np.log1p(-p))


def softmax(x: Array, axis: int = -1) -> Array:
    e = np.exp(x - x.max(axis=axis, keepdims=True))
    return e / e.sum(axis=axis, keepdims=True)


def unit(x: Array) -> Array:
    """Rows scaled to length one."""
    return x / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), 1e-9)


def log_sigmoid(x: Array) -> Array:
    return np.asarray(np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x))))


def table(columns: Sequence[ArrayLike], *shape: int) -> Array:
    """(*shape, columns) from arrays or single numbers, in a fraction of `np.stack`'s time."""
    values = np.empty((len(columns), *shape), np.float32)
    for index, column in enumerate(columns):
        values[index] = column
    return values.transpose(*range(1, values.ndim), 0)


def probability(logit: float) -> float:
    """As answers state it: a plain float of four decimals."""
    return round(float(sigmoid(logit)), 4)

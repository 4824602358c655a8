"""How good a set of answers is. Every figure takes weights, which is how intervals resample."""

import numpy as np

from veriground.core.boxes import Array


def roc(scores: Array, true: Array, weights: Array) -> tuple[Array, Array]:
    """The shares of false and of true phrases at or above each score, from the highest down."""
    _, level = np.unique(-scores, return_inverse=True)
    curves = (np.cumsum(np.bincount(level, weights * side), dtype=float) for side in (~true, true))
    false_rate, true_rate = (np.concatenate([[0], curve / curve[-1]]) for curve in curves)
    return false_rate, true_rate


def auc(scores: Array, true: Array, weights: Array) -> float | None:
    """The area under the ROC curve; None unless there are both true and false phrases."""
    if not weights[true].sum() or not weights[~true].sum():
        return None
    false_rate, true_rate = roc(scores, true, weights)
    return float(np.diff(false_rate) @ (true_rate[1:] + true_rate[:-1]) / 2)


def share(hits: Array, weights: Array) -> float | None:
    return float(hits @ weights / weights.sum()) if weights.sum() else None


def calibration_error(scores: Array, true: Array, weights: Array) -> float:
    """The mean gap between score and truth, over ten bins of equal width."""
    bins = np.minimum((scores * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, (scores - true) * weights)).sum() / weights.sum())

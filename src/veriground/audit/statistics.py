"""Means, correlations and AUC, with 95% intervals from resampling whole photos."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from veriground.core.boxes import Array
from veriground.evaluation.bootstrap import Estimate, estimate, resample
from veriground.evaluation.metrics import auc

LEAST_PHOTOS = 10
"""With fewer, resampling gives an interval that is far too narrow, so no test is made."""
_DRAWS = 1000
_AUC_DRAWS = 200
_Z = 1.96


def clear_of_zero(found: Estimate) -> bool:
    return found is not None and (found["low"] > 0 or found["high"] < 0)


def wilson(hits: int, count: int) -> Estimate:
    if not count:
        return None
    middle, scale = hits + _Z**2 / 2, count + _Z**2
    half = _Z * (hits * (count - hits) / count + _Z**2 / 4) ** 0.5
    return {"value": hits / count, "low": (middle - half) / scale, "high": (middle + half) / scale}


class Resampler:
    """Every figure uses the same draws of photos, so that two can be subtracted draw by draw.

    Rows are records with an `image`; one that lacks a field that is asked for is left out.
    """

    def __init__(self, images: Sequence[str], seed: int) -> None:
        self._index = {image: row for row, image in enumerate(sorted(set(images)))}
        self._counts = resample(max(len(self._index), 1), _DRAWS, seed)

    def _columns(self, rows: Sequence[dict[str, Any]], *names: str) -> list[Array]:
        rows = [row for row in rows if all(row.get(name) is not None for name in names)]
        photos = np.array([self._index[row["image"]] for row in rows], int)
        return [photos, *(np.array([row[name] for row in rows], float) for name in names)]

    def _means(self, photos: Array, values: Array) -> Array:
        totals = self._counts @ np.bincount(photos, values, self._counts.shape[1])
        sizes = self._counts @ np.bincount(photos, None, self._counts.shape[1])
        return np.asarray(totals / np.where(sizes > 0, sizes, np.nan))

    def draws(self, rows: Sequence[dict[str, Any]], name: str) -> Array:
        return self._means(*self._columns(rows, name))

    def mean(self, rows: Sequence[dict[str, Any]], name: str) -> Estimate:
        return estimate(self.draws(rows, name))

    def _pearson(self, photos: Array, x: Array, y: Array) -> Estimate:
        if len(set(photos.tolist())) < LEAST_PHOTOS or np.ptp(x) < 1e-9 or np.ptp(y) < 1e-9:
            return None
        x, y = ((each - each.mean()) / each.std() for each in (x, y))
        a, b, aa, bb, ab = (self._means(photos, each) for each in (x, y, x * x, y * y, x * y))
        spread = (aa - a * a) * (bb - b * b)
        return estimate((ab - a * b) / np.sqrt(np.where(spread > 1e-12, spread, np.nan)))

    def correlations(self, rows: Sequence[dict[str, Any]], x: str, y: str) -> dict[str, Estimate]:
        """For Spearman's, the ranks are those of the whole data in every draw."""
        from scipy.stats import rankdata

        photos, *pair = self._columns(rows, x, y)
        columns = {"pearson": pair, "spearman": list(map(rankdata, pair))}
        return {name: self._pearson(photos, *each) for name, each in columns.items()}

    def auc(self, rows: Sequence[dict[str, Any]], score: str, truth: str) -> Estimate:
        photos, scores, true = self._columns(rows, score, truth)
        drawn = (auc(scores, true > 0, each[photos]) for each in self._counts[: _AUC_DRAWS + 1])
        return estimate(np.array(list(drawn), float))

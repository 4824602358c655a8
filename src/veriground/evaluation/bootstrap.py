"""95% percentile intervals. Phrases on one photo rise and fall together, so photos are drawn."""

import numpy as np

from veriground.core.boxes import Array

Estimate = dict[str, float] | None
"""`value`, `low` and `high`; None where there is nothing to measure."""


def resample(photos: int, draws: int, seed: int) -> Array:
    """(1 + draws, photos) how often each draw holds each photo. Row 0 is the data itself."""
    drawn = np.random.default_rng(seed).multinomial(photos, np.full(photos, 1 / photos), draws)
    return np.vstack([np.ones(photos), drawn])


def estimate(figures: Array, with_data: bool = True) -> Estimate:
    """From a figure's value under each row of `resample`, which is NaN where it has none.

    `with_data` counts the data itself as one more draw.
    """
    if not np.isfinite(figures[0]):
        return None
    draws = figures if with_data else figures[1:]
    low, high = np.quantile(draws[np.isfinite(draws)], [0.025, 0.975])
    return {"value": float(figures[0]), "low": float(low), "high": float(high)}

"""Fits a logistic regression on named features, for the two checks' scripts."""

import json

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from veriground.checks import weights


def fit(rows, truths, penalty=1.0, offsets=0.0):
    """The weight of each feature. All but "bias" are drawn towards 0."""
    names = sorted({name for row in rows for name in row})
    x, y = np.array([[row.get(name, 0) for name in names] for row in rows]), np.array(truths, float)
    penalties = penalty * np.array([name != "bias" for name in names])

    def loss(w):
        z = x @ w + offsets
        total = (np.logaddexp(0, z) - y * z).sum() + penalties @ w**2 / 2
        return total, x.T @ (expit(z) - y) + penalties * w

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(3).tolist(), strict=True))


def store(regressions):
    """Replaces these in the package's assets/checks.json."""
    stored = {"version": 1, "weights": weights.weights() | regressions}
    weights.PATH.write_text(json.dumps(stored, indent=1) + "\n")
    weights.weights.cache_clear()

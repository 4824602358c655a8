"""The threshold that keeps false finds to a chosen rate."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from veriground.core.errors import InputError
from veriground.datasets.cases import Case

_STEP = 1e-4
"""Scores have four decimals."""


class Fitted(NamedTuple):
    """A threshold, and how it does on the cases that it was fitted to."""

    threshold: float
    false_finds: float
    true_finds: float | None
    """The shares of the false and of the true phrases that it finds."""
    true: int
    false: int
    """How many cases of each sort had a score that counts."""
    errors: int = 0
    """How many could not be answered."""


def fit_threshold(cases: Sequence[Case], rows: Sequence[dict[str, Any]], rate: float) -> Fitted:
    """The lowest threshold at which no more than `rate` of the false phrases are found.

    Errors and phrases with an unknown head are left out, since no threshold finds them.
    """
    judged = [
        (case.present, row["score"])
        for case, row in zip(cases, rows, strict=True)
        if row.get("score") is not None and (row.get("verdict") != "unsure" or row.get("evidence"))
    ]
    true = np.array([score for present, score in judged if present])
    false = np.sort([score for present, score in judged if not present])
    if not len(false):
        raise InputError('no false phrase was scored; give some cases "present": false')
    allowed = int(rate * len(false) + 1e-9)
    threshold = min(round(float(false[-allowed - 1]) + _STEP, 4), 1.0)
    kept = float((true >= threshold).mean()) if len(true) else None
    found, errors = float((false >= threshold).mean()), sum("error" in row for row in rows)
    return Fitted(threshold, found, kept, len(true), len(false), errors)

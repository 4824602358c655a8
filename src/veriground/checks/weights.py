"""The checks' logistic regressions, which the scripts in benchmarks/ fit."""

import json
from collections.abc import Mapping
from functools import cache

from veriground.core.files import ASSETS

PATH = ASSETS / "checks.json"
Features = Mapping[str, float]


@cache
def weights() -> dict[str, dict[str, float]]:
    """For each regression, the weight of each feature."""
    return dict(json.loads(PATH.read_bytes())["weights"])


def log_odds(regression: str, features: Features) -> float:
    fitted = weights()[regression]
    return sum(fitted.get(name, 0) * value for name, value in features.items())

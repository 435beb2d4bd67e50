"""The probability that a match is a real mention, from how it differs from the tag."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

Weights = Mapping[str, float]
"""Of a logistic regression: "bias", and one for each kind of difference."""


@cache
def fitted_weights() -> Weights:
    """Those that `benchmarks/fit_matching.py` wrote."""
    return json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))


def probability(differences: Mapping[str, float], weights: Weights) -> float:
    logit = weights["bias"] + sum(weights[name] * value for name, value in differences.items())
    return 1 / (1 + math.exp(-max(logit, -30)))

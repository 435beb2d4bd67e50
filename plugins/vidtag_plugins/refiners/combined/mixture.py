"""The formula of a score: what the model knows of a word, mixed with how the reference uses it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from vidtag import Floats

Terms = Mapping[str, Mapping[str, float]]
"""For each chance of the formula, the weights of the signals in its log-odds."""


@dataclass(frozen=True)
class Mixture:
    """Every array broadcasts to queries x tags."""

    signals: Mapping[str, Floats]
    trust: Floats
    """From 0 to 1: how far to lean on the reference."""

    def chance(self, terms: Terms) -> Floats:
        """Without the reference, the picture must show the thing, and people must choose this word for it."""
        general = expit(weighted_sum(terms["shown"], self.signals))
        if "chosen" in terms:  # a picture's own tag has been chosen already
            general = general * expit(weighted_sum(terms["chosen"], self.signals))
        return (1 - self.trust) * general + self.trust * expit(weighted_sum(terms["learned"], self.signals))


def weighted_sum(weights: Mapping[str, float], signals: Mapping[str, Floats]) -> Floats:
    """The bias and the weighted signals. One that is missing counts as 0."""
    weighted = (weights[name] * signals[name] for name in weights if name in signals)
    return sum(weighted, np.full(1, weights["bias"], np.float32))

"""How a reference's people tag, learned by predicting each photo's tags from the other photos."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from vidtag import Floats, Mask
from vidtag_plugins.refiners.combined.mixture import weighted_sum
from vidtag_plugins.refiners.combined.reference import Evidence

USUAL_WEIGHTS = {
    "bias": -1.0,
    "prior": 1.0,
    "ridge": 1.0,
    "neighbours": 0.3,
    "together": 0.0,
    "match": 0.6,
    "shortfall": 0.5,
    "gap": -0.2,
}
"""Where the fit starts, and stays if there is little to learn from."""
_PENALTY = 2.0
_ABSENT_PAIRS = 30_000
_USUAL_WRONG_SHARE, _USUAL_WRONG_TAGS = 0.15, 20


@dataclass(frozen=True)
class Habits:
    alone: Mapping[str, float] = field(default_factory=USUAL_WEIGHTS.copy)
    """The weights of the signals for a picture without other tags..."""
    with_tags: Mapping[str, float] = field(default_factory=USUAL_WEIGHTS.copy)
    """...and for one with them."""
    explained: float = 0.0
    """The share of the uncertainty about a photo's tags that its picture removes: McFadden's R²."""
    wrong_share: float = _USUAL_WRONG_SHARE
    """The share of the tags that seem to have nothing to do with their pictures."""

    @classmethod
    def learn(cls, evidence: Evidence, carried: Mask) -> "Habits":
        """From the evidence about some of the reference's own photos, and the tags that those carry."""
        if carried.all() or not carried.any():
            return cls()
        # A count that leaves a photo out is lower just where it has the tag, and would give the answer away.
        by_tag = {name: evidence.signals[name].mean(axis=0) for name in ("prior", "gap")}
        signals = evidence.signals | {
            name: np.broadcast_to(row, carried.shape) for name, row in by_tag.items()
        }
        seen = {name: signal for name, signal in signals.items() if name != "together"}
        alone = _fit(seen, carried, np.ones_like(carried))
        logits = weighted_sum(alone, seen)
        # Akaike's correction: each fitted weight gains about 1 by chance.
        explained = 1 - (_log_loss(logits, carried) + len(alone)) / _log_loss(seen["prior"], carried)
        # Half of the tags that are put on at random score below their tag's median, and few others do.
        gains = logits - seen["prior"]
        wrong = 2 * np.count_nonzero(carried & (gains < np.median(gains, axis=0)))
        wrong_share = (wrong + _USUAL_WRONG_SHARE * _USUAL_WRONG_TAGS) / (carried.sum() + _USUAL_WRONG_TAGS)
        with_tags = _fit(signals, carried, evidence.has_other_tags)
        return cls(alone, with_tags, explained, min(float(wrong_share), 1))


def _fit(signals: Mapping[str, Floats], carried: Mask, usable: Mask) -> dict[str, float]:
    """Logistic regression on the usable pairs. Of the many plainly absent tags, a sample is enough."""
    start = weighted_sum(USUAL_WEIGHTS, signals)
    chance = np.where(carried, 1, np.minimum(_ABSENT_PAIRS / carried.size + np.exp(start.clip(max=0)), 1))
    pairs = usable & (np.random.default_rng(0).random(carried.shape) < chance)
    if carried[pairs].all() or not carried[pairs].any():
        return USUAL_WEIGHTS
    table = np.column_stack([np.ones(pairs.sum()), *(signal[pairs] for signal in signals.values())])
    names, truth, stands_for = ["bias", *signals], carried[pairs], 1 / chance[pairs]
    usual = np.array([USUAL_WEIGHTS[name] for name in names])

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits, change = table @ weights, weights - usual
        loss = stands_for @ (np.logaddexp(0, logits) - logits * truth) + _PENALTY * change @ change / 2
        return loss, (stands_for * (expit(logits) - truth)) @ table + _PENALTY * change

    return dict(zip(names, minimize(loss_and_gradient, usual, jac=True).x.tolist(), strict=True))


def _log_loss(logits: Floats, truth: Mask) -> float:
    return float(np.sum(np.logaddexp(0, logits) - logits * truth, dtype=np.float64))

"""The penalised logistic regression that all of the default refiner's weights are fitted with."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from vidtag import Floats, Mask
from vidtag_plugins.refiners.default.context import sigmoid

PENALTY = 1.0
FEWEST_ANSWERS = 10
"""Weights are fitted only on this many visible examples, and as many absent ones."""


def regress(signals: Floats, visible: Mask, weight: Floats, offset: Floats) -> Floats:
    """Logistic regression on top of `offset`. The penalty is on each signal's effect, whatever its unit."""
    penalty = PENALTY * signals.var(axis=0) + 1e-6

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits = signals @ weights + offset
        log_loss = weight @ (np.logaddexp(0, logits) - logits * visible)
        gradient = signals.T @ (weight * (sigmoid(logits) - visible))
        return float(log_loss + penalty @ weights**2 / 2), gradient + penalty * weights

    def hessian(weights: Floats) -> Floats:
        chance = sigmoid(signals @ weights + offset)
        return (signals.T * (weight * chance * (1 - chance))) @ signals + np.diag(penalty)

    start = np.zeros(signals.shape[1])
    return minimize(loss_and_gradient, start, jac=True, hess=hessian, method="trust-exact").x


def select_signals(
    signals: Floats, visible: Mask, weight: Floats, start: Sequence[int], offered: Sequence[int]
) -> list[int]:
    """The columns of `start`, and each that forward selection adds, by the Bayesian information criterion."""

    def criterion(columns: list[int]) -> float:
        table = signals[:, columns]
        logits = table @ regress(table, visible, weight, offset=np.zeros(len(table)))
        log_loss = weight @ (np.logaddexp(0, logits) - logits * visible)
        return float(2 * log_loss + len(columns) * np.log(weight.sum()))

    chosen = list(start)
    while True:
        larger = [[*chosen, column] for column in offered if column not in chosen]
        best = min([chosen, *larger], key=criterion)
        if best is chosen:
            return chosen
        chosen = best

"""The penalised logistic regression that all of the default refiner's weights are fitted with."""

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

"""TagProp's mathematics: how neighbours are weighted, and how well that predicts the users' tags."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from vidtag import Floats, Ints, Mask

EPSILON = 1e-5
FEWEST_EXAMPLES = 5
_STEPS = 30


@dataclass(frozen=True, eq=False)
class RankWeights:
    """A weight for each rank. The parameters are the drops from one to the next, so it never rises."""

    rows: Ints

    def start(self) -> Floats:
        return 1 / np.arange(1, self.rows.shape[1] + 1)

    def weights(self, parameters: Floats) -> Floats:
        return _normalised(self._raw_weights(parameters))

    def gradient(self, parameters: Floats, weight_gradient: Floats) -> Floats:
        """From the gradient with respect to the weights, that with respect to the parameters."""
        totals = np.maximum(self._raw_weights(parameters).sum(axis=1, keepdims=True), 1e-30)
        excess = _above_average(weight_gradient, self.weights(parameters)) * (self.rows >= 0)
        return (excess / totals).sum(axis=0).cumsum()

    def _raw_weights(self, parameters: Floats) -> Floats:
        return (parameters[::-1].cumsum()[::-1] + 1e-9) * (self.rows >= 0)


@dataclass(frozen=True, eq=False)
class DistanceWeights:
    """A softmax of minus the distance. The parameters say how much each feature's distance counts."""

    rows: Ints
    distances: Floats
    """Queries x neighbours x features. Finite, also where there is no neighbour."""

    def start(self) -> Floats:
        return np.ones(self.distances.shape[2])

    def weights(self, parameters: Floats) -> Floats:
        costs = np.where(self.rows >= 0, self.distances @ parameters, 1e30)
        return _normalised(np.exp(costs.min(axis=1, keepdims=True) - costs) * (self.rows >= 0))

    def gradient(self, parameters: Floats, weight_gradient: Floats) -> Floats:
        weights = self.weights(parameters)
        return -np.einsum("qk,qkf->f", weights * _above_average(weight_gradient, weights), self.distances)


Weighting = RankWeights | DistanceWeights


class Likelihood:
    """Minus the log-likelihood of some photos' tags given their neighbours', as a function of the weights.

    The few tags that are present count as much in all as the many that are absent.
    """

    def __init__(self, weighting: Weighting, tags: csr_array, truth: Mask) -> None:
        self.weighting, self.truth = weighting, truth
        self.costs = np.where(truth, 1 / max(truth.sum(), 1), 1 / max((~truth).sum(), 1))
        rows = weighting.rows
        positions = np.flatnonzero(rows >= 0)
        carried = tags[rows.ravel()[positions]].tocoo()
        positions = positions[carried.row]
        cells = positions // rows.shape[1] * truth.shape[1] + carried.col
        # (photo, tag) x (photo, neighbour): 1 where that neighbour carries that tag.
        self._vote_matrix = csr_array(
            (np.ones(len(cells)), (cells, positions)), shape=(truth.size, rows.size)
        )

    def votes(self, parameters: Floats) -> Floats:
        """Photos x tags: the weight of the neighbours that carry the tag."""
        return (self._vote_matrix @ self.weighting.weights(parameters).ravel()).reshape(self.truth.shape)

    def loss(self, parameters: Floats, sigmoids: Floats | None) -> tuple[float, Floats]:
        """The loss and its gradient."""
        votes, signs = self.votes(parameters), np.where(self.truth, 1, -1)
        if sigmoids is None:
            right = probabilities(np.where(self.truth, votes, 1 - votes), None)
            losses, vote_gradient = -np.log(right), -signs * (1 - 2 * EPSILON) / right
        else:
            margins = signs * (votes * sigmoids[:, 0] + sigmoids[:, 1])
            losses, vote_gradient = np.logaddexp(0, -margins), -signs * sigmoids[:, 0] * expit(-margins)
        weight_gradient = (self._vote_matrix.T @ (self.costs * vote_gradient).ravel()).reshape(
            self.weighting.rows.shape
        )
        return float((self.costs * losses).sum()), self.weighting.gradient(parameters, weight_gradient)

    def optimised(self, parameters: Floats, sigmoids: Floats | None) -> Floats:
        """The parameters after a few steps of L-BFGS, none of them negative."""
        bounds = [(0, None)] * len(parameters)
        options = {"maxiter": _STEPS}
        return minimize(self.loss, parameters, (sigmoids,), jac=True, bounds=bounds, options=options).x


def probabilities(votes: Floats, sigmoids: Floats | None) -> Floats:
    """Votes as probabilities. `sigmoids`, if given, holds each tag's slope and intercept."""
    if sigmoids is None:
        return EPSILON + (1 - 2 * EPSILON) * votes
    return expit(votes * sigmoids[:, 0] + sigmoids[:, 1])


def fit_sigmoid(votes: Floats, truth: Mask, boost: float, fallback: Floats) -> Floats:
    """A slope and an intercept, with each present tag counted `boost` times.

    Too few examples, or votes that say nothing for the tag, give `fallback`.
    """
    mean, deviation = votes.mean(), votes.std()
    if min(truth.sum(), (~truth).sum()) < FEWEST_EXAMPLES or deviation < 1e-9:
        return fallback
    model = LogisticRegression(class_weight={True: boost, False: 1})
    model.fit((votes[:, None].astype(np.float64) - mean) / deviation, truth)
    slope = model.coef_.item() / deviation
    return np.array([slope, model.intercept_.item() - slope * mean]) if slope > 0 else fallback


def _normalised(amounts: Floats) -> Floats:
    return amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-30)


def _above_average(values: Floats, weights: Floats) -> Floats:
    return values - (values * weights).sum(axis=1, keepdims=True)

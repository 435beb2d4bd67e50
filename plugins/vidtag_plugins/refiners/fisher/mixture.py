"""Gaussian mixtures with diagonal covariances, and their Fisher vectors (Perronnin and Dance 2007)."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.mixture import GaussianMixture

from vidtag import Floats, Mask
from vidtag_plugins.refiners.shared.space import even_sample

_MOST_POINTS, _POINTS_PER_COMPONENT = 4000, 25
_LEAST_VARIANCE = 1e-3
"""For points whose variance is 1 in the average dimension."""


class Mixture(NamedTuple):
    """A Gaussian mixture: each component's weight, mean and standard deviation."""

    weights: Floats
    means: Floats
    deviations: Floats

    @classmethod
    def of_classes(cls, points: Floats, present: Mask, components: int, seed: int) -> "Mixture":
        """A mixture for the points with the tag and one for those without, joined by the classes' priors."""
        classes = []
        for members in (points[present], points[~present]):
            size = max(1, min(components, len(members) // _POINTS_PER_COMPONENT))
            model = GaussianMixture(
                size, covariance_type="diag", reg_covar=_LEAST_VARIANCE, random_state=seed
            )
            model.fit(members[even_sample(len(members), _MOST_POINTS)].astype(np.float64))
            weights = model.weights_ * len(members) / len(points)
            classes.append((weights, model.means_, model.covariances_**0.5))
        return cls(*(np.concatenate(pair).astype(np.float32) for pair in zip(*classes, strict=True)))

    def fisher_vectors(self, points: Floats) -> Floats:
        """The gradients for each component's mean, then for its deviation, over the diagonal information."""
        standardised = (points[:, None] - self.means) / self.deviations
        squares = standardised * standardised
        log_densities = np.log(self.weights) - np.log(self.deviations).sum(axis=1) - squares.sum(axis=2) / 2
        shares = (softmax(log_densities, axis=1) / np.sqrt(self.weights))[..., None]
        mean_gradients = shares * standardised
        deviation_gradients = shares * (squares - 1) / 2**0.5
        return np.hstack([mean_gradients, deviation_gradients]).reshape(len(points), 2 * self.means.size)

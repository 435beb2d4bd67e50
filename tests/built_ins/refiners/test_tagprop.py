from math import log

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from scipy.special import expit

from points import refiner, themed
from vidtag_plugins.refiners.tagprop.model import DistanceWeights, Likelihood, RankWeights, fit_sigmoid

ROWS = np.array([[0, 1], [2, -1]])
TAGS = csr_array(np.array([[1.0, 0], [1, 1], [0, 1]]))


def test_rank_weights_by_hand():
    assert RankWeights(ROWS).weights(np.array([2.0, 1])) == pytest.approx(np.array([[3 / 4, 1 / 4], [1, 0]]))


def test_likelihood_by_hand():
    # The first photo's neighbours cost 1 and 1 + log 3, so they weigh 3/4 and 1/4.
    distances = np.array([[[1, 0], [1, log(3) / 2]], [[4, 4], [0, 0]]])
    likelihood = Likelihood(DistanceWeights(ROWS, distances), TAGS, np.array([[True, False], [True, True]]))
    parameters = np.array([1.0, 2])
    assert likelihood.votes(parameters) == pytest.approx(np.array([[1, 1 / 4], [0, 1]]))
    assert likelihood.loss(parameters, None)[0] == pytest.approx(-log(1e-5) / 3 - log(3 / 4), abs=1e-4)
    sigmoids = np.array([[2.0, 0], [4, -1]])
    expected = -(log(expit(2)) + log(0.5) + log(expit(3))) / 3 - log(0.5)
    assert likelihood.loss(parameters, sigmoids)[0] == pytest.approx(expected)


@pytest.mark.parametrize("with_sigmoids", [False, True])
@pytest.mark.parametrize("by_rank", [False, True])
def test_the_gradient_agrees_with_finite_differences(by_rank, with_sigmoids):
    random = np.random.default_rng(0)
    rows = random.integers(0, 30, (12, 6))
    rows[0, 3:] = rows[1] = -1
    weighting = RankWeights(rows) if by_rank else DistanceWeights(rows, random.random((12, 6, 3)))
    likelihood = Likelihood(weighting, csr_array(random.random((30, 4)) < 0.4), random.random((12, 4)) < 0.4)
    sigmoids = random.normal(size=(4, 2)) if with_sigmoids else None
    point = random.random(len(weighting.start())) + 0.1
    numeric = approx_fprime(point, lambda parameters: likelihood.loss(parameters, sigmoids)[0], 1e-6)
    assert likelihood.loss(point, sigmoids)[1] == pytest.approx(numeric, rel=1e-3, abs=1e-5)


def test_a_sigmoid_meets_the_boosted_odds():
    votes = np.repeat([0.0, 1], 5000)
    truth = np.concatenate([np.arange(5000) < 500, np.arange(5000) < 2500])
    slope, intercept = fit_sigmoid(votes, truth, 3, fallback=None)
    assert np.exp([intercept, slope + intercept]) == pytest.approx([3 / 9, 3], rel=0.01)
    assert fit_sigmoid(1 - votes, truth, 3, fallback=None) is None
    assert fit_sigmoid(votes, np.arange(10_000) > 9997, 3, fallback=None) is None


def test_it_learns_which_feature_tells():
    telling, useless = refiner("tagprop", k=100).fit(themed(150)).parameters_
    assert telling > 3 * useless

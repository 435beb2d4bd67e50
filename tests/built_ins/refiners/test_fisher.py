from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import norm

from points import on_a_line, refiner, scores, themed
from vidtag import Cache, Candidates
from vidtag_plugins.refiners.fisher.mixture import Mixture
from vidtag_plugins.refiners.fisher.refiner import NOT_SELECTED


def test_fisher_vector_by_hand():
    mixture = Mixture(np.array([0.25, 0.75]), np.array([[0.0], [100]]), np.array([[2.0], [2]]))
    assert mixture.fisher_vectors(np.array([[6.0]]))[0] == pytest.approx([3 / 0.5, 0, 8 / 0.5**0.5, 0])


def test_a_fisher_vector_is_the_log_likelihoods_gradient_over_the_root_of_the_information():
    random = np.random.default_rng(0)
    weights, point = np.array([0.3, 0.7]), random.normal(size=3)
    means, deviations = parameters = random.random((2, 2, 3)) + 0.5

    def log_likelihood(flat):
        return np.log(weights @ norm.pdf(point, *flat.reshape(2, 2, 3)).prod(axis=1))

    information = np.ravel([weights[:, None] / deviations**2, 2 * weights[:, None] / deviations**2])
    expected = approx_fprime(parameters.ravel(), log_likelihood) / np.sqrt(information)
    assert Mixture(weights, means, deviations).fisher_vectors(point[None])[0] == pytest.approx(
        expected, abs=1e-4
    )


def test_the_classes_are_joined_by_their_priors():
    points = np.array([[9.0], [11], [-2], [2], [-2], [2], [-2], [2]])
    mixture = Mixture.of_classes(points, points[:, 0] > 5, components=1, seed=0)
    assert np.concatenate([part.ravel() for part in mixture]) == pytest.approx(
        [0.25, 0.75, 10, 0, 1, 2], abs=1e-3
    )


@pytest.mark.parametrize(("least", "selected"), [(0.01, [1, 1, 0]), (0.21, [1, 1, 0]), (0.22, [1, 0, 0])])
def test_tags_are_selected_by_mutual_information(least, selected):
    # With two clusters: log 2 for "left", H(1/4) - log(2)/2 = 0.216 for "some", and 0 for "any".
    tags = ["left some any", "left some", "left any", "left", "any", "", "any", ""] * 5
    photos = on_a_line(*[(100 * ("left" not in each) + row / 40, each) for row, each in enumerate(tags)])
    values = scores("fisher", photos, photos, "left some any", clusters=2, least_information=least).values
    assert (values > NOT_SELECTED).any(axis=0).tolist() == selected


def test_only_tags_that_are_asked_for_and_common_enough_get_a_model_and_it_is_reused():
    def files():
        return {path: path.stat().st_ino for path in Cache("fitted").folder.iterdir()}

    photos, candidates = themed(60), Candidates(["sea", "only3", "unknown"])
    refiner("fisher").fit(photos).score(photos, candidates)
    assert len(first := files()) == 2
    refiner("fisher").fit(photos).score(replace(photos, ids=[f"new{i}" for i in photos.ids]), candidates)
    assert files() == first

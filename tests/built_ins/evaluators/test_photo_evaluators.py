import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from sklearn.metrics import f1_score

from vidtag import Trial
from vidtag_plugins.evaluators.f_scores import FScores
from vidtag_plugins.evaluators.ranking import Ranking


def trial(truth, chosen=None, scores=None):
    truth = np.array(truth, bool)
    nothing = np.zeros_like(truth)
    chosen = nothing if chosen is None else np.array(chosen, bool)
    scores = np.zeros(truth.shape) if scores is None else np.array(scores, float)
    return Trial("photos", list("abcd"[: truth.shape[1]]), scores, truth, ~nothing, chosen, nothing)


def test_f_scores_of_a_worked_example():
    figures = FScores().evaluate([trial([[1, 1], [1, 0], [1, 0]], chosen=[[1, 0], [1, 1], [0, 1]])])
    # Tags: 2*2/(2*2+1) and 0. Photos: 2/3, 2/3 and 0. Pooled: 2 right, 2 wrong, 2 missed.
    assert figures == pytest.approx({"macro_f": 0.4, "image_f": 4 / 9, "pooled_f": 0.5})


@given(arrays(bool, (6, 3)), arrays(bool, (6, 3)))
def test_f_scores_agree_with_scikit_learn(truth, chosen):
    truth[0, 0] = True
    figures = FScores().evaluate([trial(truth, chosen)])
    for name, average in {"macro_f": "macro", "image_f": "samples", "pooled_f": "micro"}.items():
        assert figures[name] == pytest.approx(f1_score(truth, chosen, average=average, zero_division=np.nan))


def test_ranking_of_a_worked_example():
    truth = [[1, 0, 1, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    figures = Ranking(k=2).evaluate([trial(truth, scores=[[4, 3, 2, 1]] * 4)])
    # The first true tags stand 1st, 3rd and 2nd. The last photo has none.
    expected = {"mrr": 11 / 18, "success_at_1": 1 / 3, "success_at_2": 2 / 3, "precision_at_2": 1 / 3}
    assert figures == pytest.approx(expected)


def test_ties_do_not_help_a_ranking():
    assert Ranking().evaluate([trial([[1, 0, 0, 0]])])["mrr"] == 0.25


@pytest.mark.parametrize("evaluator", [FScores(), Ranking()])
@pytest.mark.parametrize("trials", [[], [trial([[0, 0]])]])
def test_figures_without_ground_truth_are_undefined(evaluator, trials):
    assert set(evaluator.evaluate(trials).values()) == {None}

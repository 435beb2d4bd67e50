"""Each figure, against an example worked out by hand or against another implementation."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from vidtag import (
    Keyframe,
    Labels,
    Mention,
    Result,
    Settings,
    Shot,
    TagResult,
    Trial,
    VideoFacts,
    at_threshold,
)
from vidtag.core.labels import Boundaries, Judgement, Moment, UnsureVerdict
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.measurement import Difference, Measurement
from vidtag.evaluation.trials import video_trial
from vidtag.plugins.engine import Engine
from vidtag_plugins.evaluators.average_precision import MeanAveragePrecision


@pytest.fixture(scope="module")
def measure():
    evaluators = EvaluatorSet(Engine(Settings()), "video")
    return lambda labels, result: evaluators.figures([video_trial("clip", labels, result)])


def result_of(own=(), suggested=(), starts=(0, 2, 4, 6), duration=8):
    """A shot and a keyframe for each start, and each tag with a score for each."""
    shots = tuple(map(Shot, starts, [*starts[1:], duration]))
    keyframes = tuple(Keyframe((s.start + s.end) / 2, s.start, s.end, n) for n, s in enumerate(shots))
    tags = tuple(
        TagResult(tag, origin, "not-seen", scores=dict(enumerate(scores)))
        for origin, group in [("video", own), ("suggested", suggested)]
        for tag, scores in dict(group).items()
    )
    return at_threshold(Result(VideoFacts("clip", "", None, duration), shots, tags, keyframes), 0.5)


def test_labelled_moments(measure):
    labels = Labels(
        tags=("Dog", "cat", "2019"),
        decoys=("cat",),
        nonvisual=("2019",),
        moments=(
            Moment(6, ("dog", "sky")),
            Moment(1, ("dog", "sky", "tree")),
            Moment(2, ("sky",), unsure=("dog", "tree")),
            Moment(5, ()),
        ),
    )
    result = result_of(
        own={"Dog": [0.9, 0.9, 0.7, 0.3], "cat": [0.1, 0.1, 0.1, 0.6], "2019": [0, 0, 0, 0]},
        suggested={"sky": [0.9, 0.1, 0.9, 0.1], "tree": [0.9, 0.9, 0, 0]},
    )
    expected = {
        "precision": 1 / 3,
        "recall": 1 / 2,
        "f1": 2 / 5,
        "temporal_iou": 1 / 3,
        "decoys_claimed": 1,
        "nonvisual_claimed": 0,
        "suggestion_accuracy": 2 / 3,
        "correct_suggestions": 2 / 4,
        "suggestions_unsure": 1,
        "suggestions_unjudged": 0,
        "own_tag_map": (1 + 2 / 3) / 2,
        "word_recall": (1 / 3 + 1) / 2,
        "map": ((1 + 2 / 3) / 2 + (1 / 2 + 2 * 3 / 4) / 3 + 1) / 3,
        "calibration_0.0_0.2": 0,
        "calibration_0.0_0.2_count": 7,
        "calibration_0.2_0.4": 1,
        "calibration_0.4_0.6_count": 0,
        "calibration_0.6_0.8_count": 2,
        "calibration_0.8_1.0": 1,
        "calibration_error": (0.3 + 0.7 + 1.3 + 0.1) / 11,
    }
    found = measure(labels, result)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_no_suggestions_have_no_accuracy(measure):
    found = measure(Labels(("dog",), moments=(Moment(1, ("sky",)),)), result_of(own={"dog": [0] * 4}))
    assert (found["suggestion_accuracy"], found["precision"], found["f1"]) == (None, None, None)
    assert (found["correct_suggestions"], found["word_recall"], found["map"]) == (0, 0, 0)


def test_temporal_iou_is_exact_with_overlapping_and_overlong_spans(measure):
    labels = Labels(("dog",), spans={"dog": ((1.2, 3), (2.5, 3.7), (7, 9))})
    found = measure(labels, result_of(own={"dog": [0, 1, 0, 1]}))
    assert found["temporal_iou"] == pytest.approx((1.7 + 1) / (2.8 + 2))


def test_a_span_shorter_than_a_second_is_scored(measure):
    found = measure(Labels(("dog",), spans={"dog": ((2.6, 2.9),)}), result_of(own={"dog": [0] * 4}))
    assert (found["own_tags_visible"], found["recall"]) == (1, 0)


def test_verdicts_settle_only_what_the_labels_leave_open(measure):
    verdicts = [("dog", 0, 8, True), ("sky", 0, 4, False), ("sky", 4, 6, False), ("Sky", 4, 6, True)]
    labels = Labels(
        tags=("dog",),
        spans={"dog": ((0, 2),), "sky": ((0, 2),)},
        exhaustive=False,
        verdicts=tuple(Judgement("clip", *verdict) for verdict in verdicts),
    )
    found = measure(labels, result_of(own={"dog": [1] * 4}, suggested={"sky": [1] * 4}))
    assert found["precision"] == 1 / 4
    assert (found["suggestion_accuracy"], found["suggestions_judged"], found["suggestions_unjudged"]) == (
        None,
        3,
        1,
    )
    labels = replace(labels, unsure_verdicts=(UnsureVerdict("clip", "sky", 0, 8),))
    found = measure(labels, result_of(own={"dog": [1] * 4}, suggested={"sky": [1] * 4}))
    assert (found["suggestion_accuracy"], found["suggestions_unsure"]) == (2 / 3, 1)


def test_a_shot_is_not_wrong_while_part_of_its_suggestion_is_unjudged(measure):
    result = replace(result_of(suggested={"sky": [1] * 4}), shots=(Shot(0, 8),))
    outcomes = [
        measure(Labels((), verdicts=(Judgement("clip", "sky", 0, end, right),)), result)[
            "suggestion_accuracy"
        ]
        for end, right in [(2, False), (8, False), (2, True)]
    ]
    assert outcomes == [None, 0, 1]


def test_a_word_that_is_labelled_only_where_it_is_visible_has_recall_but_no_ranking(measure):
    labels = Labels((), spans={"sky": ((0, 4),)}, exhaustive=False)
    found = measure(labels, result_of(suggested={"sky": [0.6, 0.1, 0.9, 0.9]}))
    assert (found["word_recall"], found["map"]) == (1 / 2, None)


def test_verdicts_on_own_tags_give_precision_once_all_are_judged_and_never_recall(measure):
    result = result_of(own={"dog": [1, 1, 0, 0]})
    verdicts = (Judgement("clip", "dog", 0, 2, True), Judgement("clip", "dog", 2, 4, False))
    some, every = (measure(Labels(("dog",), verdicts=verdicts[:count]), result) for count in (1, 2))
    assert (some["precision"], some["own_tags_unjudged"], every["precision"]) == (None, 2, 1 / 2)
    assert {every[name] for name in ("f1", "recall", "temporal_iou", "own_tag_map", "calibration_error")} == {
        None
    }


def test_a_suggestion_that_is_only_said_is_counted_apart(measure):
    said = TagResult("Rex", "suggested", "mentioned", mentions=(Mention("said", 1, 2, 1),))
    result = result_of(own={"dog": [1] * 4})
    found = measure(Labels(("dog",), spans={"dog": ((0, 8),)}), replace(result, tags=(*result.tags, said)))
    assert [found[f"suggestions_{name}"] for name in ("judged", "unjudged", "only_mentioned")] == [0, 0, 1]


def test_without_decoys_no_denial_is_scored(measure):
    found = measure(Labels(("dog",), spans={"dog": ((0, 8),)}), result_of(own={"dog": [0] * 4}))
    assert (found["recall"], found["absent_right"]) == (0, None)


def test_without_labels_nothing_is_wrong(measure):
    found = measure(Labels(("dog",)), result_of(own={"dog": [1] * 4}, suggested={"sky": [1, 1, 0, 0]}))
    assert (found["precision"], found["suggestion_accuracy"], found["suggestions_unjudged"]) == (
        None,
        None,
        2,
    )


def test_boundaries_match_one_to_one_within_two_frames(measure):
    boundaries = Boundaries(fps=10, cuts=(10, 11, 30), gradual=((50, 60),))
    result = result_of(starts=(0, 1.2, 3.3, 5.2, 6.2))
    found = measure(Labels((), boundaries=boundaries), result)
    assert (found["boundary_precision"], found["boundary_recall"], found["boundary_f1"]) == (0.5, 0.5, 0.5)


@given(st.integers(0, 10**6))
def test_map_agrees_with_scikit_learn_through_ties_and_trials(seed):
    random = np.random.default_rng(seed)
    scores, truth = random.integers(0, 4, (20, 3)).astype(float), random.random((20, 3)) < 0.4
    judged = random.random((20, 3)) < 0.8
    truth[0] = judged[0] = True
    trials = [
        Trial(
            "", ["abc"[n] for n in order], *(a[rows][:, order] for a in (scores, truth, judged, truth, truth))
        )
        for rows, order in [(slice(0, 8), [0, 1, 2]), (slice(8, 20), [2, 0, 1])]
    ]
    expected = [average_precision_score(truth[judged[:, n], n], scores[judged[:, n], n]) for n in range(3)]
    assert MeanAveragePrecision().evaluate(trials)["map"] == pytest.approx(np.mean(expected))


def test_the_bootstrap_interval_of_a_mean_is_near_the_normal_one():
    def measure(values):
        return {"mean": float(np.mean(values)), "count": len(values), "rare": 1.0 if 99 in values else None}

    values = list(range(100))
    estimates, margin = Measurement(measure, values).estimates, 1.96 * np.std(values) / 10
    assert (estimates["mean"].low, estimates["mean"].high) == pytest.approx(
        (49.5 - margin, 49.5 + margin), abs=1
    )
    assert (estimates["count"], estimates["rare"]) == (100, 1.0)
    assert estimates == Measurement(measure, values).estimates
    assert Measurement(measure, values[:4]).estimate("mean") == 1.5


def test_a_difference_is_resampled_in_pairs():
    def trials(extra):
        """Videos of ever greater recall, with `extra` more moments found in each."""
        labels = Labels(("dog",), spans={"dog": ((0, 8),)})
        scores = [[1] * (n + extra) + [0] * (8 - n - extra) for n in range(7)]
        return [video_trial("clip", labels, result_of({"dog": row}, starts=range(8))) for row in scores]

    evaluators = EvaluatorSet(Engine(Settings(evaluators="f1")), "video")
    recall = Difference(evaluators.measurement(trials(1)), evaluators.measurement(trials(0))).estimate(
        "recall"
    )
    assert (recall.low, recall.value, recall.high) == pytest.approx((1 / 8,) * 3)

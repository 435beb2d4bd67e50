import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from vidtag import Collection, Profile, unit
from vidtag.scoring.verdicts import BORDERLINE
from vidtag_plugins.refiners.default.context import SIGHTING, THRESHOLD, Context, sigmoid


def keyframes(count, videos=None):
    ids = [str(n) for n in range(count)]
    return Collection(
        ids, {}, [()] * count, videos=videos, shots=np.arange(count), times=2.0 * np.arange(count)
    )


def probabilities(logits, videos=None):
    logits = np.array(logits, np.float32)[:, None]
    return context(np.ones((len(logits), 1)), videos).probabilities(logits)[:, 0]


def context(vectors, videos=None):
    return Context.of(keyframes(len(vectors), videos), unit(np.array(vectors)), Profile(alike_cosine=0.8))


def smoothed(scores, vectors, videos=None):
    return context(vectors, videos).smoothed(np.array(scores, np.float32)[:, None], noise=1)[:, 0]


def test_keyframes_that_look_alike_even_out_their_scores():
    assert smoothed([1, 0, 1], [[1, 0]] * 3)[1] == pytest.approx(0.5)


def test_a_keyframe_that_looks_different_keeps_its_score():
    assert smoothed([1, 0, 1], [[1, 0], [0, 1], [1, 0]])[1] == pytest.approx(0, abs=0.001)


def test_a_small_thing_that_comes_and_goes_in_one_picture_is_neither_spread_nor_lost():
    assert smoothed([0] * 9 + [4] + [0] * 9, [[1, 0]] * 19)[8:11] == pytest.approx([0, 4, 0], abs=0.02)


def test_another_videos_keyframes_are_no_context():
    assert smoothed([1, 0], [[1, 0]] * 2, videos=list("ab")).tolist() == [1, 0]


@given(arrays(np.float32, st.integers(1, 30), elements=st.floats(-9, 9, width=32)))
def test_context_never_moves_a_score_by_much_more_than_its_noise(scores):
    assert np.abs(smoothed(scores, [[1, 0]] * len(scores)) - scores).max() < 1.1


def test_a_lone_fair_hit_counts_in_a_clip_and_is_unsure_among_a_thousand_keyframes():
    assert probabilities([-6] * 5 + [2] + [-6] * 4).max() == pytest.approx(sigmoid(2.0))
    assert BORDERLINE * THRESHOLD < probabilities([-6] * 500 + [2] + [-6] * 499).max() < THRESHOLD


@given(st.floats(-6, 6))
def test_the_length_of_a_video_never_makes_a_tag_absent(logit):
    short, long = (probabilities([logit] + [-9] * others).max() for others in (5, 200))
    assert long >= min(short, BORDERLINE * THRESHOLD) - 1e-6


def test_a_sure_hit_counts_in_a_long_video_and_keeps_its_weaker_neighbours():
    found = probabilities([-6] * 500 + [7, 0.5] + [-6] * 498)
    assert (found >= THRESHOLD).nonzero()[0].tolist() == [500, 501]


def test_a_tag_that_is_on_screen_throughout_loses_nothing():
    assert probabilities([2] * 1000) == pytest.approx(sigmoid(2.0))


def test_a_sighting_in_one_video_does_nothing_for_the_next():
    assert (probabilities([5, 0, 0, 0], videos=list("aabb")) >= THRESHOLD).tolist() == [
        True,
        True,
        False,
        False,
    ]


@given(arrays(np.float32, st.integers(1, 80), elements=st.floats(-40, 40, width=32)))
def test_no_tag_is_seen_without_a_good_sighting(logits):
    found = probabilities(logits)
    assert np.all((found >= 0) & (found <= sigmoid(logits) + 1e-6))
    assert found.max() < THRESHOLD + 1e-6 or sigmoid(logits).max() >= SIGHTING

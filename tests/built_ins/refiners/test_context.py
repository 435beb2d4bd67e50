import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from vidtag import Collection
from vidtag.scoring.verdicts import BORDERLINE
from vidtag_plugins.refiners.default.context import SIGHTING, THRESHOLD, Context, sigmoid


def keyframes(count, videos=None):
    ids = [str(n) for n in range(count)]
    return Collection(
        ids, {}, [()] * count, videos=videos, shots=np.arange(count), times=2.0 * np.arange(count)
    )


def probabilities(logits, videos=None):
    logits = np.array(logits, np.float32)[:, None]
    return Context.of(keyframes(len(logits), videos)).probabilities(logits)[:, 0]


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

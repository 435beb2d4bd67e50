"""`--method careful`. The tests that download its model run only with `pytest -m large`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import vidtag
from vidtag import Profile, VidtagError, unit
from vidtag_plugins.features.siglip import extractor
from vidtag_plugins.features.siglip.extractor import PROFILE, Siglip2Large
from vidtag_plugins.features.siglip.model import LARGE
from vidtag_plugins.refiners.default import second_opinion
from vidtag_plugins.refiners.default.rivals import known_words
from vidtag_plugins.refiners.default.second_opinion import doubtful_keyframes

# Some are in the sample, some are plainly not, and some are like what is.
TAGS = ["cat", "rocket", "polar bear", "lynx", "tea", "missile", "saucer", "spoon", "mosque", "sunflower"]


@given(arrays(np.float32, st.tuples(st.integers(1, 60), st.just(5)), elements=st.floats(-9, 9, width=32)))
def test_only_a_share_of_the_keyframes_is_chosen_and_each_is_in_doubt(logits):
    rows = doubtful_keyframes(logits, np.arange(5) < 3)
    assert len(set(rows)) == len(rows) <= max(4, second_opinion.SHARE * len(logits))
    assert (np.abs(logits[rows]) < second_opinion.DOUBT).any(axis=1).all()


def test_every_doubtful_verdict_comes_before_any_tags_second_keyframe():
    logits = np.full((10, 3), -9.0)
    logits[:6, 0] = [0, 0, 2, 0, 0, 0]
    logits[8, 1], logits[9, 2] = -2, 1
    assert doubtful_keyframes(logits, np.ones(3, bool)).tolist() == [2, 8, 9, 0]


def test_the_large_model_ships_with_its_weights_and_words():
    sets = Profile.read(PROFILE).parts["default"].values()
    assert all(LARGE.identity in weights["second_opinions"] for weights in sets)
    assert set(known_words()) <= extractor._precomputed(LARGE.data).keys()


def test_another_model_gives_its_opinion_only_once_it_has_weights(sample, tmp_path):
    with pytest.raises(VidtagError, match="second opinion from google/siglip2-base"):
        vidtag.localize(sample, TAGS, text_sources="", second_opinion="siglip2")

    profile = Profile.read(PROFILE)
    sceptical = {profile.model: [[-9, 1, 0, 0, 0]] * 3}
    weights = {
        kind: {**each, "second_opinions": sceptical} for kind, each in profile.parts["default"].items()
    }
    profile.with_parts({"default": weights}, made_by="").write(path := tmp_path / "profile.json")
    settings = {"text_sources": "", "options": {"default": {"calibration": path}}}
    alone = vidtag.localize(sample, "rocket, missile", **settings)
    doubted = vidtag.localize(sample, "rocket, missile", second_opinion="siglip2", **settings)
    assert doubted["missile"].best_score < alone["missile"].best_score / 10


def test_a_feature_without_text_gives_no_opinion(sample):
    with pytest.raises(VidtagError, match="'gist' does not read text"):
        vidtag.localize(sample, TAGS, second_opinion="gist")


@pytest.mark.large
def test_careful_keeps_what_is_there_and_claims_no_look_alike(sample):
    result = vidtag.localize(sample, TAGS, text_sources="", method="careful")
    assert {tag.tag for tag in result.seen} - {"saucer"} == {"cat", "rocket", "spoon"}
    assert result["saucer"].verdict != "not-seen"
    assert result["lynx"].scores != vidtag.localize(sample, TAGS, text_sources="")["lynx"].scores


@pytest.mark.large
def test_the_shipped_vectors_are_the_large_models():
    assert extractor._precomputed(LARGE.data)["koala"] @ unit(Siglip2Large().embed_tag("koala")) > 0.995

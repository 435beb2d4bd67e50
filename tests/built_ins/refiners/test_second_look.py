"""Rivals and the second look, with the real model on the sample."""

from dataclasses import replace

import numpy as np
import pytest

import vidtag
from vidtag import Block, Collection, Localizer, Settings
from vidtag.scoring.close_ups import close_ups_of
from vidtag_plugins.refiners.default import second_look

# Some are in the sample, some are plainly not, and some are like what is.
TAGS = ["cat", "rocket", "polar bear", "lynx", "tea", "missile", "saucer", "spoon", "mosque", "sunflower"]


@pytest.fixture(scope="module")
def localizer():
    return Localizer(Settings(text_sources="", vocabulary=[]))


@pytest.fixture(scope="module")
def analysis(localizer, sample):
    return localizer.run(localizer.fetch(sample, TAGS))[1]


def score(localizer, keyframes, close_ups=None):
    candidates = replace(localizer.engine.candidates(TAGS), close_ups=close_ups)
    return localizer.refiner.fit(Collection.empty()).score(keyframes, candidates).values


def test_only_doubtful_tags_are_looked_at_again_and_each_on_a_few_keyframes(localizer, analysis):
    describe, asked = close_ups_of(analysis, localizer.engine.extractors[0]), []

    def close_ups(crops):
        asked.extend(crops)
        return describe(crops)

    keyframes = analysis.collection(TAGS)
    first, second = score(localizer, keyframes), score(localizer, keyframes, close_ups)
    changed = {tag for tag, column in zip(TAGS, (first != second).T, strict=True) if column.any()}
    assert changed
    sure = {tag for tag, best in zip(TAGS, first.max(axis=0), strict=True) if not 0.04 < best < 0.91}
    assert {"rocket", "polar bear"} <= sure
    assert changed.isdisjoint(sure)
    assert len(asked) <= second_look.KEYFRAMES * len(changed)


def test_a_close_up_of_something_else_lowers_a_doubtful_tag_and_denies_none(localizer, analysis):
    keyframes = analysis.collection(TAGS)
    galaxies = analysis.blocks["siglip2"].take(np.array([-1]))
    first = score(localizer, keyframes).max(axis=0)
    second = score(localizer, keyframes, lambda crops: [galaxies] * len(crops)).max(axis=0)
    assert (second <= first).all()
    assert (second < 0.85 * first).any()
    unsure = localizer.refiner.score(keyframes, localizer.engine.candidates(TAGS)).unsure_threshold
    assert (second[first >= unsure] >= unsure).all()


def test_without_pictures_the_first_look_stands(localizer, analysis):
    keyframes = analysis.collection(TAGS)
    blind = close_ups_of(replace(analysis, thumbnails=()), localizer.engine.extractors[0])
    assert score(localizer, keyframes, blind) == pytest.approx(score(localizer, keyframes))


def test_keyframes_with_only_the_first_25_windows_are_still_scored(localizer, analysis):
    block = analysis.blocks["siglip2"]
    older = replace(block, regions=block.regions[:, :25], boxes=block.boxes[:25])
    best = score(localizer, replace(analysis.collection(TAGS), blocks={"siglip2": older})).max(axis=0)
    assert (best[:3] > 0.8).tolist() == [True, True, False]
    assert Block.joined([block, older]).boxes == older.boxes


def test_a_look_alike_is_not_seen_where_its_rival_is(sample):
    result = vidtag.localize(sample, "cat, dog, rabbit, coffee, soup", text_sources="")
    assert [tag.tag for tag in result.seen] == ["cat", "coffee"]


def test_a_tag_is_unsure_from_the_fitted_threshold(localizer, sample):
    result = localizer.localize(sample, TAGS)
    assert result.unsure
    assert all(result.unsure_threshold <= tag.best_score < result.threshold for tag in result.unsure)
    assert all(tag.best_score < result.unsure_threshold for tag in result.not_seen if tag.scores)

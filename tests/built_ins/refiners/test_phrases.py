"""Phrases, and words for the whole picture, with the real model on the sample."""

import numpy as np
import pytest
from PIL import Image

import vidtag
from vidtag import Collection, Localizer, Settings, load_image
from vidtag_plugins.refiners.default import phrases
from vidtag_plugins.refiners.default.rivals import KnownWords


@pytest.fixture(scope="module")
def localizer():
    return Localizer(Settings(text_sources="", vocabulary=[]))


@pytest.fixture(scope="module")
def words(localizer):
    return KnownWords(localizer.engine.extractors[0].embed_texts)


@pytest.mark.parametrize(
    ("tag", "things"),
    [
        ("Person on a bicycle", ["person", "bicycle"]),
        ("woman with a red umbrella", ["woman", "red umbrella"]),
        ("fish and chips", ["fish and chips"]),
        ("Tom and Jerry", ["Tom and Jerry"]),
        ("black and white dog", ["black and white dog"]),
    ],
)
def test_a_phrase_is_split_only_into_things(words, tag, things):
    assert phrases.things_in(tag, words) == things


def test_a_phrase_is_seen_only_with_all_its_parts(localizer, sample):
    right = ["coffee and a spoon", "red cup", "white rocket"]
    wrong = ["coffee and a laptop", "cat on a skateboard", "blue cup", "green rocket"]
    assert [tag.tag for tag in localizer.localize(sample, right + wrong).seen] == right


def test_black_and_white_is_seen_whatever_the_picture_shows(localizer, sample):
    analysis = localizer.run(localizer.fetch(sample, []))[1]
    coloured = [load_image(jpeg) for jpeg in analysis.thumbnails[:3]]
    grey = [np.asarray(Image.fromarray(picture).convert("L").convert("RGB")) for picture in coloured]
    block = localizer.engine.extractors[0].describe(coloured + grey)
    pictures = Collection(list("abcdef"), {"siglip2": block}, [["black and white"]] * 6)
    scores = localizer.refiner.score(pictures, localizer.engine.candidates(["black and white"]))
    assert (scores.values[:, 0] >= scores.threshold).tolist() == [False] * 3 + [True] * 3


def test_weights_for_a_signal_that_the_scorer_lacks_are_refused(sample, tmp_path):
    path = tmp_path / "weights.json"
    path.write_text(
        '{"plain": {"listed_threshold": 0.8, "broad_threshold": 0.8, "weights": {"nearby whole": [1, 1, 1]}}}'
    )
    with pytest.raises(vidtag.VidtagError, match=r"'nearby whole'.*vidtag calibrate"):
        vidtag.localize(sample, "cat", text_sources="", options={"default": {"calibration": path}})

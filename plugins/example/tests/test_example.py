import json

import numpy as np
import pytest

import vidtag
from vidtag import testing
from vidtag_example import Flawless, Palette, Prototype, WhisperJson


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Keeps the tests away from your cache and your config file."""
    monkeypatch.setenv("VIDTAG_HOME", str(tmp_path / "home"))


@pytest.fixture
def talk(tmp_path):
    """A video with Whisper's transcript beside it."""
    words = [
        {"word": " Ask", "start": 1.0, "end": 1.5, "probability": 0.9},
        {"word": " Euclid.", "start": 1.5, "end": 2.25, "probability": 0.8},
    ]
    segment = {"text": " Ask Euclid.", "start": 1.0, "end": 2.25, "words": words}
    (tmp_path / "talk.json").write_text(json.dumps({"language": "en", "segments": [segment]}), "utf-8")
    return testing.write_video(tmp_path / "talk.mp4")


@pytest.mark.parametrize(
    ("kind", "plugin"), [("feature", Palette), ("refiner", Prototype), ("evaluator", Flawless)]
)
def test_it_conforms(kind, plugin):
    testing.check(kind, plugin)


def test_the_text_source_conforms(talk):
    testing.check("text-source", WhisperJson, example=str(talk))


def test_each_word_keeps_its_own_time(talk):
    [line] = WhisperJson().read(vidtag.Video(str(talk), talk), lambda: None).lines
    assert line.words[1] == vidtag.Word(" Euclid.", 1.5, 2.25, 0.8)


def test_other_json_beside_the_video_is_named(talk):
    talk.with_suffix(".json").write_text("[]", "utf-8")
    with pytest.raises(vidtag.VidtagError, match=r"talk\.json is not Whisper's"):
        WhisperJson().read(vidtag.Video(str(talk), talk), lambda: None)


def test_the_palette_counts_colours_and_ignores_greys():
    red, grey = np.full((4, 4, 3), (255, 0, 0), np.uint8), np.full((4, 4, 3), 128, np.uint8)
    assert Palette(levels=2).embed_images([red, grey]).tolist() == [[0, 2, 0, 0, 0, 0, 0, 0], [0] * 8]


def test_each_keyframe_is_nearest_to_the_prototype_of_its_own_shape():
    refiner = Prototype()
    refiner.fit(testing.photos())
    scores = refiner.score(testing.keyframes(), testing.candidates())
    assert scores.values.argmax(axis=1).tolist() == [0, 0, 1, 1, 2, 2]


def test_only_the_first_of_three_shots_is_flawless():
    assert Flawless().evaluate(testing.trials()) == {"flawless": pytest.approx(1 / 3)}


def test_together_they_find_every_shape(tmp_path):
    shapes = testing.write_dataset(tmp_path / "shapes", videos=2)
    evaluation = vidtag.evaluate(
        shapes,
        photos=shapes / "photos",
        features="palette",
        refiner="prototype",
        evaluators="flawless",
        filters="",  # the default ones need the model
    )
    assert evaluation.figures == {"flawless": 1.0}

import numpy as np
import pytest

import vidtag
from vidtag import testing
from vidtag_example import Flawless, Palette, Prototype


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Keeps the tests away from your cache and your config file."""
    monkeypatch.setenv("VIDTAG_HOME", str(tmp_path / "home"))


@pytest.mark.parametrize(
    ("kind", "plugin"), [("feature", Palette), ("refiner", Prototype), ("evaluator", Flawless)]
)
def test_it_conforms(kind, plugin):
    testing.check(kind, plugin)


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

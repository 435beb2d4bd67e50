"""Models' profiles: finding them, doing without, and fitting one."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import clips
import vidtag
from vidtag import Profile, Settings, VidtagError
from vidtag.evaluation import calibrating
from vidtag.evaluation.cosines import with_estimated_cosines
from vidtag.library.recipes import recipe_of
from vidtag.plugins.engine import Engine
from vidtag.plugins.profiles import fitted_path
from vidtag_plugins.features.siglip.extractor import PROFILE, Siglip2

RGB = {"red": (255, 0, 0), "green": (0, 255, 0), "blue": (0, 0, 255), "white": (255, 255, 255)}
TINT = f"""
import zlib

class Mine:
    "The mean colour. The names of four colours match it, and other words are random."
    model = "tint"

    def embed_images(self, images):
        return [np.pad(image.mean(axis=(0, 1)) - 128, (0, 29)) for image in images]

    def embed_texts(self, texts):
        known = {{name: np.pad(np.subtract(colour, 128), (0, 29)) for name, colour in {RGB}.items()}}
        return [known.get(t, np.random.default_rng(zlib.crc32(t.encode())).normal(size=32)) for t in texts]
"""


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    """Six videos that are tagged with four colours and show three, and 100 tagged photos."""
    folder, rows = tmp_path_factory.mktemp("labelled"), ["video,tag,start,end"]
    for number in range(6):
        *shown, absent = np.roll(list(RGB), number).tolist()
        scenes = [0.2 * clips.scene(9 * number + n) + 0.8 * np.array(RGB[c]) for n, c in enumerate(shown)]
        clips.write_shots(folder / f"{number}.mp4", [scene.astype(np.uint8) for scene in scenes])
        rows += [f"{number}.mp4,{colour},{2 * n},{2 * n + 2}" for n, colour in enumerate(shown)]
        rows.append(f"{number}.mp4,{absent},,")
    (folder / "truth.csv").write_text("\n".join(rows))
    (photos := folder / "photos").mkdir()
    colours = list(RGB) * 25
    for n, colour in enumerate(colours):
        Image.new("RGB", (8, 8), tuple(abs(value - n) for value in RGB[colour])).save(photos / f"{n}.png")
    (photos / "tags.csv").write_text("file,tags\n" + "".join(f"{n}.png,{c}\n" for n, c in enumerate(colours)))
    return folder


@pytest.fixture
def tint(plugin_file):
    return {"plugins": [plugin_file(TINT, "features")], "features": "mine", "filters": ""}


@pytest.fixture
def calibrate(run, labelled, tint):
    def invoke(*arguments, dataset=labelled, status=0):
        usual = ["--plugin", *tint["plugins"], "--features", "mine", "--filters", ""]
        return run("calibrate", dataset, *usual, *arguments, status=status)

    return invoke


def profile_of(plugin_file, members):
    code = f"from vidtag_plugins.features.siglip.extractor import Siglip2\n{TINT}\n    {members}"
    return Engine(Settings(plugins=[plugin_file(code, "features")])).build("feature", "mine").profile


def test_a_model_without_a_profile_gets_plain_scores_and_a_notice(labelled, tint):
    result = vidtag.localize(labelled / "0.mp4", list(RGB), **tint)
    assert result.scale == "score"
    assert [tag.tag for tag in result.seen] == ["red", "green", "blue"]
    assert "vidtag calibrate DATASET --features mine" in result.notices[0]


def test_calibrating_gives_later_runs_probabilities_and_another_recipe(calibrate, labelled, tint):
    recipe = recipe_of(vidtag.Localizer(Settings(**tint)), None)
    figures = json.loads(calibrate("--json").stdout)["methods"]
    assert figures["cross-validated"]["f1"] > 0.9
    result = vidtag.localize(labelled / "0.mp4", list(RGB), **tint)
    assert (result.scale, result.notices, len(result.seen)) == ("probability", (), 3)
    assert recipe_of(vidtag.Localizer(Settings(**tint)), None) != recipe
    assert "with 6 videos" in Profile.read(fitted_path("tint")).made_by["default"]


def test_photos_get_weights_only_if_they_were_fitted(calibrate, labelled, tint):
    def voters():
        return vidtag.localize(labelled / "0.mp4", ["red"], photos=labelled / "photos", **tint).photos

    calibrate()
    assert not voters()
    calibrate("--photos", labelled / "photos")
    assert voters() and "typical_photos" in Profile.read(fitted_path("tint")).parts


def test_no_video_is_scored_by_a_fit_that_saw_it(calibrate, monkeypatch):
    fitted_on, scored = [], []
    fit, run = calibrating._Fitter.fit, calibrating.Pipeline.run

    def note_fit(self, videos):
        fitted_on[:] = [video.keyframes.videos[0] for video in videos]
        return fit(self, videos)

    def note_run(self, *arguments):
        result, analysis = run(self, *arguments)
        if fitted_on:
            scored.append(analysis.sha256 in fitted_on)
        return result, analysis

    monkeypatch.setattr(calibrating._Fitter, "fit", note_fit)
    monkeypatch.setattr(calibrating.Pipeline, "run", note_run)
    calibrate()
    assert scored == [False] * 6


@pytest.mark.parametrize(("kept", "words"), [(slice(8), "2 labelled videos"), (slice(0, 24, 4), "12 labels")])
def test_too_small_a_data_set_is_refused_in_one_line(calibrate, labelled, kept, words):
    heading, *rows = (labelled / "truth.csv").read_text().splitlines()
    (small := labelled / "small.csv").write_text("\n".join([heading, *rows[kept]]))
    [line] = calibrate(dataset=small, status=1).stderr.splitlines()
    assert words in line and not fitted_path("tint").exists()


def test_a_refiner_that_cannot_be_calibrated_is_refused(calibrate, labelled):
    assert "cannot be calibrated" in calibrate("--refiner", "user-tags", status=1).stderr


def test_a_calibration_file_is_weights_or_a_whole_profile(labelled, tint, tmp_path):
    (weights := tmp_path / "weights.json").write_text(json.dumps(Siglip2.profile.parts["default"]))
    first, second = (
        vidtag.localize(labelled / "0.mp4", ["red"], options={"default": {"calibration": file}}, **tint)
        for file in (weights, PROFILE)
    )
    assert first.scale == "probability" and first.tags == second.tags


def test_a_profile_belongs_to_the_vector_space(plugin_file):
    assert profile_of(plugin_file, "model = Siglip2.model") == Siglip2.profile
    assert profile_of(plugin_file, "profile = Siglip2.profile") == Profile("tint")
    assert profile_of(plugin_file, "profile = 'work account'") == Profile("tint")
    assert profile_of(plugin_file, "profile = vidtag.Profile(reach=0.5)") == Profile("tint", reach=0.5)


def test_a_fitted_profile_keeps_the_shipped_parts_that_it_lacks_and_changes_the_recipe():
    recipe = recipe_of(vidtag.Localizer(), None)
    (path := fitted_path(Siglip2.model)).parent.mkdir(parents=True)
    Profile(Siglip2.model, reach=0.5).write(path)
    localizer = vidtag.Localizer()
    profile = localizer.engine.extractors[0].profile
    assert (profile.reach, profile.parts) == (0.5, Siglip2.profile.parts)
    assert recipe_of(localizer, None) != recipe


@pytest.mark.parametrize("text", ["{", "[]", '{"reach": 0}', '{"twin_cosine": "a"}', '{"parts": [1]}'])
def test_a_broken_profile_is_one_line(tmp_path, text):
    (path := tmp_path / "profile.json").write_text(text)
    with pytest.raises(VidtagError, match="is not a model's profile"):
        Profile.read(path)


def test_the_shipped_profile_says_how_each_part_was_made():
    assert Siglip2.profile.made_by.keys() == {"cosines", *Siglip2.profile.parts}


def test_estimated_cosines_follow_the_distance_between_unrelated_vectors():
    def estimate(cosine):
        vectors = np.c_[np.eye(6) * np.sqrt(1 - cosine), np.full(6, np.sqrt(cosine))]
        return with_estimated_cosines(Profile(), np.split(vectors, 3), vectors)

    assert (estimate(0.2).unrelated_cosine, estimate(0.9).unrelated_cosine) == (0.2, 0.9)
    like_siglip = replace(estimate(0.55), synonym_cosine=estimate(0.82).synonym_cosine)
    for name, value in vars(like_siglip).items():
        if isinstance(value, float):
            assert value == pytest.approx(getattr(Siglip2.profile, name), abs=0.005)

import json
import shutil

import pytest

import clips
import vidtag
from vidtag import Localizer, Result, Settings, VidtagError
from vidtag.exporting.saved_results import with_thumbnails
from vidtag.support import limits, parallel
from vidtag.video import scan
from vidtag_plugins.refiners.default import refiner

SUBJECTS = {"cat": (0, 4), "pagoda": (4, 8), "coffee": (8, 12), "rocket": (12, 16), "flowers": (16, 20)}


@pytest.fixture(scope="module")
def localizer():
    return Localizer()


@pytest.fixture(scope="module")
def result(localizer, sample):
    return localizer.localize(sample, [*SUBJECTS, "polar bear", "2019"])


def test_each_subject_is_found_in_its_own_shot(result):
    for tag, (start, end) in SUBJECTS.items():
        (span,) = result[tag].spans
        assert (span.start, span.end) == pytest.approx((start, end), abs=0.1)
    assert [tag.tag for tag in result.not_seen] == ["polar bear"]
    assert [(tag.tag, tag.reason) for tag in result.filtered] == [("2019", "a date")]


def test_the_untagged_shot_gets_a_suggestion(result):
    at_the_end = {tag.tag for tag in result.suggested if tag.spans[-1].end > 22}
    assert at_the_end & {"galaxy", "stars", "outer space"}
    assert not {tag.tag for tag in result.suggested} & {"cat", "flower"}


def test_a_score_does_not_depend_on_the_other_tags(localizer, sample, result):
    assert localizer.localize(sample, "coffee")["coffee"].scores == pytest.approx(
        result["coffee"].scores, abs=2e-4
    )


def test_the_command_prints_the_same_on_one_thread_and_from_the_cache(run, sample, result, monkeypatch):
    arguments = [
        "localize",
        sample,
        "--tags",
        ",".join(tag.tag for tag in result.tags if tag.origin == "video"),
    ]
    monkeypatch.setattr(parallel, "cores", lambda: 1)
    assert Result.from_json(run(*arguments, "--json").stdout) == result
    monkeypatch.delattr(scan, "Scan")
    assert Result.from_json(run(*arguments, "--json").stdout) == result


def test_tags_come_from_the_sidecar_and_a_vocabulary_closes_the_suggestions(run, sample, tmp_path):
    (tmp_path / "words.txt").write_text("galaxies\nsubmarine\n", encoding="utf-8")
    found = json.loads(run("localize", sample, "--vocabulary", tmp_path / "words.txt", "--json").stdout)
    sidecar = json.loads(sample.with_suffix(".info.json").read_text(encoding="utf-8"))
    assert [tag["tag"] for tag in found["tags"]] == [*sidecar["tags"], "galaxies"]


def test_one_still_shot_without_tags(localizer, result, tmp_path):
    cat = vidtag.load_image(result.thumbnails[0])
    path = clips.write_shots(tmp_path / "cat.mp4", [cat], seconds=3)
    assert "cat" in [tag.tag for tag in localizer.localize(path).suggested]
    (span,) = localizer.localize(path, "cat, dog")["cat"].spans
    assert (span.start, span.end) == pytest.approx((0, 3), abs=0.1)


def test_photos_that_vote_are_named(sample, result, tmp_path):
    for number, shot in enumerate([0, 0, 2, 3]):
        row = next(row for row, keyframe in enumerate(result.keyframes) if keyframe.shot == shot)
        (tmp_path / f"{number}.jpg").write_bytes(result.thumbnails[row])
    rows = ["file,tags", '0.jpg,"cat,tabby"', '1.jpg,"cat,tabby"', "2.jpg,coffee", "3.jpg,rocket"]
    (tmp_path / "tags.csv").write_text("\n".join(rows), encoding="utf-8")
    voted = vidtag.localize(sample, "cat, coffee, rocket", photos=tmp_path)
    names = {photo.id: photo.title for photo in voted.photos}
    assert sorted(names[photo] for photo in voted["cat"].spans[0].photos) == ["0.jpg", "1.jpg"]
    assert voted["cat"].best_score >= result["cat"].best_score


def test_an_edited_file_is_analysed_again(localizer, sample, tmp_path):
    path = shutil.copy(sample, tmp_path / "clip.mp4")
    clips.write_shots(tmp_path / "other.mp4", [1], seconds=1)
    assert localizer.localize(path, "cat").seen
    shutil.copy(tmp_path / "other.mp4", path)
    assert not localizer.localize(path, "cat").seen


@pytest.mark.parametrize(
    ("tags", "cause"),
    [([str(n) for n in range(limits.TAGS + 1)], "Number of tags"), ("x" * 201, "Length of the tag")],
)
def test_limits_are_refused_before_the_file_is_opened(localizer, tags, cause):
    with pytest.raises(VidtagError, match=cause):
        localizer.localize("absent.mp4", tags)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"refiner": "tagrell"}, "Did you mean 'tagrel'"),
        ({"method": "mine"}, "Unknown method"),
        ({"features": "gist"}, "none of the chosen features reads text"),
        ({"options": {"tagrel": {"k": "many"}}}, r"tagrel\.k is wrong"),
        ({"options": {"transitions": {"nope": 1}}}, "Unknown transitions option"),
        ({"threshold": float("nan")}, "not a finite number"),
    ],
)
def test_wrong_settings_are_refused_before_any_video(settings, cause):
    with pytest.raises(VidtagError, match=cause):
        Localizer(Settings(**settings))


def test_scoring_in_parts_changes_nothing(localizer, sample, result, monkeypatch):
    monkeypatch.setattr(refiner, "_SCORES_AT_ONCE", 3 * len(result.keyframes))
    again = localizer.localize(sample, list(SUBJECTS))
    for tag in SUBJECTS:
        assert again[tag].scores == pytest.approx(result[tag].scores, abs=2e-4)


def test_a_saved_result_gets_its_pictures_from_the_cache(localizer, sample, tmp_path):
    path = shutil.copy(sample, tmp_path / "clip.mp4")
    made = localizer.localize(path, "cat")
    path.unlink()
    assert with_thumbnails(Result.from_json(made.to_json())).thumbnails == made.thumbnails

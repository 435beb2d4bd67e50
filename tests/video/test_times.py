"""Held frames, the player's clock, and freezes against restarted clocks."""

import json
from dataclasses import replace

import av
import numpy as np
import pytest

import vidtag
from clips import RATE, scene, write_video
from results import made_up
from vidtag import Footage, Result, Shot
from vidtag.exporting.saved_results import load_results

B_FRAMES = {
    "libx264": {"x264-params": "bframes=3:b-adapt=0:scenecut=0"},
    "libx265": {"x265-params": "bframes=3:b-adapt=0:scenecut=0:log-level=none", "preset": "ultrafast"},
    "mpeg2video": {"bf": "2", "sc_threshold": "1000000000", "qmax": "4"},
    "libsvtav1": {"preset": "12"},
}
NO_B_FRAMES = {"preset": "ultrafast"}


def edges(timeline):
    return [shot.end for shot in timeline.shots]


def seed_of(picture):
    """Which `scene` the picture shows."""
    return min(range(8), key=lambda seed: np.abs(picture.astype(int) - scene(seed)).mean())


def write_scenes(path, starts, seconds=2, **keywords):
    """A video that shows scene 0, 1, 2... for `seconds` from each of the `starts`."""
    count = round(seconds * RATE)
    frames = [scene(seed) for seed in range(len(starts)) for _ in range(count)]
    times = [start + n / RATE for start in starts for n in range(count)]
    return write_video(path, frames, times=times, **keywords)


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("v.mp4", "libx264"),
        ("v.ts", "libx264"),
        ("v.mkv", "libx265"),
        ("v.mkv", "mpeg2video"),
        ("v.mp4", "libsvtav1"),
    ],
)
@pytest.mark.parametrize("cores", [1, 1000])
def test_every_slide_of_one_frame_is_seen(name, codec, cores, scan, tmp_path, monkeypatch):
    monkeypatch.setattr("vidtag.video.decoding.cores", lambda: cores)
    path = write_scenes(tmp_path / name, range(0, 32, 4), 1 / RATE, codec=codec, options=B_FRAMES[codec])
    timeline, pictures = scan(path)
    assert [shot.start for shot in timeline.shots] == list(range(0, 32, 4))
    assert list(map(seed_of, pictures)) == list(range(8))
    times = [keyframe.time for keyframe in timeline.keyframes]
    assert list(map(seed_of, Footage(path).pictures(times))) == list(range(8))


@pytest.mark.parametrize("moving", [25, 26, 27, 28])
def test_a_held_frame_among_moving_ones_is_seen(moving, scan, tmp_path):
    frames = [scene(0)] * moving + [scene(1)] + [scene(2)] * 25
    times = [n / RATE for n in range(moving + 1)] + [5 + n / RATE for n in range(25)]
    timeline, pictures = scan(
        write_video(tmp_path / "v.mp4", frames, times=times, options=B_FRAMES["libx264"])
    )
    assert edges(timeline) == [moving / RATE, 5, 6]
    assert list(map(seed_of, pictures)) == [0, 1, 2]


def test_what_appears_on_a_held_slide_gets_a_keyframe(scan, tmp_path):
    with_inset = scene(0).copy()
    with_inset[30:54, 60:90] = 255
    frames, times = [scene(0), with_inset, scene(0), scene(0)], [0, 5, 10, 15]
    timeline, _ = scan(write_video(tmp_path / "v.mkv", frames, times=times, options=NO_B_FRAMES))
    assert [keyframe.start for keyframe in timeline.keyframes] == [0, 5, 10]


@pytest.mark.parametrize("name", ["v.mp4", "v.mov", "v.mkv", "v.ts", "v.flv"])
def test_a_picture_that_starts_after_the_sound_has_the_players_times(name, scan, tmp_path):
    path = write_scenes(tmp_path / name, [3, 5], sound=7, sound_start=1)
    with av.open(path) as container:  # The sound starts a little early, by its encoder's delay.
        start = next(container.decode(video=0)).time - container.start_time / av.time_base
    assert 2 <= round(start, 3) < 2.3
    timeline, _ = scan(path)
    assert edges(timeline) == pytest.approx([start + 2, start + 4], abs=0.001)
    assert timeline.keyframes[0].start == timeline.picture_start == pytest.approx(start, abs=0.001)
    assert list(map(seed_of, Footage(path).pictures([0, start + 1.95, start + 2]))) == [0, 0, 1]


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.ts"])
@pytest.mark.parametrize(("start", "sound_start"), [(0, 1), (10, 11)])
def test_the_clock_starts_with_the_picture_if_that_is_first(name, start, sound_start, scan, tmp_path):
    timeline, _ = scan(write_scenes(tmp_path / name, [start, start + 2], sound=2, sound_start=sound_start))
    assert (timeline.picture_start, edges(timeline)) == (0, [2, 4])


@pytest.mark.parametrize("fast", [False, True])
def test_an_edit_list_that_starts_between_i_frames_keeps_its_times(fast, scan, tmp_path):
    options = {"x264-params": "keyint=50:bframes=3:b-adapt=0:scenecut=0"}
    timeline, _ = scan(write_scenes(tmp_path / "v.mp4", [-1, 1, 3], options=options), fast=fast)
    assert (timeline.picture_start, edges(timeline)[-2:]) == (0, [3, 5])


@pytest.fixture
def late(tmp_path):
    """Its picture starts at 2 s, and cuts at 4 s."""
    return write_scenes(tmp_path / "late.mp4", [2, 4], sound=6)


def save_counting_from_the_first_frame(video):
    document = json.loads(made_up([0, 2, 4], {"cat": [0, 1]}, {"dog": [1, 0]}, path=str(video)).to_json())
    document["video"].pop("picture_start", None)
    saved = video.with_suffix(".json")
    saved.write_text(json.dumps(document))
    return saved


def test_an_older_result_is_shifted_once_when_its_video_is_found(late):
    saved = save_counting_from_the_first_frame(late)
    vidtag.export(Result.load(saved), exported := late.with_name("exported.json"))
    for result in (Result.load(exported), *load_results([saved])):
        assert [(span.start, span.end) for tag in result.tags for span in tag.spans] == [(4, 6), (2, 4)]
        assert result.shots == (Shot(0, 4), Shot(4, 6))
        assert [(k.start, k.time, k.end) for k in result.keyframes] == [(2, 3, 4), (4, 5, 6)]
        assert (result.video.picture_start, result.video.duration) == (2, 6)
    vidtag.export(result, again := late.with_name("again.json"))
    assert Result.load(again) == result


def test_an_older_result_is_left_as_it_is_without_its_video(late):
    saved = save_counting_from_the_first_frame(late)
    late.unlink()
    [result] = load_results([saved])
    assert (result["cat"].spans[0].start, result.video.picture_start) == (2, None)


def test_a_new_result_records_when_the_picture_starts(late):
    result = vidtag.localize(late, "cat")
    assert (result.video.picture_start, result.shots) == (2, (Shot(0, 4), Shot(4, 6)))


def test_a_result_says_which_tags_it_has():
    result = made_up([0, 2], {"Cat": [1], "dog": [0]})
    assert ["cat" in result, "dog" in result, "emu" in result, 0 in result] == [True, True, False, False]
    assert "cat" not in replace(result, tags=())


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("v.ts", {}),
        ("v.ts", {"options": NO_B_FRAMES | {"g": "1"}}),
        ("v.m2ts", {"options": NO_B_FRAMES | {"g": "1"}}),
        ("v.ts", {"options": NO_B_FRAMES, "sound": 2, "sound_start": 0.5}),
        ("v.mpg", {"codec": "mpeg2video", "options": {"qmax": "4"}}),
    ],
)
def test_a_long_freeze_keeps_its_length(name, keywords, scan, tmp_path):
    path = write_scenes(tmp_path / name, [0, 22, 24], **keywords)
    timeline, _ = scan(path)
    assert edges(timeline) == pytest.approx([22, 24, 26], abs=0.001)
    assert list(map(seed_of, Footage(path).pictures([15, 23, 25]))) == [0, 1, 2]


@pytest.mark.parametrize(("ending", "codec"), [("ts", "libx264"), ("m2ts", "libx264"), ("mpg", "mpeg2video")])
@pytest.mark.parametrize("second_start", [0, 30, 5000])
def test_joined_recordings_have_no_gap_whatever_their_clocks(ending, codec, second_start, scan, tmp_path):
    first = write_scenes(tmp_path / f"1.{ending}", [0, 2], codec=codec)
    second = write_scenes(tmp_path / f"2.{ending}", [second_start, second_start + 2], codec=codec)
    timeline, _ = scan(joined(tmp_path / f"v.{ending}", first, second))
    assert edges(timeline) == pytest.approx([2, 4, 6, 8], abs=0.001)


def test_a_recording_that_stopped_inside_a_packet_is_joined_without_a_gap(scan, tmp_path):
    first, second = (write_scenes(tmp_path / f"{start}.ts", [start, start + 2]) for start in (0, 30))
    first.write_bytes(first.read_bytes()[:-100])
    assert scan(joined(tmp_path / "v.ts", first, second))[0].duration == pytest.approx(8, abs=0.2)


def test_a_clock_that_wraps_round_plays_on(scan, tmp_path):
    start = int(2**33 / 90_000) - 2
    path = write_scenes(tmp_path / "v.ts", [start, start + 2, start + 4])
    assert edges(scan(path)[0]) == [2, 4, 6]
    assert list(map(seed_of, Footage(path).pictures([5, 1, 3]))) == [2, 0, 1]

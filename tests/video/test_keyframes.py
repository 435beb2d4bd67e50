import threading
import weakref
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from clips import dissolve, flat, pan, scene, still, write_shots, write_video
from vidtag import Frame, Transition
from vidtag.video.keyframes import KeyframeSelector
from vidtag.video.scan import Scan
from vidtag_plugins.detectors.transitions import TransitionDetector


def stretches(timeline):
    return np.array([(keyframe.start, keyframe.end) for keyframe in timeline.keyframes])


def with_thing(picture, left):
    picture = picture.copy()
    picture[40:64, max(left, 0) : max(left + 24, 0)] = (250, 250, 20)
    return picture


def test_a_static_take_has_one_keyframe_and_a_moving_one_has_more(scan, tmp_path):
    static, _ = scan(write_video(tmp_path / "static.mp4", still(scene(1), 30, 10), rate=10))
    moving, _ = scan(write_video(tmp_path / "moving.mp4", pan(scene(1), 12)))
    assert len(static.keyframes) == 1
    assert len(moving.shots) == 1
    assert 3 <= len(moving.keyframes) <= 10


@pytest.mark.parametrize("lefts", [[60] * 30, range(-20, 160, 6)], ids=["stands", "walks across"])
def test_a_brief_appearance_in_a_static_take_is_found_to_within_a_second(lefts, scan, tmp_path):
    room = still(scene(1), 20, 10)
    frames = room + [with_thing(room[0], left) for left in lefts] + room
    timeline, _ = scan(write_video(tmp_path / "v.mp4", frames, rate=10))
    assert stretches(timeline) == pytest.approx(np.array([(0, 20), (20, 23), (23, 43)]), abs=0.5)


def reach(room, seconds=1):
    """A thing comes in from the left, and goes back."""
    return [with_thing(room, min(15 * min(n + 1, 10 * seconds - n) - 20, 30)) for n in range(10 * seconds)]


def exposed(frames, gains):
    return [(frame * gain).clip(0, 255).astype(np.uint8) for frame, gain in zip(frames, gains, strict=True)]


@pytest.mark.parametrize("camera", ["on a tripod", "hand-held", "changing its exposure"])
def test_each_of_several_one_second_appearances_has_its_own_stretch(camera, scan, tmp_path):
    pause = still(scene(1), 2, 10)
    frames = pause + (reach(pause[0]) + pause) * 4
    wave = np.sin(np.arange(len(frames)) / 4)
    if camera == "hand-held":
        frames = [np.roll(frame, round(4 * shift), axis=0) for frame, shift in zip(frames, wave, strict=True)]
    elif camera == "changing its exposure":
        frames = exposed(frames, 0.8 + 0.2 * wave)
    timeline, _ = scan(write_video(tmp_path / "v.mp4", frames, rate=10))
    assert stretches(timeline)[:, 0] == pytest.approx([0, 2, 3, 5, 6, 8, 9, 11, 12], abs=0.4)


def test_a_thing_that_was_there_from_the_start_is_seen_to_leave(scan, tmp_path):
    frames = still(with_thing(scene(1), 60), 15, 10) + still(scene(1), 3, 10)
    timeline, _ = scan(write_video(tmp_path / "v.mp4", frames, rate=10))
    assert stretches(timeline)[:, 0] == pytest.approx([0, 15], abs=0.3)


@pytest.mark.parametrize("direction", [1, -1], ids=["comes near", "goes away"])
def test_a_thing_that_slowly_changes_its_size_has_a_keyframe_in_a_long_take(direction, scan, tmp_path):
    frames = still(scene(1), 40, 5)
    for number, side in enumerate(np.linspace(1, 16, 50).astype(int), 125):
        frames[number] = frames[0].copy()
        frames[number][48 - side : 48 + side, 80 - side : 80 + side] = (250, 250, 20)
    timeline, pictures = scan(write_video(tmp_path / "v.mp4", frames[::direction], rate=5))
    shows_it = [picture[48 + 6, 80, :2].min() > 220 for picture in pictures]
    seconds = np.diff(stretches(timeline)[shows_it]).sum()
    assert 3 <= seconds <= 10


def test_a_car_that_darkens_a_plain_road_makes_no_cut(scan, tmp_path):
    road = (90 + 0.1 * scene(1).mean(axis=2, keepdims=True) + np.linspace(0, 30, 160)[:, None]).repeat(
        3, axis=2
    )
    frames = still(road, 6, 12)
    for number, top in enumerate(range(-40, 96, 4), 18):
        frames[number] = road.copy()
        frames[number][max(top, 0) : max(top + 44, 0), 60:86] = 700
    gains = np.interp(range(len(frames)), [26, 36, 50, 62], [1, 0.35, 0.35, 1])
    timeline, _ = scan(write_video(tmp_path / "v.mp4", exposed(frames, gains), rate=12))
    assert len(timeline.shots) == 1


def test_the_keyframe_is_sharp(scan, tmp_path):
    blurred = np.asarray(Image.fromarray(scene(1)).filter(ImageFilter.GaussianBlur(2.5)))
    timeline, _ = scan(write_video(tmp_path / "v.mp4", still(blurred, 1.2) + still(scene(1), 0.8)))
    assert [keyframe.time >= 1.2 for keyframe in timeline.keyframes] == [True]


def test_black_has_no_keyframe_and_nor_has_the_dim_half_of_a_fade(scan, tmp_path):
    black = still(flat(0), 2)
    frames = black + dissolve(black[0], scene(1), 1) + still(scene(1), 2) + black
    timeline, _ = scan(write_video(tmp_path / "v.mp4", frames))
    assert stretches(timeline) == pytest.approx(np.array([(2.5, 5)]), abs=0.3)


def test_a_video_that_is_all_black_still_has_a_keyframe(scan, tmp_path):
    timeline, _ = scan(write_video(tmp_path / "v.mp4", still(flat(0), 2)))
    assert stretches(timeline).tolist() == [[0, 2]]


@pytest.mark.parametrize(
    ("codec", "name"), [("libx264", "v.mp4"), ("libvpx-vp9", "v.webm"), ("mpeg4", "v.avi")]
)
def test_fast_reads_only_the_frames_that_stand_alone(codec, name, scan, tmp_path):
    path = write_shots(tmp_path / name, [1, 2, 3], codec=codec, options={"g": "25", "keyint_min": "25"})
    timeline, _ = scan(path, fast=True)
    assert stretches(timeline).tolist() == [[0, 2], [2, 4], [4, 6]]
    assert all(keyframe.time % 1 == 0 for keyframe in timeline.keyframes)


def test_the_number_of_cores_changes_nothing(scan, tmp_path, monkeypatch):
    frames = [frame for seed in (1, 2) for frame in pan(scene(seed, (1280, 720)), 0.6, pixels=4)]
    path, answers = write_video(tmp_path / "v.mp4", frames), []
    for cores in (1, 8):
        monkeypatch.setattr("vidtag.video.decoding.cores", lambda cores=cores: cores)
        timeline, pictures = scan(path)
        answers.append((timeline, [picture.tobytes() for picture in pictures]))
    assert answers[0] == answers[1]


@dataclass
class Hindsight:
    delay: float
    skips_frames = False

    def detect(self, frames):
        return [Transition(frame.time) for frame in frames if frame.time == 1]


def test_a_detector_that_answers_at_the_end_must_say_so(scan, tmp_path, caplog):
    path = write_shots(tmp_path / "v.mp4", [1] * 8, 1)
    assert stretches(scan(path, Hindsight(float("inf")))[0]).tolist() == [[0, 1], [1, 8]]
    assert not caplog.text
    assert len(scan(path, Hindsight(0))[0].shots) == 2
    assert "`delay`" in caplog.text


def test_leaving_early_stops_the_decode(tmp_path):
    threads = threading.active_count()
    pictures = iter(Scan(write_shots(tmp_path / "v.mp4", range(30), 0.4), TransitionDetector()))
    next(pictures)
    pictures.close()
    assert threading.active_count() == threads


def made_up_frame(time, seed):
    thumbnail = np.random.default_rng(seed).integers(16, 235, (3, 36, 64), np.uint8)
    return Frame(time, thumbnail, lambda: thumbnail)


def test_the_frames_held_do_not_grow_with_the_take():
    selector, alive = KeyframeSelector(5, 640 * 360, lambda picture: None), weakref.WeakSet()
    for number in range(2000):
        alive.add(frame := made_up_frame(number / 5, 0))
        selector.add_frame(frame)
    assert len(alive) < 40


@given(st.lists(st.integers(0, 3), min_size=1, max_size=80), st.sets(st.integers(1, 8000), max_size=12))
def test_stretches_tile_any_footage_and_end_at_every_cut(looks, cut_milliseconds):
    selector, duration = KeyframeSelector(1, 1, lambda picture: None), len(looks) / 10
    cuts = sorted(cut / 1000 for cut in cut_milliseconds if cut / 1000 < duration)
    for cut in cuts:
        selector.add_transition(Transition(cut))
    for number, look in enumerate(looks):
        selector.add_frame(made_up_frame(number / 10, look))
    selector.finish(duration)
    edges = [0, *(end for _, _, end in selector.stretches)]
    assert [(start, end) for _, start, end in selector.stretches] == list(pairwise(edges))
    assert {*cuts, duration} <= set(edges)
    assert all(start <= time < end for time, start, end in selector.stretches)

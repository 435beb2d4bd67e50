import numpy as np
import pytest

from clips import dissolve, flat, pan, scene, still, write_shots, write_video
from vidtag import Settings, VidtagError
from vidtag.plugins.engine import Engine


def starts(timeline):
    return [shot.start for shot in timeline.shots[1:]]


@pytest.mark.parametrize("name", ["transitions", "adaptive", "content", "hash"])
def test_cuts_are_found_to_the_frame(name, scan, tmp_path):
    timeline, _ = scan(
        write_shots(tmp_path / "v.mp4", [1, 2, 3], 1.2), Engine(Settings()).build("detector", name)
    )
    assert starts(timeline) == [1.2, 2.4]


@pytest.mark.parametrize(("name", "expected"), [("histogram", 1.0), ("threshold", 1.2)])
def test_detectors_of_brightness_find_a_dip_to_black(name, expected, scan, tmp_path):
    path = write_video(tmp_path / "v.mp4", still(scene(1), 1) + still(flat(0), 0.4) + still(scene(2), 1))
    timeline, _ = scan(path, Engine(Settings()).build("detector", name))
    assert starts(timeline) == pytest.approx([expected], abs=0.05)


@pytest.mark.parametrize("frames", [41, 42, 43, 44])
def test_a_cut_among_frames_that_would_be_skipped_is_exact(frames, scan, tmp_path):
    rigid = {"x264-params": "scenecut=0:b-adapt=0:bframes=3:b-pyramid=none"}
    path = write_video(tmp_path / "v.mp4", pan(scene(1), frames / 25) + pan(scene(2), 1), options=rigid)
    assert starts(scan(path)[0]) == [frames / 25]


def test_very_fast_cuts_each_get_a_keyframe(scan, tmp_path):
    burst = [frame for seed in range(2, 8) for frame in still(scene(seed), 0.2)]
    timeline, _ = scan(write_video(tmp_path / "v.mp4", pan(scene(1), 1) + burst + pan(scene(9), 1)))
    assert starts(timeline) == pytest.approx([1 + 0.2 * n for n in range(7)])
    assert [keyframe.shot for keyframe in timeline.keyframes] == list(range(8))


@pytest.mark.parametrize("rate", [12, 25, 60])
@pytest.mark.parametrize("through", [None, 0, 255])
def test_a_dissolve_or_fade_is_one_boundary_that_keyframes_avoid(rate, through, scan, tmp_path):
    old, new = scene(1), scene(2)
    if through is None:
        between = dissolve(old, new, 1, rate)
    else:
        between = dissolve(old, flat(through), 0.5, rate) + dissolve(flat(through), new, 0.5, rate)
    frames = still(old, 1, rate) + between + still(new, 1, rate)
    timeline, _ = scan(write_video(tmp_path / "v.mp4", frames, rate=rate))
    assert starts(timeline) == pytest.approx([1.5], abs=0.2)
    assert [not 1.1 < keyframe.time < 1.9 for keyframe in timeline.keyframes] == [True, True]


@pytest.mark.parametrize("lit", [[50, 51], range(30, 70, 5)], ids=["flash", "strobe"])
def test_flashes_are_not_cuts_nor_keyframes(lit, scan, tmp_path):
    frames = pan(scene(1), 4)
    for number in lit:
        frames[number] = np.minimum(frames[number] * 1.3 + 90, 255).astype(np.uint8)
    timeline, pictures = scan(write_video(tmp_path / "v.mp4", frames))
    assert starts(timeline) == []
    assert max(picture.mean() for picture in pictures) < 150


def test_cuts_between_plain_cards_are_found(scan, tmp_path):
    cards = [flat(colour) for colour in [(255, 0, 0), (0, 128, 0), (0, 0, 255)]]
    assert starts(scan(write_shots(tmp_path / "v.mp4", [*cards, 1, cards[0]], 1))[0]) == [1, 2, 3, 4]


def test_a_fast_pan_is_not_a_cut(scan, tmp_path):
    assert starts(scan(write_video(tmp_path / "v.mp4", pan(scene(1), 3, pixels=7)))[0]) == []


def test_frames_that_are_hours_apart_cost_no_more_than_others(scan, tmp_path):
    frames, times = [scene(1), scene(2), scene(3)], [0, 100_000, 200_000]
    timeline, _ = scan(write_video(tmp_path / "v.mkv", frames, times=times))
    assert starts(timeline) == times[1:]


@pytest.mark.parametrize(("name", "option"), [("transitions", "cut_threshold"), ("content", "threshold")])
def test_a_bad_option_is_refused(name, option):
    with pytest.raises(VidtagError, match="must"):
        Engine(Settings()).build("detector", name, **{option: -1})

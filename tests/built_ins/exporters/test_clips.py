import av
import numpy as np
import pytest

import vidtag
from results import AWKWARD, made_up
from vidtag import Footage, VidtagError, load_image
from vidtag.exporting.saved_results import with_thumbnails

RATE, FRAMES, SAMPLE_RATE = 25, 150, 44_100


def write_counter(path, codec="libx264", sound="aac", rotation=0, mirror=False):
    """Each frame shows its number in binary, as eight stripes. The sound is a tone during second 3 only."""
    with av.open(str(path), "w") as file:
        video = file.add_stream(codec, RATE, {"g": "40", "bf": "2"}, width=128, height=64)
        audio = sound and file.add_stream(sound, SAMPLE_RATE, layout="mono")
        if rotation:
            video.set_display_rotation(rotation, hflip=mirror)
        for number in range(FRAMES):
            stripes = np.unpackbits(np.uint8([number])).repeat(16) * np.uint8(150) + np.uint8(80)
            picture = np.rot90(np.tile(stripes, (64, 1)), 2 * (rotation == 180))
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "gray")
            frame.pts = number
            file.mux(video.encode(frame))
            if audio:
                times = np.arange(SAMPLE_RATE // RATE) / SAMPLE_RATE
                tone = np.float32([0.5 * np.sin(2 * np.pi * 500 * times) * (number // RATE == 3)])
                samples = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
                samples.sample_rate, samples.pts = SAMPLE_RATE, number * len(times)
                file.mux(audio.encode(samples))
        for stream in file.streams:
            file.mux(stream.encode())
    return path


def number_on(picture):
    height, width = picture.shape[:2]
    return int(np.packbits(picture[height // 2, width // 16 :: width // 8, 1] > 150)[0])


def numbers(path):
    with av.open(str(path)) as file:
        return [number_on(frame.to_ndarray(format="rgb24")) for frame in file.decode(video=0)]


def tone_seconds(path):
    with av.open(str(path)) as file:
        loud = [
            frame.time + sample / frame.sample_rate
            for frame in file.decode(audio=0)
            for sample in np.flatnonzero(frame.to_ndarray()[0] > 0.2)
        ]
    return loud[0], loud[-1]


def result_for(path, **tags):
    tags = tags or {"koala": [1, 0, 1, 0], "tree": [0, 0, 0, 1]}
    return made_up([0, 0.4, 2.68, 4.52, 6], tags, path=str(path))


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    return write_counter(tmp_path_factory.mktemp("video") / "wild.mp4")


@pytest.mark.parametrize(
    ("name", "codec", "sound"),
    [
        ("a.mp4", "libx264", "aac"),
        ("a.mkv", "libx264", "flac"),
        ("a.ts", "mpeg2video", "mp2"),
        ("a.avi", "ffv1", "pcm_s16le"),
        ("a.h264", "libx264", None),
    ],
)
def test_clips_are_cut_on_the_right_frames_with_their_sound(tmp_path, name, codec, sound):
    result = result_for(write_counter(tmp_path / name, codec, sound))
    vidtag.export(result, f"clips:{tmp_path / 'out'}", options={"clips": {"tag": "Koala"}})
    first, second = sorted((tmp_path / "out").iterdir())
    assert (first.name, second.name) == ("koala_a_0m00.0s.mp4", "koala_a_0m02.7s.mp4")
    assert (numbers(first), numbers(second)) == (list(range(10)), list(range(67, 113)))
    with av.open(str(second)) as file:
        assert file.duration / av.time_base == pytest.approx(1.84, abs=0.03)
    if sound:
        assert tone_seconds(second) == pytest.approx((0.32, 1.32), abs=0.02)


def test_a_recording_whose_clock_restarts(exported, tmp_path):
    part = write_counter(tmp_path / "part.ts", "mpeg2video", sound=None).read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 2)
    result = made_up([0, 8, 8.4, 12], {"koala": [0, 1, 0]}, path=str(tmp_path / "joined.ts"))
    assert numbers(exported(result, "x.mp4")) == list(range(50, 60))


def test_a_reel_joins_videos_with_and_without_sound(exported, tmp_path, counter):
    turned = result_for(write_counter(tmp_path / "b.mp4", sound=None, rotation=180), koala=[1, 0, 0, 0])
    reel = exported([turned, result_for(counter)], "x.mp4")
    assert numbers(reel) == [*range(10), *range(10), *range(67, 150)]
    assert tone_seconds(reel) == pytest.approx((1.12, 2.12), abs=0.02)


@pytest.mark.parametrize(("rotation", "mirror"), [(90, False), (90, True), (-90, True)])
def test_a_phones_video_comes_out_as_the_analysis_saw_it(exported, tmp_path, rotation, mirror):
    source = write_counter(tmp_path / "b.mp4", sound=None, rotation=rotation, mirror=mirror)
    reel = exported(result_for(source, koala=[1, 0, 0, 0]), "x.mp4")
    (before,), (after,) = (Footage(path).pictures([0.2]) for path in (source, reel))
    assert after.shape == (128, 64, 3)
    assert np.abs(before.astype(int) - after).mean() < 3


def test_tags_cannot_leave_the_folder_or_share_a_name(tmp_path, counter):
    tags = {tag: [1, 0] for tag in (*AWKWARD, "a/b", "A:b", "-" * 9, "馬" * 200)}
    vidtag.export(made_up([0, 0.04, 6], tags, path=str(counter)), f"{tmp_path / 'out'}/")
    names = [file.name for file in tmp_path.rglob("*") if file.is_file() and file.parent.name == "out"]
    assert len({name.lower() for name in names}) == len(tags)
    assert not set("".join(names)) & set('<>:"/\\|?*\n ')
    assert all(name[0] not in "-." for name in names)


def test_a_suggestion_is_cut_when_it_is_asked_for(run, exported, tmp_path, counter):
    saved = exported(made_up([0, 0.2, 0.4], {"koala": [1, 0]}, {"tree": [0, 1]}, path=str(counter)), "x.json")
    for tags, frames in [([], 5), (["--tag", "koala, tree"], 10)]:
        run("export", saved, *tags, "-o", tmp_path / "x.mp4")
        assert numbers(tmp_path / "x.mp4") == list(range(frames))


def test_nothing_is_left_when_there_is_nothing_to_cut(tmp_path, counter):
    with pytest.raises(VidtagError, match="'emu' is never on screen"):
        vidtag.export(result_for(counter), f"clips:{tmp_path / 'out'}", options={"clips": {"tag": "emu"}})
    with pytest.raises(VidtagError, match="is gone"):
        vidtag.export(result_for(tmp_path / "gone.mp4"), tmp_path / "x.mp4")
    assert not list(tmp_path.iterdir())


def test_a_saved_result_gets_its_pictures_back(counter):
    result = made_up([0, 0.4, 0.8, 5.2, 6], {}, path=str(counter))
    assert [number_on(load_image(jpeg)) for jpeg in with_thumbnails(result).thumbnails] == [5, 15, 75, 140]
    pictures = Footage(counter).pictures([4, 1, 1, 1.04, 99])
    assert list(map(number_on, pictures)) == [100, 25, 25, 26, 149]

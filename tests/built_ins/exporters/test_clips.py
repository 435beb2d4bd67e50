import socket
import time
from itertools import repeat

import av
import numpy as np
import pytest

import vidtag
from mentions import with_mentions
from results import AWKWARD, made_up
from stand_in_youtube import YouTube
from stand_ins import Reply
from vidtag import Footage, Mention, VidtagError, load_image
from vidtag.exporting.saved_results import with_thumbnails
from vidtag.services import deadline, rate_limiter
from vidtag_plugins.sources.ytdlp import YtDlp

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
    with pytest.raises(VidtagError, match="'emu' is never seen, said or written"):
        vidtag.export(result_for(counter), f"clips:{tmp_path / 'out'}", options={"clips": {"tag": "emu"}})
    with pytest.raises(VidtagError, match="is gone"):
        vidtag.export(result_for(tmp_path / "gone.mp4"), tmp_path / "x.mp4")
    assert not list(tmp_path.iterdir())


def test_a_saved_result_gets_its_pictures_back(counter):
    result = made_up([0, 0.4, 0.8, 5.2, 6], {}, path=str(counter))
    assert [number_on(load_image(jpeg)) for jpeg in with_thumbnails(result).thumbnails] == [5, 15, 75, 140]
    pictures = Footage(counter).pictures([4, 1, 1, 1.04, 99])
    assert list(map(number_on, pictures)) == [100, 25, 25, 26, 149]


def test_a_said_tag_is_cut_with_its_sentence_and_places_that_overlap_give_one_clip(
    run, exported, tmp_path, counter
):
    mentions = {
        "koala": [Mention("written", 0.2, 0.4, 1)],
        "Ann": [Mention("said", 3, 3.2, 1), Mention("said", 3.6, 3.7, 1)],
    }
    result = with_mentions(result_for(counter, koala=[1, 0, 0, 0]), mentions)
    vidtag.export(result, f"{tmp_path / 'out'}/")
    said, shown = sorted((tmp_path / "out").iterdir())
    assert (said.name, shown.name) == ("Ann_wild_0m01.0s_said.mp4", "koala_wild_0m00.0s_seen-written.mp4")
    assert (numbers(said), numbers(shown)) == (list(range(25, 130)), list(range(55)))
    assert tone_seconds(said) == pytest.approx((2, 3), abs=0.02)

    saved = exported(result, "x.json")
    for choice in (["--tag", "ann"], ["--set", "reel.tag=ann"], ["--set", "reel.only=said"]):
        run("export", saved, *choice, "-o", tmp_path / "x.mp4")
        assert numbers(tmp_path / "x.mp4") == list(range(25, 130))


def test_an_unsure_tag_is_not_cut(exported, counter):
    result = with_mentions(result_for(counter), {}, {"wombat": [Mention("said", 3, 4, 0.4)]})
    with pytest.raises(VidtagError, match="'wombat' is never seen, said or written"):
        exported(result, "x.mp4", reel={"tag": "wombat"})


def copy_streams(source, path, **seconds):
    """Copies the first so many seconds of the `video` and of the `audio`."""
    with av.open(str(source)) as file, av.open(str(path), "w") as output:
        copies = {s.type: output.add_stream_from_template(s) for s in file.streams if s.type in seconds}
        for packet in file.demux():
            if packet.size and packet.dts * packet.time_base < seconds.get(packet.stream.type, -9):
                packet.stream = copies[packet.stream.type]
                output.mux(packet)
    return path


def test_words_after_the_picture_ends_are_heard_over_its_last_frame(exported, tmp_path, counter):
    video = copy_streams(counter, tmp_path / "short.mp4", video=0.4, audio=6)
    result = with_mentions(made_up([0, 0.48], {}, path=str(video)), {"Ann": [Mention("said", 3, 4, 1)]})
    reel = exported(result, "x.mp4")
    assert set(numbers(reel)) == {numbers(video)[-1]}
    assert tone_seconds(reel) == pytest.approx((2, 3), abs=0.02)


@pytest.fixture
def youtube(monkeypatch):
    """A stand-in for the site, whose pauses take no real time."""
    pauses = []
    monkeypatch.setattr(rate_limiter, "time", lambda: time.time() + sum(pauses))
    monkeypatch.setattr(deadline, "sleep", lambda pause: pauses.append(pause) or True)
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: pytest.fail(f"{host} was looked up"))
    return YouTube(monkeypatch)


@pytest.fixture
def from_the_web(youtube, tmp_path, counter):
    picture = copy_streams(counter, tmp_path / "picture.mp4", video=6)
    sound = copy_streams(counter, tmp_path / "sound.m4a", audio=6)
    address = youtube.add("main", "Wildlife", [], file=picture, sound_file=sound)
    return made_up([0, 1, 6], {"koala": [1, 0]}, source=address, path=str(YtDlp().fetch(address).path))


def test_a_web_videos_sound_is_fetched_only_to_cut_what_is_said(exported, youtube, from_the_web):
    result = with_mentions(from_the_web, {"Ann": [Mention("said", 3, 3.7, 1)]})
    exported(from_the_web, "x.mp4")
    exported(result, "x.srt")
    assert len(youtube.stream_requests) == 1
    reel = exported(result, "x.mp4", reel={"tag": "Ann"})
    assert numbers(reel) == list(range(25, 130))
    assert tone_seconds(reel) == pytest.approx((2, 3), abs=0.02)


def test_a_web_video_is_cut_without_sound_that_cannot_be_fetched(exported, youtube, from_the_web, caplog):
    youtube.faults["videoplayback"] = repeat(Reply(status=403))
    reel = exported(with_mentions(from_the_web, {"Ann": [Mention("said", 3, 3.7, 1)]}), "x.mp4")
    assert numbers(reel) == list(range(130))
    assert "will be silent" in caplog.text

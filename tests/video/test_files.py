import os
import struct
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from clips import flat, pan, scene, still, write_audio, write_shots, write_video
from vidtag import VidtagError, open_video
from vidtag.support import limits


def assert_alike(picture, expected, levels=6):
    assert picture.shape == expected.shape
    assert np.abs(picture.astype(int) - expected).mean() < levels


def edges(timeline):
    return [shot.end for shot in timeline.shots]


def moving_shots():
    return [frame for seed in range(4) for frame in pan(scene(seed), 2)]


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("v.mp4", "libx264", "yuv444p"),
        ("v.mov", "prores", "yuv422p10le"),
        ("v.mkv", "libx265", "yuv420p10le"),
        ("v.webm", "libvpx-vp9", "yuv420p"),
        ("v.ts", "libx264", "yuv420p"),
        ("v.mpg", "mpeg2video", "yuv420p"),
        ("v.flv", "libx264", "yuv420p"),
        ("v.avi", "libx264", "yuv420p"),
        ("v.avi", "mjpeg", "yuvj420p"),
        ("v.wmv", "wmv2", "yuv420p"),
        ("v.h264", "libx264", "yuv420p"),
        ("v.gif", "gif", "rgb8"),
    ],
)
def test_common_formats(name, codec, pixel_format, scan, tmp_path):
    timeline, pictures = scan(write_shots(tmp_path / name, [1, 2], 1, codec=codec, pixel_format=pixel_format))
    assert edges(timeline) == pytest.approx([1, 2], abs=0.001)
    assert timeline.damage is None
    assert_alike(pictures[1], scene(2), 20)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_pictures_are_upright(degrees, mirrored, scan, tmp_path):
    path = write_shots(
        tmp_path / "v.mp4", [1], 0.2, configure=lambda s: s.set_display_rotation(degrees, mirrored)
    )
    timeline, (picture,) = scan(path)
    assert_alike(picture, np.rot90(scene(1), degrees // 90)[:, :: -1 if mirrored else 1])
    assert (timeline.height, timeline.width) == picture.shape[:2]


def test_wide_pixels_are_made_square(scan, tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    timeline, (picture,) = scan(write_shots(tmp_path / "v.mp4", [1], 0.2, configure=widen))
    assert picture.shape[:2] == (timeline.height, timeline.width) == (96, 240)


@pytest.mark.parametrize(
    ("size", "shape"), [((3840, 2160), (360, 640)), ((1, 1), (1, 1)), ((161, 3), (3, 161))]
)
def test_a_single_frame_of_any_size(size, shape, scan, tmp_path):
    path = write_video(tmp_path / "v.mp4", [flat((200, 40, 40), size)], pixel_format="yuv444p")
    timeline, (picture,) = scan(path)
    assert (timeline.duration, picture.shape[:2]) == (0.04, shape)


def test_times_start_at_the_first_frame_and_follow_a_variable_rate(scan, tmp_path):
    times = [10 + n / 50 for n in range(50)] + [11 + n / 5 for n in range(10)]
    timeline, _ = scan(write_video(tmp_path / "v.mkv", [scene(1)] * 50 + [scene(2)] * 10, times=times))
    assert edges(timeline) == pytest.approx([1, 2.84], abs=0.001)
    assert timeline.damage is None


def test_joined_recordings_play_on_through_a_new_clock_and_size(scan, tmp_path):
    parts = [write_shots(tmp_path / f"{n}.ts", [scene(n, (160 * n, 96 * n))], 2) for n in (1, 2)]
    (tmp_path / "v.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    timeline, pictures = scan(tmp_path / "v.ts")
    assert edges(timeline) == [2, 4]
    assert_alike(pictures[1], scene(2, (320, 192)))


def test_a_track_that_begins_part_way_is_passed_over(scan, tmp_path):
    parts = [write_shots(tmp_path / f"{n}.ts", [n], 8, sound=8 * n) for n in (0, 1)]
    (tmp_path / "v.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    timeline, _ = scan(tmp_path / "v.ts")
    assert (edges(timeline), timeline.damage) == ([8, 16], None)


def test_a_wrong_duration_in_the_header_is_ignored(scan, tmp_path):
    data = bytearray(write_shots(tmp_path / "v.mp4", [1, 2], 1).read_bytes())
    for box in (b"mvhd", b"mdhd"):
        struct.pack_into(">I", data, data.rindex(box) + 20, 143_165_000)
    (tmp_path / "v.mp4").write_bytes(data)
    timeline, _ = scan(tmp_path / "v.mp4")
    assert (timeline.duration, timeline.damage) == (2, None)


def test_sound_that_outlasts_the_picture_is_no_damage(scan, tmp_path):
    timeline, _ = scan(write_shots(tmp_path / "v.mkv", [1], 1, sound=5))
    assert (timeline.duration, timeline.damage) == (1, None)


@pytest.mark.parametrize(("default", "expected"), [(0, 0), (None, 1)])
def test_the_default_track_is_read_or_else_the_largest(default, expected, scan, tmp_path):
    pictures = [scene(0), scene(1, (320, 192)), scene(2)]
    with av.open(tmp_path / "v.mkv", "w") as container:
        streams = [container.add_stream("libx264", 25, width=p.shape[1], height=p.shape[0]) for p in pictures]
        for number, stream in enumerate(streams):
            stream.disposition = av.stream.Disposition.default.value if default in (None, number) else 0
        for stream, picture in zip(streams, pictures, strict=True):
            for frame in (*(av.VideoFrame.from_ndarray(picture, "rgb24") for _ in range(5)), None):
                container.mux(stream.encode(frame))
    assert_alike(scan(tmp_path / "v.mkv")[1][0], pictures[expected])


@pytest.mark.parametrize(("transfer", "levels"), [(16, [0, 97, 148]), (18, [0, 97, 191])], ids=["PQ", "HLG"])
def test_hdr_is_mapped_to_ordinary_brightness(transfer, levels, scan, tmp_path):
    """The levels are black, 18% grey and diffuse white, by ITU-R BT.2408."""

    def tag(stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9

    steps = np.hstack([flat(level, (48, 96)) for level in levels])
    path = write_video(tmp_path / "v.mp4", [steps] * 2, pixel_format="yuv420p10le", configure=tag)
    assert scan(path)[1][0][48, 24::48, 1].tolist() == pytest.approx([0, 116, 226], abs=12)


def test_interlaced_pictures_have_no_combing(scan, tmp_path):
    combed = scene(1).copy()
    combed[1::2] = np.roll(combed, 12, axis=1)[1::2]
    path = write_video(tmp_path / "v.ts", still(combed, 0.4), options={"flags": "+ildct+ilme"})
    (picture,) = scan(path)[1]
    assert (
        np.abs(np.diff(picture.astype(int), axis=0)).mean() < 8 < np.abs(np.diff(combed * 1.0, axis=0)).mean()
    )


@pytest.mark.parametrize("bars", [(16, 0), (0, 32), (16, 32)])
def test_black_bars_are_cropped(bars, scan, tmp_path):
    boxed = np.pad(scene(1), [(bars[0],) * 2, (bars[1],) * 2, (0, 0)])
    assert_alike(scan(write_shots(tmp_path / "v.mp4", [boxed], 0.2))[1][0], scene(1))


def test_a_dark_sky_is_not_a_bar(scan, tmp_path):
    night = np.pad(scene(1), [(48, 0), (0, 0), (0, 0)])
    assert_alike(scan(write_shots(tmp_path / "v.mp4", [night], 0.2))[1][0], night)


@pytest.mark.parametrize(
    "name", ["a b.mp4", "🐨 été.mp4", "100%d.mp4", "-i.mp4", "concat:x.mp4", "v.png", "v"]
)
def test_any_name_is_only_a_name(name, scan, tmp_path, monkeypatch):
    if os.name == "nt" and ":" in name:
        pytest.skip("Windows allows no colon in a name")
    monkeypatch.chdir(tmp_path)
    assert scan(write_shots("plain.mp4", [1], 0.2).rename(name))[0].duration == 0.2


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv", "v.flv", "v.avi"])
def test_a_truncated_file_gives_what_decodes_and_says_where_it_stopped(name, scan, tmp_path):
    path = write_video(tmp_path / name, moving_shots(), container_options={"movflags": "faststart"})
    path.write_bytes(path.read_bytes()[: int(0.65 * path.stat().st_size)])
    timeline, _ = scan(path)
    assert 3 < timeline.duration < 6.5
    assert f"stopped at {timeline.duration:.1f} s" in timeline.damage


def overwrite_packets(path, chosen):
    data = bytearray(path.read_bytes())
    with av.open(path) as container:
        for packet in list(container.demux(video=0))[:-1][chosen]:
            data[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("packets", "duration", "damage"),
    [
        (slice(70, 71), 8, ""),
        (slice(50, 100), 8, "and 4.0 s are damaged"),
        (slice(100, None), 4, "stopped at"),
    ],
    ids=["a frame", "the middle", "the end"],
)
@pytest.mark.parametrize("cores", [1, 1000])
def test_decoding_carries_on_past_damage(packets, duration, damage, cores, scan, tmp_path, monkeypatch):
    monkeypatch.setattr("vidtag.video.decoding.cores", lambda: cores)
    timeline, _ = scan(overwrite_packets(write_video(tmp_path / "v.mp4", moving_shots()), packets))
    assert timeline.duration == pytest.approx(duration, abs=0.2)
    assert damage in timeline.damage if damage else timeline.damage is None


def test_a_file_with_no_good_frame_is_refused(scan, tmp_path):
    with pytest.raises(VidtagError, match="No frame"):
        scan(overwrite_packets(write_shots(tmp_path / "v.mp4", [1]), slice(None)))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (Path.touch, "is empty"),
        (Path.mkdir, "is a folder"),
        (lambda path: path.write_text("<html>Not found</html>"), "not a video"),
        (lambda path: path.write_bytes(write_shots(path, [1]).read_bytes()[:900]), "cut short"),
        (write_audio, "sound but no video"),
    ],
)
def test_what_is_no_video_is_refused_with_the_cause(make, cause, tmp_path):
    make(tmp_path / "v.mp4")
    with pytest.raises(VidtagError, match=cause):
        open_video(tmp_path / "v.mp4")


@pytest.mark.parametrize("name", ["v.mp4", "v.m3u8"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.ts\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "playlist"],
)
def test_a_list_in_disguise_opens_no_other_file(name, text, tmp_path):
    write_shots(tmp_path / "other.ts", [1])
    (tmp_path / name).write_text(text)
    with pytest.raises(VidtagError, match="not a video"):
        open_video(tmp_path / name)


def test_frames_past_the_limit_are_refused_at_the_start_or_later(scan, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FRAME_PIXELS", 200 * 100)
    small, large = (write_shots(tmp_path / f"{n}.ts", [scene(1, (160 * n, 96))], 8) for n in (1, 2))
    (tmp_path / "grows.ts").write_bytes(small.read_bytes() + large.read_bytes())
    for path in (large, tmp_path / "grows.ts"):
        with pytest.raises(VidtagError, match=r"320 x 96 .* past the limit"):
            scan(path)

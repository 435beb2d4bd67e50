"""What is on screen: not transparent pixels, and not the sides around a vertical video."""

import av
import numpy as np
import pytest
from PIL import Image, ImageFilter

from clips import flat, pan, scene, still, write_shots, write_video
from vidtag import Footage

TALL = (152, 270)
MARGIN = 164


def difference(picture, expected):
    assert picture.shape == pytest.approx(expected.shape, abs=2)
    resized = np.asarray(Image.fromarray(picture).resize(expected.shape[1::-1]))
    return np.abs(resized.astype(int) - expected).mean()


def with_alpha(picture, alpha):
    return np.dstack([picture, np.broadcast_to(np.uint8(alpha), picture.shape[:2])])


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("v.mov", "prores_ks", "yuva444p10le"),
        ("v.mov", "qtrle", "argb"),
        ("v.mkv", "ffv1", "yuva420p"),
        ("v.avi", "rawvideo", "bgra"),
        ("v.apng", "apng", "rgba"),
        ("v.webm", "libvpx-vp9", "yuva420p"),
    ],
)
def test_transparent_pixels_are_not_on_screen(name, codec, pixel_format, scan, tmp_path):
    frames = [with_alpha(scene(n), alpha) for n, alpha in enumerate([0, 255, 0, 128]) for _ in range(10)]
    path = write_video(tmp_path / name, frames, rate=5, codec=codec, pixel_format=pixel_format)
    timeline, (opaque, half) = scan(path)
    assert [(keyframe.start, keyframe.end) for keyframe in timeline.keyframes] == [(2, 4), (6, 8)]
    assert difference(opaque, scene(1)) < 6
    assert difference(half, scene(3) // 2) < 6
    assert next(Footage(path).pictures([5])).max() < 4


@pytest.mark.parametrize("name", ["v.gif", "v.apng"])
def test_a_transparent_palette_colour_is_not_on_screen(name, scan, tmp_path):
    frames = []
    for shown in (1, 2):
        frame = Image.new("P", (64, 48), shown)
        frame.putpalette([250, 0, 0, 0, 250, 0, 0, 0, 250])
        frame.paste(0, (0, 0, 20, 48))
        frames.append(frame)
    frames[0].save(tmp_path / name, save_all=True, append_images=frames[1:], duration=2000, transparency=0)
    picture = scan(tmp_path / name)[1][0]
    assert picture[24, [5, 50]].tolist() == [[0, 0, 0], [0, 250, 0]]


def test_the_unused_byte_of_a_32_bit_avi_is_not_transparency(scan, tmp_path):
    path = write_video(
        tmp_path / "v.avi", [with_alpha(scene(1), 0)] * 5, codec="rawvideo", pixel_format="bgra"
    )
    assert difference(scan(path)[1][0], scene(1)) < 1


def test_footage_renders_a_frame_upright_and_in_sdr_at_any_size(tmp_path):
    def configure(stream):
        stream.set_display_rotation(90)
        stream.codec_context.color_trc, stream.codec_context.color_primaries = 18, 9

    halves = np.hstack([flat(0, (80, 96)), flat(191, (80, 96))])
    footage = Footage(write_shots(tmp_path / "v.mp4", [halves], 0.2, configure=configure))
    with av.open(footage.path) as container:
        picture = footage.render(next(container.decode(video=0)), 30, 50)
    assert footage.is_hdr
    assert picture.shape == (50, 30, 3)
    assert picture[[5, 45], 15, 1].tolist() == pytest.approx([226, 0], abs=12)


def detailed(seed, size=TALL):
    grain = np.random.default_rng(seed).integers(-20, 21, (size[1], size[0], 1))
    return np.clip(scene(seed, size) + grain, 0, 255).astype(np.uint8)


def blurred(picture, radius=12):
    return np.array(Image.fromarray(picture).filter(ImageFilter.GaussianBlur(radius)))


def between_black(picture):
    return np.pad(picture, [(0, 0), (MARGIN, MARGIN), (0, 0)])


def between_blurred(picture):
    """As editors do it: in front of an enlarged, blurred copy of itself."""
    width, height = TALL[0] + 2 * MARGIN, TALL[1]
    frame = blurred(np.asarray(Image.fromarray(picture[92:178]).resize((width, height))))
    frame[:, MARGIN:-MARGIN] = picture
    return frame


def vertical_shots():
    """The third is so dark at its edges that it alone does not show where black sides end."""
    dark = detailed(2) // 16
    dark[100:170, 50:100] = 200
    return [detailed(0), detailed(1), dark, detailed(3)]


@pytest.mark.parametrize("framed", [between_black, between_blurred])
@pytest.mark.parametrize("stored", ["upright", "rotated", "turned on its side"])
def test_a_video_between_sides_gives_the_pictures_of_the_video_alone(framed, stored, scan, tmp_path):
    shots = vertical_shots()
    frames = [framed(shot) if stored == "upright" else np.rot90(framed(shot), -1) for shot in shots]
    configure = (lambda stream: stream.set_display_rotation(90)) if stored == "rotated" else None
    timeline, pictures = scan(write_shots(tmp_path / "v.mp4", frames, 1.2, rate=10, configure=configure))
    assert [shot.end for shot in timeline.shots] == [1.2, 2.4, 3.6, 4.8]
    for picture, shot in zip(pictures, shots, strict=True):
        assert difference(picture, np.rot90(shot, -1) if stored == "turned on its side" else shot) < 10


def test_sides_do_not_hide_a_change_of_the_picture(scan, tmp_path):
    frames = pan(detailed(0), 8, 4, rate=10)
    alone, _ = scan(write_video(tmp_path / "alone.mp4", frames, rate=10))
    framed, _ = scan(write_video(tmp_path / "framed.mp4", map(between_black, frames), rate=10))
    assert len(framed.keyframes) == len(alone.keyframes) > 3


def test_only_the_vertical_shot_of_a_wide_video_is_cropped(scan, tmp_path):
    wide = detailed(5, (480, 270))
    frames = [*still(between_blurred(detailed(1)), 1, 10), *still(wide, 1, 10)]
    _, pictures = scan(write_video(tmp_path / "v.mp4", frames, rate=10))
    assert difference(pictures[0], detailed(1)) < 10
    assert pictures[1].shape == wide.shape


def out_of_focus_background():
    sharp = detailed(1, (480, 270))
    rows, columns = np.ogrid[:270, :480]
    subject = ((columns - 240) / 80) ** 2 + ((rows - 170) / 190) ** 2 < 1
    return np.where(subject[..., None], sharp, blurred(detailed(2, (480, 270))))


def flag():
    picture = flat((210, 20, 30), (480, 270))
    picture[:, 120:360] = 255
    picture[90:180, 200:280] = detailed(1, (80, 90))
    return picture


@pytest.mark.parametrize("make", [out_of_focus_background, flag])
def test_a_picture_that_only_has_little_detail_at_its_sides_is_kept_whole(make, scan, tmp_path):
    assert scan(write_shots(tmp_path / "v.mp4", [make()], 0.2))[1][0].shape == (270, 480, 3)

import av
import numpy as np
import pytest

import clips
from results import made_up
from vidtag import Footage

BT709, BT601, BT2020, P3, PQ, HLG = 1, 6, 9, 12, 16, 18
ORANGE = (200, 110, 60)


def write_flat(path, matrix, primaries, transfer):
    """`ORANGE` as signal values, labelled as given."""
    pixel_format = "yuv420p10le" if matrix == BT2020 else "yuv420p"
    red, green, blue = np.array(ORANGE) / 255
    red_share, blue_share = {BT709: (0.2126, 0.0722), BT601: (0.299, 0.114), BT2020: (0.2627, 0.0593)}[matrix]
    luma = red_share * red + (1 - red_share - blue_share) * green + blue_share * blue
    codes = [
        16 + 219 * luma,
        128 + 112 * (blue - luma) / (1 - blue_share),
        128 + 112 * (red - luma) / (1 - red_share),
    ]
    planes = np.tile(np.rint(codes).astype(np.uint8)[:, None, None], (1, 64, 96))
    frame = av.VideoFrame.from_ndarray(planes, "yuv444p").reformat(format=pixel_format)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 25, width=96, height=64, pix_fmt=pixel_format)
        for labelled in (stream.codec_context, frame):
            labelled.colorspace, labelled.color_primaries, labelled.color_trc = matrix, primaries, transfer
            labelled.color_range = 1
        for frame.pts in range(5):
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return made_up([0, 0.2], {"koala": [1]}, path=str(path))


def colours(path):
    """The colour of each source's part. Every frame must be labelled as BT.709."""
    with av.open(str(path)) as file:
        frames = list(file.decode(video=0))
        for labelled in (file.streams.video[0].codec_context, *frames):
            assert (labelled.colorspace, labelled.color_primaries, labelled.color_trc) == (BT709,) * 3
    return [tuple(Footage(path).render(frame, 8, 8)[4, 4].tolist()) for frame in frames[2::5]]


@pytest.mark.parametrize("transfer", [HLG, PQ])
def test_a_reel_of_hdr_and_ordinary_footage_is_all_bt709(exported, tmp_path, transfer):
    sources = [(BT2020, BT2020, transfer), (BT709, BT709, BT709), (BT601, BT601, BT601)]
    results = [write_flat(tmp_path / f"{n}.mp4", *labels) for n, labels in enumerate(sources)]
    hdr, high_definition, standard_definition = colours(exported(results, "reel.mp4"))
    (analysed,) = Footage(tmp_path / "0.mp4").pictures([0])
    assert hdr == pytest.approx(analysed[32, 48].tolist(), abs=4)
    assert hdr != pytest.approx(ORANGE, abs=15)
    assert high_definition == pytest.approx(ORANGE, abs=3)
    assert standard_definition == pytest.approx(ORANGE, abs=3)


def test_wide_colours_are_converted(exported, tmp_path):
    p3_to_bt709 = np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]])
    expected = 255 * (p3_to_bt709 @ (np.array(ORANGE) / 255) ** 2.4) ** (1 / 2.4)
    (colour,) = colours(exported(write_flat(tmp_path / "a.mp4", BT709, P3, BT709), "reel.mp4"))
    assert colour == pytest.approx(expected.tolist(), abs=5)


def test_a_clip_of_a_held_frame_lasts_as_long_as_its_span(exported, tmp_path):
    times = [0, 0.04, 0.08, 3, 3.04]
    video = clips.write_video(tmp_path / "a.mp4", map(clips.scene, range(5)), times=times)
    result = made_up([0, 3, 3.08], {"koala": [1, 0]}, path=str(video))
    with av.open(str(exported(result, "reel.mp4"))) as file:
        assert file.duration / av.time_base == pytest.approx(3, abs=0.05)

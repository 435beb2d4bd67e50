"""Generates test videos with PyAV. A clip is any iterable of RGB or RGBA arrays."""

from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from PIL import Image

RATE = 25
SIZE = (160, 96)


def scene(seed, size=SIZE):
    """A smooth, colourful picture that is unlike that of any other seed."""
    random = np.random.default_rng(seed)
    layers = [
        np.asarray(Image.fromarray(random.integers(0, 256, (n, n, 3), np.uint8)).resize(size, Image.BICUBIC))
        for n in (4, 16)
    ]
    return (0.65 * layers[0] + 0.35 * layers[1]).astype(np.uint8)


def flat(colour, size=SIZE):
    return np.full((size[1], size[0], 3), colour, np.uint8)


def still(picture, seconds, rate=RATE):
    return [picture] * round(seconds * rate)


def pan(picture, seconds, pixels=1, rate=RATE):
    """The picture sliding sideways by `pixels` a frame."""
    return [np.roll(picture, n * pixels, axis=1) for n in range(round(seconds * rate))]


def dissolve(before, after, seconds, rate=RATE):
    """The frames between two pictures. With `flat(0)` as one of them, it is a fade."""
    shares = np.linspace(0, 1, round(seconds * rate) + 2)[1:-1]
    return [((1 - share) * before + share * after).astype(np.uint8) for share in shares]


def write_video(
    path,
    frames,
    *,
    rate=RATE,
    codec="libx264",
    pixel_format="yuv420p",
    times=None,
    sound=0,
    sound_start=0,
    metadata=None,
    options=None,
    container_options=None,
    configure=None,
):
    """Writes the frames, and returns the path. The file name's ending chooses the container.

    `times` gives each frame's seconds, `sound` is seconds of silent audio from `sound_start`, `options` go
    to the encoder, and `configure(stream)` may set a rotation, a pixel aspect or colour tags.
    """
    path, frames = Path(path), iter(frames)
    first = next(frames)
    if options is None and codec == "libx264":
        options = {"preset": "veryfast", "crf": "20"}
    with av.open(f"file:{path}", "w", container_options=container_options) as container:
        container.metadata.update(metadata or {})
        stream = container.add_stream(codec, rate, options)
        stream.height, stream.width = first.shape[:2]
        stream.pix_fmt, stream.codec_context.thread_count = pixel_format, 1
        ticks = rate if codec == "mpeg2video" else 1000  # MPEG-2 counts only in frames.
        if times is not None:
            stream.codec_context.time_base = Fraction(1, ticks)
        if configure:
            configure(stream)
        if sound:
            add_silence(container, sound, sound_start)
        for number, pixels in enumerate(chain([first], frames)):
            frame = av.VideoFrame.from_ndarray(
                np.ascontiguousarray(pixels), "rgba" if pixels.shape[2] == 4 else "rgb24"
            )
            frame.pts = number if times is None else round(ticks * times[number])
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_shots(path, pictures, seconds=2, **keywords):
    """A video that cuts from each picture to the next. A picture is an RGB array or a seed for `scene`."""
    pictures = [scene(picture) if isinstance(picture, int) else picture for picture in pictures]
    rate = keywords.get("rate", RATE)
    return write_video(path, chain.from_iterable(still(p, seconds, rate) for p in pictures), **keywords)


def write_audio(path, seconds=1):
    with av.open(f"file:{path}", "w") as container:
        add_silence(container, seconds)
    return Path(path)


def add_silence(container, seconds, start=0):
    stream = container.add_stream("aac", 8000, layout="mono")
    frame = av.AudioFrame.from_ndarray(np.zeros((1, round(8000 * seconds)), np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = 8000, round(8000 * start)
    container.mux([*stream.encode(frame), *stream.encode()])

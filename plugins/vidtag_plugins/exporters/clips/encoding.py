"""Cuts encoded again as H.264 and AAC. Copying the streams could only cut at the codec's own keyframes."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path

import av
import numpy as np

from vidtag import MEDIA_MARK, Floats, Footage
from vidtag_plugins.exporters.clips.converting import BT709_LABELS, Converter

TICKS = 120_000
"""In a second. Every usual frame rate divides it."""
SAMPLE_RATE = 48_000
_DRIFT_SAMPLES = SAMPLE_RATE // 50
_LEAST_FRAME_RATE = 5
"""Slides are repeated at this rate, since players and editors mishandle frames that last for seconds."""


@dataclass(frozen=True)
class Cut:
    footage: Footage
    start: float
    end: float


def encode(cuts: Sequence[Cut], path: Path, crf: int, advance: Callable[[float], None]) -> None:
    """The first cut gives the size, and the others are fitted within it."""
    first = cuts[0].footage
    width, height = (side + side % 2 for side in first.size)
    rate = Fraction(_frame_rate(first)).limit_denominator(1001)
    with av.open(f"file:{path}", "w", "mp4", container_options={"movflags": "+faststart"}) as output:
        output.metadata["comment"] = MEDIA_MARK
        video = output.add_stream("libx264", rate, {"crf": str(crf), "preset": "veryfast"})
        video.width, video.height, video.pix_fmt = width, height, "yuv420p"
        video.codec_context.time_base, video.thread_type = Fraction(1, TICKS), "AUTO"
        for name, value in BT709_LABELS.items():
            setattr(video.codec_context, name, value)
        sounding = any(cut.footage.has_sound for cut in cuts)
        audio = output.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=192_000) if sounding else None
        offset, shown = 0.0, -1
        for cut in cuts:
            sounds = _sounds(cut, offset) if audio else ()
            for frame in heapq.merge(_pictures(cut, offset, width, height), sounds, key=lambda f: f.time):
                if isinstance(frame, av.AudioFrame):
                    assert audio
                    output.mux(audio.encode(frame))
                    continue
                assert isinstance(frame, av.VideoFrame)
                frame.pts = shown = max(frame.pts or 0, shown + 1)
                output.mux(video.encode(frame))
            offset += cut.end - cut.start
            advance(cut.end - cut.start)
        for stream in output.streams:
            output.mux(stream.encode())  # type: ignore[attr-defined]


def _pictures(cut: Cut, offset: float, width: int, height: int) -> Iterator[av.VideoFrame]:
    """The cut's frames on the output's clock. A frame that stays on screen is repeated."""
    converter = Converter(cut.footage, width, height)
    frames = chain(cut.footage.frames_between(cut.start, cut.end), [(cut.end, None)])
    for (start, frame), (end, _) in pairwise(frames):
        assert frame is not None
        converted = converter.convert(frame)
        converted.time_base = Fraction(1, TICKS)
        converted.pict_type = av.video.frame.PictureType.NONE  # or the encoder copies the source's choices
        repeats = max(1, round((end - start) * _frame_rate(cut.footage)))
        seconds = (end - start) / repeats
        for repeat in range(repeats):
            converted.pts = round((offset + start - cut.start + repeat * seconds) * TICKS)
            converted.duration = round(seconds * TICKS)
            yield converted


def _frame_rate(footage: Footage) -> float:
    return max(footage.frame_rate, _LEAST_FRAME_RATE)


def _sounds(cut: Cut, offset: float) -> Iterator[av.AudioFrame]:
    position, end = (round(time * SAMPLE_RATE) for time in (offset, offset + cut.end - cut.start))
    for samples in _endless_samples(cut):
        if position >= end:
            return
        if samples.size:
            wanted = np.ascontiguousarray(samples[:, : end - position])
            frame = av.AudioFrame.from_ndarray(wanted, "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), position
            position += frame.samples
            yield frame


def _endless_samples(cut: Cut) -> Iterator[Floats]:
    """Stereo sound from the cut's start, with silence wherever the source has none."""
    resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
    position = 0
    for time, sound in cut.footage.sounds(cut.start):
        kind = (sound.format.name, sound.layout.name, sound.sample_rate)
        resampler = resamplers.setdefault(kind, av.AudioResampler("fltp", "stereo", SAMPLE_RATE))
        late = round((min(time, cut.end) - cut.start) * SAMPLE_RATE) - position
        if position and abs(late) < _DRIFT_SAMPLES:  # timestamps are rounded, and a mended sound would click
            late = 0
        parts = [part.to_ndarray() for part in resampler.resample(sound)]
        samples = np.hstack([np.zeros((2, max(0, late)), np.float32), *parts])[:, max(0, -late) :]
        position += samples.shape[1]
        yield samples.astype(np.float32)
    while True:
        yield np.zeros((2, SAMPLE_RATE), np.float32)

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

TICKS_PER_SECOND = 120_000
"""The output's time base. Every usual frame rate divides it."""
SAMPLE_RATE = 48_000
_DRIFT_SAMPLES = SAMPLE_RATE // 50
_LEAST_FRAME_RATE = 5
"""Slides are repeated at this rate, since players and editors mishandle frames that last for seconds."""


@dataclass(frozen=True)
class Cut:
    """A time range of a video, to be encoded."""

    footage: Footage
    start: float
    end: float


def encode(cuts: Sequence[Cut], path: Path, crf: int, advance: Callable[[float], None]) -> None:
    """Write the cuts in order to one MP4 file. The first gives the size, and the others are fitted in it."""
    first = cuts[0].footage
    width, height = (side + side % 2 for side in first.size)
    rate = Fraction(_frame_rate(first)).limit_denominator(1001)
    with av.open(f"file:{path}", "w", "mp4", container_options={"movflags": "+faststart"}) as output:
        output.metadata["comment"] = MEDIA_MARK
        video = output.add_stream("libx264", rate, {"crf": str(crf), "preset": "veryfast"})
        video.width, video.height, video.pix_fmt = width, height, "yuv420p"
        video.codec_context.time_base, video.thread_type = Fraction(1, TICKS_PER_SECOND), "AUTO"
        for name, value in BT709_LABELS.items():
            setattr(video.codec_context, name, value)
        has_sound = any(cut.footage.has_sound for cut in cuts)
        audio = (
            output.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=192_000) if has_sound else None
        )
        offset, last_pts = 0.0, -1
        for cut in cuts:
            sounds = _audio_frames(cut, offset) if audio else ()
            for frame in heapq.merge(
                _video_frames(cut, offset, width, height), sounds, key=lambda frame: frame.time
            ):
                if isinstance(frame, av.AudioFrame):
                    assert audio
                    output.mux(audio.encode(frame))
                    continue
                assert isinstance(frame, av.VideoFrame)
                frame.pts = last_pts = max(frame.pts or 0, last_pts + 1)
                output.mux(video.encode(frame))
            offset += cut.end - cut.start
            advance(cut.end - cut.start)
        for stream in output.streams:
            output.mux(stream.encode())  # type: ignore[attr-defined]


def _video_frames(cut: Cut, offset: float, width: int, height: int) -> Iterator[av.VideoFrame]:
    """The cut's frames on the output's clock. A frame that stays on screen is repeated."""
    converter = Converter(cut.footage, width, height)
    frames = chain(cut.footage.frames_between(cut.start, cut.end), [(cut.end, None)])
    for (start, frame), (end, _) in pairwise(frames):
        assert frame is not None
        converted = converter.convert(frame)
        converted.time_base = Fraction(1, TICKS_PER_SECOND)
        converted.pict_type = av.video.frame.PictureType.NONE  # or the encoder copies the source's choices
        repeats = max(1, round((end - start) * _frame_rate(cut.footage)))
        seconds = (end - start) / repeats
        for repeat in range(repeats):
            converted.pts = round((offset + start - cut.start + repeat * seconds) * TICKS_PER_SECOND)
            converted.duration = round(seconds * TICKS_PER_SECOND)
            yield converted


def _frame_rate(footage: Footage) -> float:
    return max(footage.frame_rate, _LEAST_FRAME_RATE)


def _audio_frames(cut: Cut, offset: float) -> Iterator[av.AudioFrame]:
    """The cut's sound on the output's clock, exactly as long as the cut."""
    position, end = (round(time * SAMPLE_RATE) for time in (offset, offset + cut.end - cut.start))
    for samples in _samples_then_silence(cut):
        if position >= end:
            return
        if samples.size:
            wanted = np.ascontiguousarray(samples[:, : end - position])
            frame = av.AudioFrame.from_ndarray(wanted, "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), position
            position += frame.samples
            yield frame


def _samples_then_silence(cut: Cut) -> Iterator[Floats]:
    """Stereo sound from the cut's start, with silence wherever the source has none."""
    resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
    position = 0
    for time, sound in cut.footage.sounds(cut.start):
        sound_format = (sound.format.name, sound.layout.name, sound.sample_rate)
        resampler = resamplers.setdefault(sound_format, av.AudioResampler("fltp", "stereo", SAMPLE_RATE))
        gap = round((min(time, cut.end) - cut.start) * SAMPLE_RATE) - position
        # Timestamps are rounded, and filling such tiny gaps would click.
        if position and abs(gap) < _DRIFT_SAMPLES:
            gap = 0
        parts = [part.to_ndarray() for part in resampler.resample(sound)]
        silence, overlap = np.zeros((2, max(0, gap)), np.float32), max(0, -gap)
        samples = np.hstack([silence, *parts])[:, overlap:]
        position += samples.shape[1]
        yield samples.astype(np.float32)
    while True:
        yield np.zeros((2, SAMPLE_RATE), np.float32)

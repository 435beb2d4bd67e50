"""Cuts encoded again as H.264 and AAC. Copying the streams could only cut at the codec's own keyframes."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.filter import Graph

from vidtag import MEDIA_MARK, Floats, Footage

TICKS = 120_000
"""In a second. Every usual frame rate divides it."""
SAMPLE_RATE = 48_000
_DRIFT_SAMPLES = SAMPLE_RATE // 50


@dataclass(frozen=True)
class Cut:
    footage: Footage
    start: float
    end: float


def encode(cuts: Sequence[Cut], path: Path, crf: int, advance: Callable[[float], None]) -> None:
    """The first cut gives the size, and the others are fitted within it."""
    first = cuts[0].footage
    width, height = (side + side % 2 for side in first.size)
    rate = Fraction(first.frame_rate).limit_denominator(1001)
    with av.open(f"file:{path}", "w", "mp4", container_options={"movflags": "+faststart"}) as output:
        output.metadata["comment"] = MEDIA_MARK
        video = output.add_stream("libx264", rate, {"crf": str(crf), "preset": "veryfast"})
        video.width, video.height, video.pix_fmt = width, height, "yuv420p"
        video.codec_context.time_base, video.thread_type = Fraction(1, TICKS), "AUTO"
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
                if shown < 0:
                    for name in ("colorspace", "color_range", "color_primaries", "color_trc"):
                        setattr(video.codec_context, name, getattr(frame, name))
                frame.pts = shown = max(frame.pts or 0, shown + 1)
                output.mux(video.encode(frame))
            offset += cut.end - cut.start
            advance(cut.end - cut.start)
        for stream in output.streams:
            output.mux(stream.encode())  # type: ignore[attr-defined]


def _pictures(cut: Cut, offset: float, width: int, height: int) -> Iterator[av.VideoFrame]:
    graph, shape = None, None
    for time, frame in cut.footage.frames_between(cut.start, cut.end):
        if graph is None or shape != (frame.width, frame.height, frame.format.name):
            graph, shape = (
                _fitting(frame, cut.footage, width, height),
                (frame.width, frame.height, frame.format.name),
            )
        graph.vpush(frame)
        fitted = graph.vpull()
        fitted.time_base, fitted.pts = Fraction(1, TICKS), round((offset + time - cut.start) * TICKS)
        fitted.duration = round(TICKS / cut.footage.frame_rate)
        fitted.pict_type = av.video.frame.PictureType.NONE  # or the encoder would copy the source's choices
        yield fitted


def _fitting(frame: av.VideoFrame, footage: Footage, width: int, height: int) -> Graph:
    """Filters that make frames like this one upright, with square pixels, and of the given size."""
    scale = min(width / footage.size[0], height / footage.size[1])
    inner = [max(2, round(side * scale / 2) * 2) for side in footage.size]
    steps = [
        *_turns(frame),
        ("scale", f"{min(inner[0], width)}:{min(inner[1], height)}:out_range=tv"),
        ("format", "yuv420p"),
        ("pad", f"{width}:{height}:-1:-1"),
        ("setsar", "1"),
    ]
    graph = Graph()
    source = graph.add(
        "buffer",
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1/{TICKS}"
        f":colorspace={frame.colorspace}:range={frame.color_range}",
    )
    graph.link_nodes(source, *(graph.add(*step) for step in steps), graph.add("buffersink")).configure()
    return graph


def _turns(frame: av.VideoFrame) -> list[tuple[str, str]]:
    """The display matrix as filters. Unlike `frame.rotation`, it also tells of mirroring."""
    if not (side_data := frame.side_data.get("DISPLAYMATRIX")):
        return []
    matrix = np.frombuffer(bytes(side_data), np.int32).reshape(3, 3)[:2, :2]
    across, down = matrix.sum(axis=0)
    needed = {
        ("transpose", "cclock_flip"): abs(matrix[0, 1]) > abs(matrix[0, 0]),
        ("hflip", ""): across < 0,
        ("vflip", ""): down < 0,
    }
    return [step for step in needed if needed[step]]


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

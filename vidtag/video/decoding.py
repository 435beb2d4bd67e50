"""One pass over a file's frames, with the times that a player shows."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from functools import partial
from pathlib import Path

import av
from av.container import InputContainer

from vidtag.errors import VidtagError
from vidtag.parallel import cores
from vidtag.video.container import require_frame_size, video_stream
from vidtag.video.frame import Frame
from vidtag.video.pictures import Renderer

UNFILTERED_FROM = 720
"""From this many lines up, blocking vanishes in the scaling, so the decoder's loop filter is skipped."""

_LEAST_LOSS_SECONDS = 1.0
_LONGEST_STEP_SECONDS = 10.0


class Frames(Enum):
    """Which frames are decoded. The values are FFmpeg's names for the ones to skip."""

    ALL = auto()
    REFERENCE = auto()
    INTRA = auto()


class Decoder:
    """Iterate it once. After that, `duration`, `size` and `damage` are known."""

    def __init__(self, container: InputContainer, path: Path, wanted: Frames) -> None:
        self._container, self._path, self._wanted = container, path, wanted
        self._stream = stream = video_stream(container)
        rate = stream.guessed_rate or stream.average_rate
        self.frame_rate = float(rate) if rate else None
        self.timecode = stream.metadata.get("timecode") or container.metadata.get("timecode")
        self.promised = (container.duration or 0) / av.time_base
        """The header's duration, which may be missing or wrong."""
        self.duration = 0.0
        self.size: tuple[int, int] | None = None
        self.damage: str | None = None

        codec = stream.codec_context
        codec.thread_type, codec.thread_count = "AUTO", min(cores(), 8)
        codec.skip_frame = {Frames.ALL: "DEFAULT", Frames.REFERENCE: "NONREF", Frames.INTRA: "NONKEY"}[wanted]
        if min(codec.width, codec.height) >= UNFILTERED_FROM:
            codec.options = {"skip_loop_filter": "all"}

    def __iter__(self) -> Iterator[Frame]:
        renderer, origin, time = None, 0.0, -1.0
        step, base = 1 / (self.frame_rate or 25), float(self._stream.time_base or 0)
        for frame in self._decoded():
            require_frame_size(self._path, frame.width, frame.height)
            stamp = frame.best_effort_timestamp
            if renderer is None:
                renderer = Renderer(frame, self._stream.sample_aspect_ratio)
                origin, time, self.size = (stamp or 0) * base, 0.0, renderer.display_size(frame)
            else:
                time = time + step if stamp is None else max(time + 0.001, stamp * base - origin)
            self.duration = time + (frame.duration * base or step)
            yield Frame(time, renderer.thumbnail(frame), partial(renderer.picture, frame))
        if renderer is None:
            raise VidtagError(
                f"No frame of {self._path} can be decoded. Check that it plays, or fetch it again."
            )

    def _decoded(self) -> Iterator[av.VideoFrame]:
        for packet in self._container.demux(self._stream):
            try:
                yield from self._stream.decode(packet)
            except av.FFmpegError:
                continue

"""Parts of a video, reached by seeking, at the times that a result gives."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, Self

import av
from av.container import InputContainer

from vidtag.arrays import Image
from vidtag.errors import VidtagError
from vidtag.exporting.paths import is_file_of
from vidtag.result import VideoFacts
from vidtag.video.container import open_video, video_stream
from vidtag.video.pictures import Renderer, without_bars

Timed = tuple[float, av.VideoFrame]

ROUNDING = 0.002
"""A result's times are rounded, so a frame this close to one is the frame that it means."""
_LEADS = (0.0, 2.0, 20.0)
"""A seek can land late in a file with no index. It is then tried again from this much earlier."""
_WORTH_A_SEEK = 2.0
_HELD_SECONDS = 0.25
"""If a stretch's first frame comes later than this, as in a screen recording, the one before it leads."""


class Footage:
    def __init__(self, path: Path) -> None:
        self.path = path
        with open_video(path) as container:
            stream = video_stream(container)
            if (first := next(_decoded(container, stream), None)) is None:
                raise VidtagError(
                    f"No frame of {path} can be decoded. Check that it plays, or fetch it again."
                )
            self.pixel_aspect = stream.sample_aspect_ratio
            self.frame_rate = stream.guessed_rate or stream.average_rate or 25
            self.has_sound = any(sound.codec_context for sound in container.streams.audio)
        self._renderer = Renderer(first, self.pixel_aspect)
        self._origin: float = first.time or 0.0
        self._seekable = first.pts is not None
        self.size = self._renderer.display_size(first)

    @classmethod
    def of(cls, video: VideoFacts) -> Self:
        path = Path(video.path or video.source)
        if not is_file_of(video, path):
            raise VidtagError(f"{path} is gone or has changed. Say where it is with `vidtag export --video`.")
        return cls(path)

    def frames_between(self, start: float, end: float) -> Iterator[Timed]:
        """Each frame from `start` up to `end`, with its time. The first is timed at `start` itself."""
        held, started = None, False
        for time, frame in self._frames_from(start):
            if time < start - ROUNDING:
                held = frame
                continue
            if held and not started and (time > start + _HELD_SECONDS or time >= end - ROUNDING):
                started = True
                yield start, held
            if started and time >= end - ROUNDING:
                return
            yield time if started else start, frame
            started = True
        if held and not started:
            yield start, held

    def sounds(self, start: float) -> Iterator[tuple[float, av.AudioFrame]]:
        """The default sound track with its times, from a little before `start`."""
        if not self.has_sound:
            return
        with open_video(self.path) as container:
            tracks = [track for track in container.streams.audio if track.codec_context]
            track = max(tracks, key=lambda track: bool(track.disposition & av.stream.Disposition.default))
            if start > _LEADS[1]:
                with suppress(av.FFmpegError):
                    container.seek(int((self._origin + start - _LEADS[1]) * av.time_base))
            time = 0.0
            for sound in _decoded(container, track):
                time = time if sound.time is None else sound.time - self._origin
                yield time, sound
                time += sound.samples / sound.sample_rate

    def pictures(self, times: Sequence[float]) -> Iterator[Image]:
        """The picture at each time, as the analysis saw it."""
        frames: Iterator[Timed] = iter(())
        reached, frame = -_WORTH_A_SEEK, None
        for time in times:
            if frame is None or not 0 <= time - reached < _WORTH_A_SEEK:
                frames = self._frames_from(time)
            for reached, frame in frames:  # noqa: B007 - both are wanted after the loop
                if reached >= time - ROUNDING:
                    break
            assert frame is not None
            yield without_bars(self._renderer.picture(frame))

    def _frames_from(self, start: float) -> Iterator[Timed]:
        """Frames with their times, from one at or before `start` to the last."""
        for lead in _LEADS:
            if self._seekable and start > lead:
                with open_video(self.path) as container, suppress(av.FFmpegError):
                    stream = video_stream(container)
                    container.seek(
                        int((self._origin + start - lead + ROUNDING) / stream.time_base), stream=stream
                    )
                    frames = self._timed(container)
                    first = next((timed for timed in frames if timed[1].key_frame), None)
                    if first and first[0] <= start + ROUNDING:
                        yield from chain([first], frames)
                        return
        with open_video(self.path) as container:
            yield from self._timed(container)

    def _timed(self, container: InputContainer) -> Iterator[Timed]:
        stream = video_stream(container)
        stream.codec_context.thread_type = "AUTO"
        time = -1 / float(self.frame_rate)
        for frame in _decoded(container, stream):
            stamp = frame.best_effort_timestamp if self._seekable else None
            time = time + 1 / self.frame_rate if stamp is None else stamp * stream.time_base - self._origin
            yield float(time), frame


def _decoded(container: InputContainer, stream: Any) -> Iterator[Any]:
    """Damage is passed over: the analysis has already reported it."""
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()

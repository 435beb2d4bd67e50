"""Reads a video's frames and sound at given times, by seeking."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition

from vidtag.core.arrays import Image
from vidtag.core.result import VideoFacts
from vidtag.support.errors import VidtagError
from vidtag.support.parallel import cores
from vidtag.video.container import open_video, undecodable
from vidtag.video.decoding import MOST_THREADS
from vidtag.video.framing import sides_of_video
from vidtag.video.identity import is_file_of
from vidtag.video.pictures import Renderer, is_hdr, without_bars
from vidtag.video.skipping import frames_shown_at
from vidtag.video.track import Track

TimedFrame = tuple[float, av.VideoFrame]

_ROUNDING = 0.0015
"""A result's times are rounded, so a frame this close to one is the frame that it means."""
_SEEK_MARGINS = (0.0, 2.0, 20.0)
"""A seek can land late. It is then tried again from this much earlier."""
_SHORTEST_SEEK_SECONDS = 2.0
_HELD_SECONDS = 0.25
"""If a range's first frame is later than this, as in a screen recording, the frame before it is used too."""


class Footage:
    """A video file's frames and sound. All times are on the player's clock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_video(path) as container:
            track = Track(container, path)
            packets = track.packets()
            first_time, first = next(track.frames(packets), (0.0, None))
            if first is None:
                raise undecodable(path)
            self.picture_start = track.picture_start(first_time)
            """When the first frame shows. It also stands for any earlier time."""
            self.start_time = first_time - self.picture_start
            """The file's own timestamp at 0 on the player's clock. Browsers do not subtract it."""
            self._seekable = not track.untimed
            if Flags.ts_discont in Flags(container.format.flags):  # seeks need a clock that never restarts
                for _ in packets:  # reading them all sets `track.restarted`
                    pass
                self._seekable = self._seekable and not track.restarted
            self._renderer = Renderer(first, track.stream.sample_aspect_ratio, path)
            self._sides = sides_of_video(path, self._renderer, first)
            self.size = self._renderer.display_size(first)
            self.is_hdr = is_hdr(first)
            """Whether it is tagged as PQ or HLG."""
            self.frame_rate = track.frame_rate or 1 / track.frame_seconds
            self.has_sound = any(sound.codec_context for sound in container.streams.audio)

    @classmethod
    def of(cls, video: VideoFacts) -> Self:
        """Open the file that a result was made from. It is an error if the file has changed."""
        path = Path(video.path or video.source)
        if not is_file_of(video, path):
            raise VidtagError(f"{path} is gone or has changed. Say where it is with `vidtag export --video`.")
        return cls(path)

    def frames_between(self, start: float, end: float) -> Iterator[TimedFrame]:
        """Each frame from `start` up to `end`, with its time. The first is timed at `start` itself."""
        held, started = None, False
        with open_video(self.path) as container:
            for time, frame in self._frames_from(container, start):
                if time < start - _ROUNDING:
                    held = frame
                    continue
                past_the_end = time >= end - _ROUNDING
                if held and not started and (past_the_end or time > start + _HELD_SECONDS):
                    started = True
                    yield start, held
                if started and past_the_end:
                    return
                yield time if started else start, frame
                started = True
        if held and not started:
            yield start, held

    def pictures(self, times: Sequence[float]) -> Iterator[Image]:
        """The picture that is on screen at each time, as the analysis saw it."""
        frames: Iterator[TimedFrame] = iter(())
        frame, following, previous_time = None, None, float("inf")
        file_times = sorted(self.start_time + max(time, self.picture_start) for time in times)
        with open_video(self.path) as container:  # once, as a long file's index is slow to read
            for time in times:
                if time < previous_time or (following and self._is_seek_quicker(following[0], time)):
                    frames = self._frames_from(container, time, file_times)
                    _, frame = next(frames)
                    following = next(frames, None)
                while following and following[0] <= time + _ROUNDING:
                    frame, following = following[1], next(frames, None)
                previous_time = time
                assert frame is not None
                yield without_bars(self._renderer.picture(frame, self._sides))

    def render(self, frame: av.VideoFrame, width: int, height: int) -> Image:
        """One of its frames as an upright, opaque, SDR picture in RGB, scaled to `width` by `height`."""
        return self._renderer.render(frame, width, height)

    def sounds(self, start: float) -> Iterator[tuple[float, av.AudioFrame]]:
        """The default sound track with its times, from before `start`."""
        time = None
        for sound in self._sounds_from(start) if self.has_sound else ():
            if sound.time is not None and (self._seekable or time is None):
                time = sound.time - self.start_time
            yield time or 0, sound
            time = (time or 0) + sound.samples / sound.sample_rate

    def _is_seek_quicker(self, position: float, time: float) -> bool:
        """Whether to seek ahead. Without an I-frame on the way, that would decode the same frames again."""
        if not (self._seekable and time > position + _SHORTEST_SEEK_SECONDS):
            return False
        following = bisect_right(self._intra_times, position)
        return following == len(self._intra_times) or self._intra_times[following] <= time

    @cached_property
    def _intra_times(self) -> list[float]:
        """Of the I-frames in the file's index, which may be empty or end early."""
        with open_video(self.path) as container:
            track = Track(container, self.path)
            entries = track.stream.index_entries
            return [entry.timestamp * track.tick - self.start_time for entry in entries if entry.is_keyframe]

    def _frames_from(
        self, container: InputContainer, start: float, wanted: Sequence[float] | None = None
    ) -> Iterator[TimedFrame]:
        """From a frame at or before `start` to the last. If only some file times are `wanted`, with gaps."""
        for margin in _SEEK_MARGINS:
            if not self._seekable or margin >= start:
                break
            frames = self._decoded(container, start - margin, wanted)
            first = next((timed for timed in frames if timed[1].key_frame), None)
            if first and first[0] <= start + _ROUNDING:
                yield from chain([first], frames)
                return
        with open_video(self.path) as from_the_start:
            yield from self._decoded(from_the_start, None, wanted)

    def _decoded(
        self, container: InputContainer, seek: float | None, wanted: Sequence[float] | None
    ) -> Iterator[TimedFrame]:
        with suppress(av.FFmpegError):
            track = Track(container, self.path)
            if not track.codec.is_open:
                track.codec.thread_type, track.codec.thread_count = "AUTO", min(cores(), MOST_THREADS)
            if seek is not None:
                container.seek(int((self.start_time + seek + _ROUNDING) / track.tick), stream=track.stream)
            packets = frames_shown_at(track, wanted) if wanted and self._seekable else track.packets()
            for time, frame in track.frames(packets):
                yield time - self.start_time, frame

    def _sounds_from(self, start: float) -> Iterator[av.AudioFrame]:
        with open_video(self.path) as container, suppress(av.FFmpegError):
            tracks = [track for track in container.streams.audio if track.codec_context]
            track = max(tracks, key=lambda track: bool(track.disposition & Disposition.default))
            if self._seekable and start > _SHORTEST_SEEK_SECONDS:
                container.seek(int((self.start_time + start - _SHORTEST_SEEK_SECONDS) * av.time_base))
            for packet in container.demux(track):
                with suppress(av.FFmpegError):  # a player carries on past damage too
                    yield from packet.decode()

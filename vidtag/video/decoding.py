"""Decodes a file's frames once, in order, with their times."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import av
from av.container import InputContainer

from vidtag.core.arrays import Image
from vidtag.core.frame import Frame
from vidtag.support.parallel import cores
from vidtag.video.container import require_frame_size, undecodable
from vidtag.video.framing import sides_of_video
from vidtag.video.identity import picture_start
from vidtag.video.pictures import Renderer
from vidtag.video.skipping import intra_frames, reference_and_held_frames
from vidtag.video.track import Track

FrameSelection = Literal["all", "reference", "intra"]
"""Every frame, the held ones and those that others are predicted from (about half), or the I-frames."""

NO_LOOP_FILTER_LINES = 720
"""From this many lines up, blocking vanishes in the scaling, so the decoder's loop filter is skipped."""

_PIXELS_FOR_EVERY_CORE = 2_000_000
MOST_THREADS = 12
_REPEAT_SECONDS = 0.3
_MOST_REPEATS = 40
_TOLERATED_LOSS_SECONDS = 0.5


class ShownFrame(NamedTuple):
    time: float
    """On the player's clock."""
    render: Callable[[int, int], Image]
    """The whole picture at a width and height. Only the decoder's thread may call it."""


class Decoder:
    """An iterable over a video's frames, for one use.

    Afterwards `picture_start`, `duration`, `size` and `damage` are set. Frame times and `duration` count
    from the first frame. Add `picture_start` for the player's clock.
    """

    def __init__(self, container: InputContainer, path: Path, selection: FrameSelection) -> None:
        self._path, self._track = path, Track(container, path)
        codec = self._track.codec
        self.frame_rate = self._track.frame_rate
        self.timecode = self._track.stream.metadata.get("timecode") or container.metadata.get("timecode")
        self.header_duration = (container.duration or 0) / av.time_base
        """The header's duration, which may be missing or wrong."""
        self.pixels = codec.width * codec.height
        self.picture_start = 0.0
        self.duration = 0.0
        self.size: tuple[int, int] | None = None
        self.damage: str | None = None
        self.latest: ShownFrame | None = None
        """The frame that was decoded last."""

        # Threads cost a third more processor time, so small frames leave the cores to the extractors.
        threads = round(cores() * min(1, self.pixels / _PIXELS_FOR_EVERY_CORE))
        codec.thread_type, codec.thread_count = "AUTO", min(max(threads, 1), MOST_THREADS)
        if min(codec.width, codec.height) >= NO_LOOP_FILTER_LINES:
            codec.options = {"skip_loop_filter": "all"}
        self._selection = selection
        self._packets = self._track.packets()
        if selection == "intra":
            self._packets = intra_frames(self._track)
        elif selection == "reference" and not self._track.untimed:
            self._packets = reference_and_held_frames(self._track, path)

    def __iter__(self) -> Iterator[Frame]:
        """The frames in order. One that is held comes again, as it would at a constant frame rate."""
        previous = None
        for frame in self._decoded():
            if previous:
                yield from self._repeats(previous, frame.time)
            yield frame
            previous = frame
        if previous:
            yield from self._repeats(previous, self.duration)

    def _repeats(self, frame: Frame, until: float) -> Iterator[Frame]:
        """Copies of a frame that stays on screen, at even steps up to `until`."""
        if self._selection == "intra":  # The gaps are skipped frames.
            return
        # The count is capped, as no later stage looks back further than that.
        count = min(int((until - frame.time) / _REPEAT_SECONDS) - 1, _MOST_REPEATS)
        for number in range(1, count + 1):
            yield Frame(round(frame.time + number * _REPEAT_SECONDS, 3), frame.thumbnail, frame.picture)

    def _decoded(self) -> Iterator[Frame]:
        track, renderer, sides = self._track, None, None
        origin, time, lost_from = 0.0, 0.0, None
        for file_time, frame in track.frames(self._packets):
            if frame.width * frame.height > self.pixels:
                require_frame_size(self._path, frame.width, frame.height)
            if renderer is None:
                renderer = Renderer(frame, track.stream.sample_aspect_ratio, self._path)
                sides = sides_of_video(self._path, renderer, frame)
                self.size = renderer.display_size(frame)
                self.picture_start = shown_at = track.picture_start(file_time)
                if shown_at and (self._selection == "intra" or not frame.key_frame):
                    # Earlier frames may have been skipped, if the file starts between two I-frames.
                    self.picture_start = min(shown_at, picture_start(self._path))
                origin = file_time - (shown_at - self.picture_start)
            time = round(file_time - origin, 3)
            if self._is_damaged_until(time):
                lost_from = lost_from or self.duration
                between = f"{self._format_time(lost_from)} and {self._format_time(time)}"
                self.damage = f"Frames between {between} are damaged, and were left out."
            length = max(frame.duration * track.tick or track.frame_seconds, 0.002)
            self.duration = round(file_time - origin + length, 3)
            self.latest = ShownFrame(self.picture_start + time, partial(renderer.render, frame))
            yield Frame(time, renderer.thumbnail(frame, sides), partial(renderer.picture, frame, sides))

        if renderer is None:
            raise undecodable(self._path)
        self._finish(origin, last_time=time)

    def _finish(self, origin: float, last_time: float) -> None:
        """Set the final `duration`, and `damage` if the file ended early. `origin` is the file time at 0."""
        track = self._track
        if self._is_damaged_until(track.end - origin):
            stop = self._format_time(self.duration)
            self.damage = f"Decoding stopped at {stop}, as the rest of the file is damaged."
            return
        end = round(track.end - origin, 3)
        # The track knows the last frame's length better than the frame does, if it knows of that frame.
        self.duration = end if end > last_time and not track.untimed else max(self.duration, end)
        if track.cut_short():
            stop = self._format_time(self.duration)
            if self.header_duration > self.picture_start + self.duration + 0.1:
                stop += f" of {self.header_duration:.1f} s"
            self.damage = f"Decoding stopped at {stop}, as the file is cut short."

    def _format_time(self, time: float) -> str:
        """A frame's time as the player shows it, for a message."""
        return f"{self.picture_start + time:.1f} s"

    def _is_damaged_until(self, time: float) -> bool:
        """Whether frames are missing up to `time`, and damage rather than a held picture explains it."""
        failed = self._track.failures * self._track.frame_seconds
        return min(failed, time - self.duration) > _TOLERATED_LOSS_SECONDS

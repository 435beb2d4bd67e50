"""One cheap pass over a file's frames, with their times."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Literal

import av
from av.container import InputContainer

from vidtag.parallel import cores
from vidtag.video.container import require_frame_size, undecodable
from vidtag.video.frame import Frame
from vidtag.video.pictures import Renderer
from vidtag.video.track import Packet, Track

Wanted = Literal["all", "reference", "intra"]
"""Every frame, those that other frames are predicted from (about half), or those that stand alone."""

UNFILTERED_FROM = 720
"""From this many lines up, blocking vanishes in the scaling, so the decoder's loop filter is skipped."""

_PIXELS_FOR_EVERY_CORE = 2_000_000
_MOST_THREADS = 12
_SURPRISING_SIZE = 2.0
_TOLERATED_LOSS_SECONDS = 0.5


class Decoder:
    """Iterate it once. After that, `picture_start`, `duration`, `size` and `damage` are known.

    The frames' times and `duration` count from the first frame. Add `picture_start` for the player's clock.
    """

    def __init__(self, container: InputContainer, path: Path, wanted: Wanted) -> None:
        self._path, self._track = path, Track(container)
        self._codec = codec = self._track.stream.codec_context
        self.frame_rate = self._track.frame_rate
        self.timecode = self._track.stream.metadata.get("timecode") or container.metadata.get("timecode")
        self.promised = (container.duration or 0) / av.time_base
        """The header's duration, which may be missing or wrong."""
        self.pixels = codec.width * codec.height
        self.picture_start = 0.0
        self.duration = 0.0
        self.size: tuple[int, int] | None = None
        self.damage: str | None = None

        # Threads cost a third more processor time, which small frames had better leave to the features.
        threads = round(cores() * min(1, self.pixels / _PIXELS_FOR_EVERY_CORE))
        codec.thread_type, codec.thread_count = "AUTO", min(max(threads, 1), _MOST_THREADS)
        if min(codec.width, codec.height) >= UNFILTERED_FROM:
            codec.options = {"skip_loop_filter": "all"}
        self._packets = self._track.packets()
        if wanted == "intra":
            self._packets = self._intra_only(self._packets)
        elif wanted == "reference" and not self._track.untimed:
            self._packets = self._reference_only(self._packets)

    def __iter__(self) -> Iterator[Frame]:
        track, renderer, origin, lost_from = self._track, None, 0.0, None
        for file_time, frame in track.frames(self._packets):
            if frame.width * frame.height > self.pixels:
                require_frame_size(self._path, frame.width, frame.height)
            if renderer is None:
                renderer = Renderer(frame, track.stream.sample_aspect_ratio)
                origin, self.size = file_time, renderer.display_size(frame)
                self.picture_start = track.picture_start(file_time)
            time = round(file_time - origin, 3)
            if self._is_lost_until(time):
                lost_from = lost_from or self.duration
                between = f"{self._on_clock(lost_from)} and {self._on_clock(time)}"
                self.damage = f"Frames between {between} are damaged, and were left out."
            length = max(frame.duration * track.tick or track.frame_seconds, 0.002)
            self.duration = round(file_time - origin + length, 3)
            yield Frame(time, renderer.thumbnail(frame), partial(renderer.picture, frame))

        if renderer is None:
            raise undecodable(self._path)
        if self._is_lost_until(track.end - origin):
            stop = self._on_clock(self.duration)
            self.damage = f"Decoding stopped at {stop}, as the rest of the file is damaged."
            return
        self.duration = max(self.duration, round(track.end - origin, 3))
        if track.cut_short(self._path):
            stop = self._on_clock(self.duration)
            if self.promised > self.picture_start + self.duration + 0.1:
                stop += f" of {self.promised:.1f} s"
            self.damage = f"Decoding stopped at {stop}, as the file is cut short."

    def _on_clock(self, time: float) -> str:
        """A frame's time as the player shows it, for a message."""
        return f"{self.picture_start + time:.1f} s"

    def _is_lost_until(self, time: float) -> bool:
        """Whether frames are missing up to `time`, and damage rather than a held picture explains it."""
        failed = self._track.failures * self._track.frame_seconds
        return min(failed, time - self.duration) > _TOLERATED_LOSS_SECONDS

    def _reference_only(self, packets: Iterator[Packet]) -> Iterator[Packet]:
        """A frame that is costly to predict hints at a cut, so those shown just before it are decoded too."""
        self._codec.skip_frame = "NONREF"
        latest, usual = None, 0.0
        for packet in packets:
            if latest is not None and packet.pts is not None and packet.pts > latest:
                surprising = packet.is_keyframe or packet.size > _SURPRISING_SIZE * usual
                self._codec.skip_frame = "DEFAULT" if surprising else "NONREF"
                usual = usual if packet.is_keyframe else (usual + packet.size) / 2
            latest = max(latest or 0, packet.pts or 0)
            yield packet

    def _intra_only(self, packets: Iterator[Packet]) -> Iterator[Packet]:
        self._codec.skip_frame = "NONKEY"
        # These two need every frame's header to keep their frames in order. Some others skip nothing.
        reads_headers = self._codec.name in ("h264", "hevc")
        for packet in packets:
            if packet.pts is None:
                packet.pts = packet.dts
            if packet.is_keyframe or reads_headers:
                yield packet

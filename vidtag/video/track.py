"""Reads a video track's packets and frames on one continuous clock, and detects a truncated file."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import av
from av.container import InputContainer
from av.format import Flags
from av.video.codeccontext import VideoCodecContext
from av.video.stream import VideoStream

from vidtag.video.container import video_stream
from vidtag.video.restarts import RestartDetector

Packet: TypeAlias = "av.Packet[VideoStream]"

_USUAL_SOUND_LEAD_SECONDS = 10
_SHORTFALL_SECONDS = 0.5
# Other formats' durations are estimates, or are better checked against their index.
_FORMATS_WITH_EXACT_DURATION = ("matroska,webm", "flv", "asf")
# FFmpeg's own decoders for these ignore the alpha channel, which WebM stores beside each frame.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}


class Track:
    """The track that a player would show. Its times are the file's own seconds, which need not start at 0."""

    def __init__(self, container: InputContainer, path: Path) -> None:
        self._container, self._path, self.stream = container, path, video_stream(container)
        self.codec = _decoder(self.stream)
        rate = self.stream.guessed_rate or self.stream.average_rate
        self.frame_rate = float(rate) if rate else None
        self.frame_seconds = 1 / (self.frame_rate or 25)
        self.tick = float(self.stream.time_base or 1)
        """The seconds in one unit of its timestamps."""
        self.untimed = container.format.name == "avi" or self._has_flag(Flags.no_timestamps)
        """Whether frames have no presentation times, and are simply shown in the order that they come."""
        self.end = 0.0
        """When the latest frame that has been read leaves the screen."""
        self.failures = 0
        """How many packets could not be decoded."""
        self.restarted = False
        """Whether the clock has restarted in what has been read."""
        self._restarts = RestartDetector(
            container.format.name, path, can_jump=self._has_flag(Flags.ts_discont)
        )
        self._ended_in_damage = False
        self._any_track_end = 0.0
        self._first_packet_time: float | None = None

    def picture_start(self, first_time: float) -> float:
        """When the first frame shows on the player's clock, given its time from `frames`."""
        if self.untimed and self._first_packet_time is not None:
            first_time = self._first_packet_time  # The frame's own time includes the decoder's delay.
        start = self._start_of_file()
        return 0.0 if start is None else max(0.0, round(first_time - start, 3))

    def frames(self, packets: Iterable[Packet]) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each frame with its time, which always rises. It carries on past damage, as a player does."""
        time, codec = -math.inf, self.codec
        for packet in chain(packets, [None]):
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:
                self.failures += 1
                continue
            in_decoding_order = self.untimed and codec.skip_frame == "DEFAULT"
            for frame in frames:
                stamp = frame.dts if in_decoding_order else frame.best_effort_timestamp
                if stamp is None:
                    time = max(time + self.frame_seconds, 0)
                else:
                    time = max(time + 0.002, stamp * self.tick)
                yield time, frame

    def packets(self) -> Iterator[Packet]:
        """The packets from the read position to the end or the first break, with clock restarts undone."""
        frame_ticks = max(1, round(self.frame_seconds / self.tick))
        offset, length, previous_dts, latest = 0, 0, None, -math.inf
        for packet in self._demux():
            if self._has_doubtful_pts(packet):
                packet.pts = None
            restarts = self._restarts.restarts_at(packet, self.tick)
            if packet.dts is not None:
                # Recordings that were joined or interrupted restart their clock. Players carry on.
                if restarts and previous_dts is not None:
                    offset = previous_dts + length - packet.dts
                    self.restarted = True
                packet.dts = previous_dts = packet.dts + offset
            elif packet.pts is None:
                packet.dts = previous_dts = (previous_dts or 0) + length
            if packet.pts is not None:
                packet.pts += offset
            if self._first_packet_time is None:
                self._first_packet_time = (packet.dts or 0) * self.tick
            length = packet.duration or frame_ticks
            if not packet.is_discard:
                start = packet.dts if packet.pts is None else packet.pts
                # MP4 gives lengths in decoding order, so the last packet has that of the last frame shown.
                latest = max(latest, start or 0)
                self.end = (latest + length) * self.tick
            self._ended_in_damage = packet.is_corrupt
            yield packet

    def cut_short(self) -> bool:
        """Once every packet is read: whether the file ended before its last frame."""
        container, index = self._container, self.stream.index_entries
        if self._ended_in_damage or (
            len(index) and index[-1].pos + index[-1].size > self._path.stat().st_size
        ):
            return True
        if container.format.name == "avi":
            return self.end / self.tick < 0.98 * self.stream.frames - 2
        header_duration = (container.duration or 0) / av.time_base
        is_exact = container.format.name in _FORMATS_WITH_EXACT_DURATION
        return is_exact and self._any_track_end < header_duration - _SHORTFALL_SECONDS

    def _has_doubtful_pts(self, packet: Packet) -> bool:
        """Whether FFmpeg may have guessed the packet's time wrongly.

        In MPEG-PS, it fills in a missing time from the next packet, even one on another clock.
        """
        if packet.pos is not None or packet.pts is None or packet.dts is None:
            return False
        return self._container.format.name == "mpeg" and abs(packet.pts - packet.dts) * self.tick > 1

    def _start_of_file(self) -> float | None:
        """The file's own seconds at which its earliest track starts, if it has timestamps."""
        container = self._container
        if container.start_time is None or self._has_flag(Flags.no_timestamps):
            return None
        if container.format.name != "mpegts" or self.stream.start_time is None:
            return container.start_time / av.time_base
        # A broadcast may carry other programmes, each on a clock of its own. Their sound does not count.
        picture = self.stream.start_time * self.tick
        starts = [picture]
        for sound in container.streams.audio:
            if sound.start_time is not None and sound.time_base:
                start = float(sound.start_time * sound.time_base)
                length = float((sound.duration or 0) * sound.time_base)
                if picture - start < max(length, _USUAL_SOUND_LEAD_SECONDS):
                    starts.append(start)
        return min(starts)

    def _has_flag(self, flag: Flags) -> bool:
        return bool(self._container.format.flags & flag.value)  # type: ignore[operator]

    def _demux(self) -> Iterator[Packet]:
        """This track's packets. Those of other tracks only inform the restart and truncation checks."""
        wanted = self.stream.index
        seconds = [float(stream.time_base or 0) for stream in self._container.streams]
        try:
            for packet in self._container.demux():
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * seconds[packet.stream_index]
                    self._any_track_end = max(self._any_track_end, end)
                if packet.size and packet.stream_index == wanted:
                    yield packet  # type: ignore[misc]
                elif self._restarts.can_jump and packet.stream.type == "audio":
                    self._restarts.add_sound(packet)
        except av.FFmpegError:
            self._ended_in_damage = True
        except IndexError:
            pass  # PyAV raises this after the last packet, if a track began part-way through the file.


def _decoder(stream: VideoStream) -> VideoCodecContext:
    """The stream's own decoder, or one that keeps the alpha channel if the stream has one."""
    usual = stream.codec_context
    name = _ALPHA_DECODERS.get(usual.name)
    tags = {key.lower(): value for key, value in stream.metadata.items()}
    if name is None or name not in av.codecs_available or tags.get("alpha_mode") != "1":
        return usual
    decoder = av.CodecContext.create(name, "r")
    assert isinstance(decoder, VideoCodecContext)
    for setting in ("width", "height", "color_primaries", "color_trc"):
        setattr(decoder, setting, getattr(usual, setting))
    return decoder

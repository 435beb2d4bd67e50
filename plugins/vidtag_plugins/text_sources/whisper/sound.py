"""Decodes a sound track to 16 kHz mono, a few seconds at a time, with times on the player's clock."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition

from vidtag import Floats, clock

SAMPLE_RATE = 16_000
BLOCK_SECONDS = 8.0
TIMESTAMP_TOLERANCE = 0.1
"""Seconds by which a timestamp may differ from the count of samples before it is taken as a gap."""
LONGEST_STEP_BACK, LONGEST_STEP = 1.0, 10.0
"""Seconds. A longer step means that the clock restarted. Only broadcast formats restart it forwards."""
EDGE_SECONDS, MOST_EDGE_PACKETS = 0.5, 4
SILENT_LEVEL = 0.003
"""The root mean square (-50 dB) that no block of a silent track exceeds."""

# FFmpeg picks a format by content, and some formats (concat, HLS, DASH) open other files or addresses.
# These hold their own data.
_SELF_CONTAINED = (
    "apng,asf,av1,avi,bink,dhav,dv,flic,flv,gif,gxf,h261,h263,h264,hevc,ivf,m4v,matroska,mjpeg,mov,mpeg,mpegts,"
    "mpegvideo,mxf,nsv,nut,obu,ogg,rm,smk,swf,vc1,vvc,wtv,yuv4mpegpipe,aac,ac3,aiff,flac,mp3,wav"
)
_COMMENTARY = Disposition.comment | Disposition.visual_impaired


@dataclass(frozen=True)
class Block:
    """Samples without a gap among them."""

    start: float
    samples: Floats

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / SAMPLE_RATE


class Sound:
    """The sound of a local file. After `blocks` ends, `problem` says what could not be decoded."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: str | None = None
        self.duration: float | None = None
        self.tracks: list[int] = []
        """The sound tracks' indexes, with the one that a player would choose first."""
        self.is_silent = True
        """Whether all that has been read so far is silent."""
        try:
            with _open(path) as container:
                self.duration = container.duration / av.time_base if container.duration else None
                self.tracks = [track.index for track in sorted(container.streams.audio, key=_preference)]
        except (av.FFmpegError, OSError):
            self.problem = "The sound could not be opened."

    def blocks(self, index: int) -> Iterator[Block]:
        """The sound of one of the `tracks`."""
        try:
            with _open(self.path) as container:
                track = next(track for track in container.streams.audio if track.index == index)
                for block in _join(self._decode(container, track)):
                    self.is_silent = self.is_silent and float(block.samples.std()) < SILENT_LEVEL
                    yield block
        except (av.FFmpegError, OSError):
            self.problem = "The sound could not be opened."

    def _decode(self, container: InputContainer, track: AudioStream) -> Iterator[Block]:
        """A short block for each of the track's frames. Damaged packets are skipped."""
        if track.codec_context is None:
            self.problem = "The sound is in a format that cannot be decoded."
            return
        timeline, resampler = _Timeline(container), _Resampler()
        pictures = container.streams.video if timeline.clock_may_jump else ()
        damaged_at: list[float] = []
        try:
            for packet in container.demux([track, *pictures]):
                if packet.stream.index != track.index:
                    timeline.note_picture(packet)
                    continue
                if packet.is_corrupt:
                    damaged_at.append(timeline.position)
                try:
                    for frame in track.decode(cast("av.Packet[AudioStream]", packet)):
                        samples = resampler.resample(frame)
                        yield Block(timeline.place(frame), samples)
                except (av.FFmpegError, ValueError):
                    damaged_at.append(timeline.position)
        except IndexError:
            pass  # PyAV raises this at the end of a file in which a new stream appeared midway
        except av.FFmpegError:
            self.problem = f"The sound could not be read after {clock(timeline.position)}."
            return
        if _is_cut_short(track, timeline.position + timeline.origin):
            self.problem = f"The sound is cut short at {clock(timeline.position)}."
        elif damage := _notable_damage(damaged_at, timeline.position):
            self.problem = f"The sound is damaged, first at {clock(damage[0])}."


class _Timeline:
    """Gives each frame of a track its time on the player's clock.

    A gap in the timestamps is kept. Where the clock restarts, as in recordings that were joined,
    times carry on from before, as a player's do.
    """

    def __init__(self, container: InputContainer) -> None:
        self.origin = (container.start_time or 0) / av.time_base
        self.clock_may_jump = bool(container.format.flags & Flags.ts_discont.value)  # type: ignore[operator]
        self.position = 0.0
        self.before_gap: float | None = None
        self.picture_from = self.picture_until = -math.inf
        """The timestamps between which the picture has last run without a jump."""

    def note_picture(self, packet: av.Packet[Any]) -> None:
        if packet.dts is None or packet.time_base is None:
            return
        time = float(packet.dts * packet.time_base)
        if abs(time - self.picture_until) > LONGEST_STEP:
            self.picture_from = time
        self.picture_until = time

    def place(self, frame: AudioFrame) -> float:
        start = self.position if frame.time is None else frame.time - self.origin
        if self._is_restart(start):
            self.origin += start - self.position
            start = self.position
        elif start - self.position > LONGEST_STEP_BACK:
            self.before_gap = self.position
        self.position = start + frame.samples / frame.sample_rate
        return start

    def _is_restart(self, start: float) -> bool:
        step = start - self.position
        if step > LONGEST_STEP:
            # If the picture went on meanwhile, then only the sound has a gap.
            middle_of_gap = self.origin + self.position + step / 2
            return self.clock_may_jump and not self.picture_from < middle_of_gap < self.picture_until
        # Going back to where the last gap began means that the gap was one wrong timestamp.
        undoes_gap = self.before_gap is not None and 0 <= start - self.before_gap < LONGEST_STEP_BACK
        return step < -LONGEST_STEP_BACK and not undoes_gap


class _Resampler:
    """Resamples to 16 kHz mono. Unlike PyAV's own, it lets the rate and channels change midway."""

    def __init__(self) -> None:
        self.input_format: tuple[str, str, int] | None = None

    def resample(self, frame: AudioFrame) -> Floats:
        input_format = (frame.format.name, frame.layout.name, frame.sample_rate)
        if input_format != self.input_format:
            self.input_format = input_format
            # Integers, as a damaged packet can decode to floats that are huge or not numbers.
            self.resampler = av.AudioResampler("s16", "mono", SAMPLE_RATE)
        parts = [part.to_ndarray()[0] for part in self.resampler.resample(frame)]
        return np.concatenate([np.zeros(0, np.float32), *parts]) / 32768


def _join(parts: Iterator[Block]) -> Iterator[Block]:
    """Join short blocks into ones of `BLOCK_SECONDS`, and start a new one at each gap."""
    held: list[Floats] = []
    start = end = 0.0
    for part in parts:
        if held and (abs(part.start - end) > TIMESTAMP_TOLERANCE or end - start >= BLOCK_SECONDS):
            yield Block(start, np.concatenate(held))
            held = []
        if not len(part.samples):
            continue
        if not held:
            start = end = part.start
        held.append(part.samples)
        end += len(part.samples) / SAMPLE_RATE
    if held:
        yield Block(start, np.concatenate(held))


def _open(path: Path) -> InputContainer:
    if not path.is_file():  # opening a pipe would wait for ever
        raise FileNotFoundError(path)
    return av.open(
        f"file:{path.absolute()}",
        container_options={"format_whitelist": _SELF_CONTAINED, "protocol_whitelist": "file"},
        metadata_errors="replace",
    )


def _preference(track: AudioStream) -> tuple[bool, bool, bool]:
    """Sorts first the track that a player would choose: decodable, marked as default, and no commentary."""
    is_default = bool(track.disposition & Disposition.default)
    return track.codec_context is None, not is_default, bool(track.disposition & _COMMENTARY)


def _notable_damage(times: list[float], end: float) -> list[float]:
    """The times of damaged packets, unless they are only the few at either end that cutting a file leaves."""
    at_edges = all(time < EDGE_SECONDS or time > end - EDGE_SECONDS for time in times)
    return [] if at_edges and len(times) <= MOST_EDGE_PACKETS else times


def _is_cut_short(track: AudioStream, last_timestamp: float) -> bool:
    """Whether the track ends well before its header says. Some formats only estimate their length."""
    if not track.duration or not track.time_base:
        return False
    length = float(track.duration * track.time_base)
    end = float((track.start_time or 0) * track.time_base) + length
    return end - last_timestamp > 1 + 0.02 * length

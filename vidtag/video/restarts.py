"""Finding where a stream's clock restarts, as it does where two recordings were joined.

A step back in the timestamps is always a restart. A long step forward may instead be a frozen picture.
"""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import av

from vidtag.video.transport_stream import counters_break_at

_LONGEST_STEP_BACK_SECONDS = 1
_LONGEST_USUAL_STEP_SECONDS = 10
_LONGEST_SILENT_FREEZE_SECONDS = 3600


class RestartDetector:
    """Finds the packets at which the clock restarts. Give it a file's packets in their order."""

    def __init__(self, format_name: str, path: Path, can_jump: bool) -> None:
        self._format, self._path = format_name, path
        self.can_jump = can_jump and format_name != "ogg"  # Ogg's timestamps count frames.
        """Whether the format's clock can restart at a later time."""
        self._dts: float | None = None
        self._latest_pts = -math.inf
        self._sound_seconds: dict[int, float] = {}
        """How much each sound track has played since the last video packet."""

    def add_sound(self, packet: av.Packet[Any]) -> None:
        """Count an audio packet. Sound that plays through a gap shows that the picture only froze."""
        seconds = (packet.duration or 0) * float(packet.time_base or 0)
        self._sound_seconds[packet.stream_index] = self._sound_seconds.get(packet.stream_index, 0) + seconds

    def restarts_at(self, packet: av.Packet[Any], tick: float) -> bool:
        """Whether the clock restarts with this video packet. `tick` is the seconds in a timestamp's unit."""
        restarts = False
        if packet.dts is not None:
            dts = packet.dts * tick
            restarts = self._dts is not None and self._is_restart(packet, dts, dts - self._dts)
            self._dts = dts
            self._sound_seconds.clear()
        if restarts:
            self._latest_pts = -math.inf
        if packet.pts is not None:
            self._latest_pts = max(self._latest_pts, packet.pts * tick)
        return restarts

    def _is_restart(self, packet: av.Packet[Any], dts: float, step: float) -> bool:
        if step <= -_LONGEST_STEP_BACK_SECONDS:
            return True
        if step < _LONGEST_USUAL_STEP_SECONDS or not self.can_jump:
            return False
        sound_played_on = max(self._sound_seconds.values(), default=0) > step / 2
        # With frames out of order, an encoder sends a frame from after a freeze before the step.
        already_crossed = self._latest_pts > dts - step / 2
        if sound_played_on or already_crossed:
            return False
        if step > _LONGEST_SILENT_FREEZE_SECONDS:
            return True
        if self._format == "mpegts" and packet.pos is not None:
            return counters_break_at(self._path, packet.pos)
        return packet.is_keyframe  # A new recording cannot start with any other frame.

"""Telling the decoder which frames it may skip."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from vidtag.video.container import open_video
from vidtag.video.track import Packet, Track

HELD_SECONDS = 0.07
"""A frame that is on screen for longer is never skipped, nor is the next. Just over a frame at 15 fps."""

_REORDERED_PACKETS = 16
"""The most packets by which H.264 and HEVC can send a frame ahead of its turn."""
_CUT_SIZE_RATIO = 2.0
"""A packet this many times the usual size may follow a cut."""


def reference_and_held_frames(track: Track, path: Path) -> Iterator[Packet]:
    """The track's packets, with its decoder set to skip brief frames that no other is predicted from."""
    if track.codec.name != "libdav1d":
        return _skipping_brief_frames(track)
    # This decoder reads the setting only when it opens, so one held frame means decoding them all.
    if not _has_held_frame(path):
        track.codec.skip_frame = "NONREF"
    return track.packets()


def frames_shown_at(track: Track, times: Sequence[float]) -> Iterator[Packet]:
    """The track's packets, with its decoder set to skip what it need not decode for these sorted times."""
    if track.untimed or track.codec.name == "libdav1d":
        yield from track.packets()
        return
    for packet, gaps in _with_gaps(track):
        needed = True
        if gaps and packet.pts is not None:
            shown = packet.pts * track.tick
            needed = bisect_left(times, shown - max(gaps)) < bisect_right(times, shown + 2 * max(gaps))
        track.codec.skip_frame = "DEFAULT" if needed else "NONREF"
        yield packet


def intra_frames(track: Track) -> Iterator[Packet]:
    """The packets that the decoder needs for the frames that stand alone, with it set to skip the rest."""
    track.codec.skip_frame = "NONKEY"
    # These two need every frame's header to keep their frames in order. Some others skip nothing.
    reads_headers = track.codec.name in ("h264", "hevc")
    for packet in track.packets():
        if packet.pts is None:
            packet.pts = packet.dts
        if packet.is_keyframe or reads_headers:
            yield packet


def _skipping_brief_frames(track: Track) -> Iterator[Packet]:
    """The track's packets, with the decoder told before each one whether it may skip it.

    A large packet hints at a cut, so the frames shown just before it are decoded too.
    """
    latest, usual_size, near_cut = None, 0.0, False
    for packet, gaps in _with_gaps(track):
        if latest is not None and packet.pts is not None and packet.pts > latest:
            near_cut = packet.is_keyframe or packet.size > _CUT_SIZE_RATIO * usual_size
            if not packet.is_keyframe:
                usual_size = (usual_size + packet.size) / 2
        latest = max(latest or 0, packet.pts or 0)
        needed = near_cut or not gaps or max(gaps) > HELD_SECONDS
        track.codec.skip_frame = "DEFAULT" if needed else "NONREF"
        yield packet


def _has_held_frame(path: Path) -> bool:
    with open_video(path) as container:
        track = Track(container, path)
        return any(
            max(gaps or [(packet.duration or 0) * track.tick]) > HELD_SECONDS
            for packet, gaps in _with_gaps(track)
        )


def _with_gaps(track: Track) -> Iterator[tuple[Packet, list[float]]]:
    """Each packet, with the seconds since the frame before it and until the one after it, as they are shown.

    The list is empty for the last frame, and for one without a time. A packet's own duration would not do:
    it is nominal in most formats, and in decoding order in MP4.
    """
    waiting: deque[Packet] = deque()
    times: list[int] = []

    def pop_oldest() -> tuple[Packet, list[float]]:
        packet = waiting.popleft()
        if packet.pts is None:
            return packet, []
        following = bisect_right(times, packet.pts)
        if following == len(times):
            return packet, []
        neighbours = times[max(0, following - 2) : following + 1]
        return packet, [(later - earlier) * track.tick for earlier, later in pairwise(neighbours)]

    for packet in track.packets():
        waiting.append(packet)
        if packet.pts is not None:
            insort(times, packet.pts)
            del times[: -4 * _REORDERED_PACKETS]
        if len(waiting) > _REORDERED_PACKETS:
            yield pop_oldest()
    while waiting:
        yield pop_oldest()

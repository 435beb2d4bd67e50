"""Samples a video before the main decode, to find black or blurred sides that last throughout.

Sides hide cuts and changes from the detectors, and a single dark frame does not show where they end.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av

from vidtag.video.container import open_video
from vidtag.video.pictures import Renderer
from vidtag.video.sides import Sides, find_sides, may_have_sides
from vidtag.video.track import Track

_PROBES = 7
_NARROWEST_SIDE = 0.2
"""Square video in a 16:9 frame has sides of 0.22. Narrower ones do not hinder the detectors."""


def sides_of_video(path: Path, renderer: Renderer, first: av.VideoFrame) -> Sides | None:
    """The sides that frames from all over the video share. Most videos are ruled out by their `first`."""
    pictures = [renderer.picture(first)]
    if not may_have_sides(pictures[0]):
        return None
    for frame in _spread_intra_frames(path):
        pictures.append(renderer.picture(frame))
        if not may_have_sides(pictures[-1]):
            return None
    found = [sides for sides in map(find_sides, pictures) if sides and sides.share >= _NARROWEST_SIDE]
    if 3 * len(found) < len(pictures):
        return None
    typical = sorted(found, key=lambda sides: sides.share)[len(found) // 2]
    return typical if all(map(typical.are_empty, pictures)) else None


def _spread_intra_frames(path: Path) -> Iterator[av.VideoFrame]:
    """The I-frames at even steps through the video. There are none if it cannot seek."""
    with open_video(path) as container, suppress(av.FFmpegError):
        start, duration = container.start_time or 0, container.duration or 0
        track, seen = Track(container, path), set()
        for step in range(1, _PROBES + 1):
            container.seek(start + duration * step // (_PROBES + 1))
            packet = next((packet for packet in container.demux(track.stream) if packet.is_keyframe), None)
            if packet is not None and packet.pos not in seen:
                seen.add(packet.pos)
                track.codec.flush_buffers()
                yield from (frame for _, frame in track.frames([packet]))

"""Reading parts of a video again, at the times that a result gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from av.container import InputContainer

from vidtag.arrays import Image
from vidtag.video.container import open_video, undecodable
from vidtag.video.pictures import Renderer, without_bars
from vidtag.video.track import Track

_WORTH_A_SEEK_SECONDS = 4


def first_frame_time(container: InputContainer) -> float:
    """The file's own time, in seconds, of the moment that results call 0. It moves the read position."""
    track = Track(container)
    return next((time for time, _ in track.frames(track.packets())), 0.0)


def pictures_at(path: Path, times: Iterable[float]) -> Iterator[Image]:
    """The picture on screen at each of the ascending times, prepared as a keyframe's is."""
    with open_video(path) as container:
        track = Track(container)
        frames = track.frames(track.packets())
        if not (shown := next(frames, None)):
            raise undecodable(path)
        origin, renderer = shown[0], Renderer(shown[1], track.stream.sample_aspect_ratio)
        coming = next(frames, None)
        for time in times:
            target = origin + time + 0.001  # Results round their times.
            if coming and target > coming[0] + _WORTH_A_SEEK_SECONDS and _is_indexed(container):
                container.seek(int(target / track.tick), stream=track.stream)
                frames = track.frames(track.packets())
                shown, coming = next(frames, shown), next(frames, None)
            while coming and coming[0] <= target:
                shown, coming = coming, next(frames, None)
            yield without_bars(renderer.picture(shown[1]))


def _is_indexed(container: InputContainer) -> bool:
    """Whether a seek lands on a frame that stands alone, before its target."""
    return container.format.name.startswith(("mov", "matroska"))

"""Takes a few pictures a second from a video file, and feeds them to the tracker."""

import math
from collections.abc import Iterator
from pathlib import Path

import av

from vidtag import Footage, Image, Line, open_video, progress
from vidtag_plugins.text_sources.ocr.tracker import Tracker


def read_lines(path: Path, rate: float, resolution: int) -> list[Line]:
    """Every line of text in the video, however doubtful, in the order of their starts."""
    with open_video(path) as container:
        stated_duration = (container.duration or 0) / av.time_base
    with progress("Reading the text on screen", stated_duration or None) as advance:
        # A screen full of text takes seconds to read, and `advance` is where the host cancels.
        tracker = Tracker(check_cancelled=lambda: advance(0))
        end = 0.0
        for start, end, picture in sample_pictures(Footage(path), rate, resolution):
            tracker.add(start, picture)
            advance(end - start)
        return tracker.finish(end)


def sample_pictures(footage: Footage, rate: float, resolution: int) -> Iterator[tuple[float, float, Image]]:
    """The picture on screen at every `1 / rate` seconds: its time, the next one's, and its pixels.

    A held frame is given again as the same array. The last picture ends when the video does.
    """
    scale = min(1, resolution / min(footage.size))
    width, height = (max(1, round(side * scale)) for side in footage.size)
    count = 0
    pending: tuple[float, Image] | None = None
    end = 0.0
    for end, frame in _frames_with_ends(footage):
        picture = None
        while count / rate < end:
            if picture is None:
                picture = footage.render(frame, width, height)
            if pending:
                yield pending[0], count / rate, pending[1]
            pending = count / rate, picture
            count += 1
    if pending:
        yield pending[0], end, pending[1]


def _frames_with_ends(footage: Footage) -> Iterator[tuple[float, av.VideoFrame]]:
    """Each frame, with the time at which it leaves the screen."""
    shown_at, shown = 0.0, None
    for time, frame in footage.frames_between(0, math.inf):
        if shown is not None:
            yield time, shown
        shown_at, shown = time, frame
    if shown is not None:
        length = float(shown.duration * (shown.time_base or 0)) or 1 / footage.frame_rate
        yield shown_at + length, shown

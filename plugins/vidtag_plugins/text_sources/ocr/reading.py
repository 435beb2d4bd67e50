"""Feeds a few pictures a second of a video file to the tracker."""

from pathlib import Path

import av

from vidtag import Line, open_video, progress, sample_pictures


def read_lines(path: Path, rate: float, resolution: int) -> list[Line]:
    """Every line of text in the video, however doubtful, in the order of their starts."""
    pictures = sample_pictures(path, rate, resolution)
    # The host's decode waits for that request, so OpenCV and onnxruntime load after it.
    from vidtag_plugins.text_sources.ocr.tracker import Tracker

    with open_video(path) as container:
        stated_duration = (container.duration or 0) / av.time_base
    with progress("Reading the text on screen", stated_duration or None) as advance:
        # A screen full of text takes seconds to read, and `advance` is where the host cancels.
        tracker = Tracker(check_cancelled=lambda: advance(0))
        end = 0.0
        for start, end, picture in pictures:
            tracker.add(start, picture)
            advance(end - start)
        return tracker.finish(end)

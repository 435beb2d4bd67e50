"""One decode that finds a video's shots and hands over its keyframes as it goes."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

from vidtag.analysis import Timeline
from vidtag.arrays import Image
from vidtag.protocols import ShotDetector
from vidtag.reporting import progress
from vidtag.result import Keyframe, Shot
from vidtag.video.container import open_video
from vidtag.video.decoding import Decoder, Frames
from vidtag.video.frame import Frame
from vidtag.video.handover import handed_over
from vidtag.video.keyframes import Chooser
from vidtag.video.pictures import without_bars

USUAL_DELAY = 2.0


class Scan:
    """Iterate it for each keyframe's picture, in time order. After that, read `timeline`."""

    timeline: Timeline

    def __init__(self, path: Path, detector: ShotDetector, fast: bool = False) -> None:
        self._path, self._detector = path, detector
        skipping = Frames.REFERENCE if getattr(detector, "skips_frames", False) else Frames.ALL
        self._wanted = Frames.INTRA if fast else skipping

    def __iter__(self) -> Iterator[Image]:
        return handed_over(self._run)

    def _run(self, hand_over: Callable[[Image | None], None]) -> None:
        delay = getattr(self._detector, "delay", USUAL_DELAY)
        chooser = Chooser(delay, lambda picture: hand_over(without_bars(picture)))
        with open_video(self._path) as container:
            decoder = Decoder(container, self._path, self._wanted)
            with progress("Watching the video", decoder.promised or None) as advance:

                def watched() -> Iterator[Frame]:
                    reported = 0.0
                    for frame in decoder:
                        hand_over(None)
                        chooser.add_frame(frame)
                        if frame.time > reported + 1:
                            advance(frame.time - reported)
                            reported = frame.time
                        yield frame

                frames, boundaries = watched(), set()
                for transition in self._detector.detect(frames):
                    chooser.add_transition(transition)
                    boundaries.add(round(transition.boundary, 3))
                for _ in frames:  # A detector may stop early.
                    pass
        chooser.finish(decoder.duration)

        duration = round(decoder.duration, 3)
        starts = [0.0, *sorted(time for time in boundaries if 0 < time < duration)]
        shots = tuple(Shot(start, end) for start, end in pairwise([*starts, duration]))
        keyframes = []
        for stretch in chooser.stretches:
            time, start, end = (round(moment, 3) for moment in stretch)
            shot = bisect_right(starts, time) - 1
            keyframes.append(Keyframe(time, max(start, shots[shot].start), min(end, shots[shot].end), shot))
        width, height = decoder.size or (None, None)
        self.timeline = Timeline(
            duration,
            shots,
            tuple(keyframes),
            decoder.frame_rate,
            width,
            height,
            decoder.timecode,
            decoder.damage,
        )

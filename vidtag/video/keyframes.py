"""Splitting shots into stretches while the frames stream past, and choosing a keyframe for each."""

from __future__ import annotations

from bisect import insort
from collections import deque
from collections.abc import Callable
from itertools import takewhile

import numpy as np

from vidtag.core.arrays import Image
from vidtag.core.frame import Frame, Transition
from vidtag.video.appearances import AppearanceDetector
from vidtag.video.stretches import CANDIDATES, Sample, Stretch

SAMPLE_SECONDS = 0.29
"""How often the picture is looked at, unless it changes suddenly."""
SHORTEST_STRETCH = 1.0
"""Seconds. Only a shorter shot, or a blank, makes a shorter stretch."""
DRIFT_BUDGET = 1.2
"""A stretch ends when its drift reaches this: so many seconds with all of the picture changed."""

_SHORTEST_BLANK = 0.4
_SUDDEN_LEVELS = 20
_FULL_SIZE_PIXELS_HELD = 80_000_000


class KeyframeSelector:
    """Is told of frames and transitions as they come. It works far enough behind to have heard of both."""

    def __init__(self, delay: float, frame_pixels: int, chosen: Callable[[Image], None]) -> None:
        self.stretches: list[tuple[float, float, float]] = []
        """The keyframe's time, the start and the end of each."""
        self.placed_until = 0.0
        """A boundary before this time comes too late."""
        self._lag, self._chosen = max(delay, 0) + SHORTEST_STRETCH, chosen
        self._room = _FULL_SIZE_PIXELS_HELD // max(frame_pixels, 1) - CANDIDATES
        self._waiting: deque[Sample] = deque()
        self._boundaries: list[float] = []
        self._stretch: Stretch
        self._appearances = AppearanceDetector()
        self._follows_blank = True

    def add_frame(self, frame: Frame) -> None:
        if not self._waiting:
            self._waiting.append(first := Sample(frame))
            self._stretch = Stretch(0.0, first)
        if not _is_news(frame, self._waiting[-1].frame):
            return
        # The detector has not seen this frame yet, so its delay counts from the one before.
        while self._waiting[0].time < self._waiting[-1].time - self._lag:
            self._place(self._waiting.popleft())
        if len(self._waiting) >= self._room:
            frame.picture()  # Shrinks it.
        self._waiting.append(Sample(frame))

    def add_transition(self, transition: Transition) -> None:
        insort(self._boundaries, transition.boundary)
        if transition.end is not None:
            for sample in self._waiting:
                sample.in_transition |= transition.start <= sample.time < transition.end

    def finish(self, duration: float) -> None:
        self._boundaries = [*(boundary for boundary in self._boundaries if boundary < duration), duration]
        while self._waiting:
            self._place(self._waiting.popleft())
        for boundary in self._boundaries[:-1]:
            self._start(boundary, self._stretch.last)
        if not self._close(duration, before_blank=True) and not self.stretches:
            self._keep(self._stretch, duration)

    def _place(self, sample: Sample) -> None:
        self.placed_until = sample.time
        passed = list(takewhile(lambda boundary: boundary <= sample.time, self._boundaries))
        del self._boundaries[: len(passed)]
        if passed:
            self._appearances = AppearanceDetector()
            # A shot that is too short to have been sampled looks much like the sample before it.
            for boundary in passed[:-1]:
                self._start(boundary, self._stretch.last)
            self._start(passed[-1], sample)
        elif sample.blank == self._stretch.blank:
            if not sample.blank and self._departs(self._stretch, sample):
                self._start(sample.time, sample)
            else:
                self._stretch.add(sample)
        elif not sample.blank or all(s.blank for s in self._coming(sample, _SHORTEST_BLANK)):
            self._start(sample.time, sample)

    def _departs(self, stretch: Stretch, sample: Sample) -> bool:
        """Whether the picture has become another, with enough of the shot left to be worth a keyframe."""
        if sample.in_transition:
            return False
        coming = self._coming(sample, SHORTEST_STRETCH)
        due = self._appearances.notices(coming) or stretch.drift >= DRIFT_BUDGET
        ending = self._boundaries and self._boundaries[0] < sample.time + SHORTEST_STRETCH
        return due and sample.time - stretch.start >= SHORTEST_STRETCH and not (ending or coming[-1].blank)

    def _coming(self, sample: Sample, seconds: float) -> list[Sample]:
        return [sample, *takewhile(lambda later: later.time < sample.time + seconds, self._waiting)]

    def _start(self, time: float, sample: Sample) -> None:
        if time > self._stretch.start:
            self._close(time, before_blank=sample.blank)
            self._follows_blank, self._stretch = self._stretch.blank, Stretch(time, sample)

    def _close(self, end: float, before_blank: bool) -> bool:
        """Keeps a keyframe, unless the stretch is blank or only the dim half of a fade."""
        stretch = self._stretch
        fading = stretch.is_all_transition and (before_blank or self._follows_blank)
        if stretch.blank or (fading and end - stretch.start < SHORTEST_STRETCH):
            return False
        self._keep(stretch, end)
        return True

    def _keep(self, stretch: Stretch, end: float) -> None:
        frame = stretch.take_best(end)
        self.stretches.append((max(frame.time, stretch.start), stretch.start, end))
        self._chosen(frame.picture())


def _is_news(frame: Frame, sampled: Frame) -> bool:
    if frame.time - sampled.time >= SAMPLE_SECONDS:
        return True
    now, before = frame.thumbnail[0, ::3, ::3], sampled.thumbnail[0, ::3, ::3]
    return int(np.abs(now.astype(np.int16) - before).sum()) > _SUDDEN_LEVELS * now.size

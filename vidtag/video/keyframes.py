"""Splitting shots into stretches that look the same, and choosing one frame for each."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from vidtag.arrays import Floats, Image
from vidtag.video.frame import Frame, Transition

SAMPLE_SECONDS = 0.25
SHORTEST_STRETCH = 1.0
"""Seconds. Only a shorter shot, or a blank, makes a shorter stretch."""
DRIFT_BUDGET = 2.5
"""A stretch ends when its share of changed picture, summed over its seconds, reaches this."""
APPEARANCE_AREA = 0.02
"""In a still picture, a lasting change to this share of it starts a new stretch at once."""

_CHANGED_LEVELS = 14
_STILL_LEVELS = 4
_CANDIDATES = 6


class Sample:
    """A frame that may become a keyframe."""

    def __init__(self, frame: Frame) -> None:
        self.frame, self.time, self.blank = frame, frame.time, frame.blank
        planes = frame.thumbnail.astype(np.float32)
        rows = planes[:, ::2] + planes[:, 1::2]
        self.cells: Floats = ((rows[..., ::2] + rows[..., 1::2]) / 4).reshape(3, -1)
        self.in_transition = False

    def changed(self, cells: Floats) -> Floats:
        """For each cell, whether it differs visibly from `cells`."""
        return np.abs(self.cells - cells).max(axis=0) > _CHANGED_LEVELS

    def sharpness(self) -> float:
        luma = self.frame.thumbnail[0].astype(np.float32)
        return float(np.abs(np.diff(luma, 2, axis=0)).mean() + np.abs(np.diff(luma, 2, axis=1)).mean())


class Stretch:
    """A run of samples, summed up in constant memory."""

    def __init__(self, start: float, first: Sample) -> None:
        self.start, self.blank, self.drift = start, first.blank, 0.0
        self._first = self._last = first
        self._count, self._sum, self._squares = 1, first.cells.astype(float), first.cells.astype(float) ** 2
        self._candidates = [first]

    def add(self, sample: Sample) -> None:
        if self._first.in_transition:
            self._first = sample
        self.drift += float(sample.changed(self._first.cells).mean()) * (sample.time - self._last.time)
        self._last = sample
        self._count += 1
        self._sum += sample.cells
        self._squares += sample.cells.astype(float) ** 2
        self._candidates.append(sample)
        if len(self._candidates) > _CANDIDATES:
            # Of the two that are closest in time, the worse one goes.
            at = int(np.diff([candidate.time for candidate in self._candidates]).argmin())
            self._candidates.remove(
                min(self._candidates[at : at + 2], key=lambda c: (not c.in_transition, c.sharpness()))
            )

    def disturbance(self, samples: Sequence[Sample]) -> float:
        """The share of the picture that was still here, and differs in all the samples. 0 if most of it moved."""
        mean = self._sum / self._count
        still = (self._squares / self._count - mean**2).max(axis=0) < _STILL_LEVELS**2
        if still.mean() < 0.5:
            return 0.0
        return min(float((sample.changed(mean) & still).mean()) for sample in samples)

    def best(self, end: float) -> Sample:
        """The sample that is clear of transitions, typical of the stretch, near its middle and sharp."""
        candidates = [c for c in self._candidates if not c.in_transition] or self._candidates
        mean = self._sum / self._count
        oddness = np.array([np.abs(c.cells - mean).mean() for c in candidates]) + 1
        sharpness = np.array([c.sharpness() for c in candidates]) + 0.1
        offset = np.array([(c.time - self.start) / (end - self.start) - 0.5 for c in candidates])
        cost = 0.5 * np.log(oddness) - np.log(sharpness) + 3 * offset**2
        return candidates[int(cost.argmin())]


class Chooser:
    """Is shown frames and transitions as they come, and works `delay` seconds behind them."""

    def __init__(self, delay: float, chosen: Callable[[Image], None]) -> None:
        self.stretches: list[tuple[float, float, float]] = []
        """The keyframe's time, the start and the end of each."""
        self._delay, self._chosen = delay + SHORTEST_STRETCH, chosen
        self._waiting: deque[Sample] = deque()
        self._boundaries: deque[float] = deque()
        self._latest: Sample | None = None
        self._stretch: Stretch | None = None
        self._undisturbed: Stretch | None = None

    def add_frame(self, frame: Frame) -> None:
        if self._is_news(frame):
            self._latest = Sample(frame)
            self._waiting.append(self._latest)
            while self._waiting[0].time < frame.time - self._delay:
                self._place(self._waiting.popleft())

    def add_transition(self, transition: Transition) -> None:
        self._boundaries.append(transition.boundary)
        if transition.end is not None:
            for sample in self._waiting:
                sample.in_transition |= transition.start <= sample.time < transition.end

    def finish(self, duration: float) -> None:
        self._boundaries.append(duration)
        while self._waiting:
            self._place(self._waiting.popleft())
        self._close(duration, even_blank=not self.stretches)

    def _is_news(self, frame: Frame) -> bool:
        """A few frames a second, and any that is unlike the last, so that even the shortest shot has one."""
        latest = self._latest
        if latest is None or frame.time - latest.time >= SAMPLE_SECONDS - 0.01:
            return True
        now, before = frame.thumbnail[0, ::3, ::3], latest.frame.thumbnail[0, ::3, ::3]
        return int(np.abs(now.astype(np.int16) - before).sum()) > 20 * now.size

    def _place(self, sample: Sample) -> None:
        boundary = None
        while self._boundaries and self._boundaries[0] <= sample.time:
            boundary = self._boundaries.popleft()
        stretch = self._stretch
        if stretch is None:
            self._stretch = Stretch(0.0, sample)
        elif boundary is not None and boundary > stretch.start:
            self._undisturbed = None
            self._start(boundary, sample)
        elif sample.blank != stretch.blank or self._departs(stretch, sample):
            self._start(sample.time, sample)
        else:
            stretch.add(sample)

    def _departs(self, stretch: Stretch, sample: Sample) -> bool:
        """Whether the picture has become another, with enough of the shot left to be worth a keyframe."""
        horizon = sample.time + SHORTEST_STRETCH
        if stretch.blank or sample.in_transition or sample.time - stretch.start < SHORTEST_STRETCH:
            return False
        if self._boundaries and self._boundaries[0] < horizon:
            return False
        coming = [sample, *(later for later in self._waiting if later.time < horizon)]
        if self._undisturbed and self._undisturbed.disturbance(coming[:2]) < APPEARANCE_AREA / 3:
            self._undisturbed = None
            return True
        if stretch.disturbance(coming) >= APPEARANCE_AREA:
            self._undisturbed = stretch
            return True
        return stretch.drift >= DRIFT_BUDGET

    def _start(self, time: float, sample: Sample) -> None:
        self._close(time)
        self._stretch = Stretch(time, sample)

    def _close(self, end: float, even_blank: bool = False) -> None:
        if self._stretch and (even_blank or not self._stretch.blank):
            best = self._stretch.best(end)
            self.stretches.append((best.time, self._stretch.start, end))
            self._chosen(best.frame.picture())

"""A stretch is a part of one shot that looks the same throughout, so that one frame can stand for it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from vidtag.arrays import Floats, Mask
from vidtag.video.frame import Frame

CANDIDATES = 6
"""How many of its frames a stretch keeps to choose from."""

_CHANGED_LEVELS = 14
_STILL_LEVELS = 4
_STILL_SHARE = 0.5


class Sample:
    """A frame that may become a keyframe, seen as a grid of 18 x 32 cells."""

    def __init__(self, frame: Frame) -> None:
        self.frame, self.time, self.blank = frame, frame.time, frame.blank
        planes = frame.thumbnail.astype(np.float32)
        rows = planes[:, ::2] + planes[:, 1::2]
        self.cells: Floats = ((rows[..., ::2] + rows[..., 1::2]) / 4).reshape(3, -1)
        self.in_transition = False

    def changed(self, cells: Floats) -> Mask:
        """For each cell, whether it differs visibly from that of `cells`."""
        return np.abs(self.cells - cells).max(axis=0) > _CHANGED_LEVELS

    @cached_property
    def sharpness(self) -> float:
        luma = self.frame.thumbnail[0].astype(np.int16)
        return float(np.abs(luma[:, :-2] + luma[:, 2:] - 2 * luma[:, 1:-1]).mean())


class Stretch:
    """A run of samples, summed up in constant memory."""

    def __init__(self, start: float, first: Sample) -> None:
        self.start, self.blank = start, first.blank
        self.drift = 0.0
        """The share of the picture that differs from its beginning, summed over its seconds."""
        self._first = self.last = first
        self._count, self._mean, self._scatter = 1, first.cells.copy(), np.zeros_like(first.cells)
        self._candidates = [first]

    @property
    def is_all_transition(self) -> bool:
        return all(candidate.in_transition for candidate in self._candidates)

    def add(self, sample: Sample) -> None:
        if self._first.in_transition:
            self._first = sample
        changed = sample.changed(self._first.cells)
        self.drift += np.count_nonzero(changed) / changed.size * (sample.time - self.last.time)
        self.last = sample
        self._count += 1
        deviation = sample.cells - self._mean
        self._mean += deviation / self._count
        self._scatter += deviation * (sample.cells - self._mean)
        self._candidates.append(sample)
        if len(self._candidates) > CANDIDATES:
            closest = min(pairwise(self._candidates), key=lambda pair: pair[1].time - pair[0].time)
            self._candidates.remove(min(closest, key=lambda c: (not c.in_transition, c.sharpness)))

    def disturbance(self, samples: Sequence[Sample]) -> float:
        """The least share of the picture that was still and differs in a sample. 0 if most of it moved."""
        still = self._scatter.max(axis=0) < self._count * _STILL_LEVELS**2
        if np.count_nonzero(still) < _STILL_SHARE * still.size:
            return 0.0
        return min(np.count_nonzero(sample.changed(self._mean) & still) for sample in samples) / still.size

    def take_best(self, end: float) -> Frame:
        """The frame that is clear of transitions, typical, sharp and near the middle. The rest are let go."""

        def cost(sample: Sample) -> tuple[bool, float]:
            oddness = np.abs(sample.cells - self._mean).mean()
            offset = (sample.time - self.start) / (end - self.start) - 0.5
            return sample.in_transition, np.log1p(oddness) / 2 - np.log(
                sample.sharpness + 0.1
            ) + 3 * offset**2

        candidates, self._candidates = self._candidates, []
        return min(candidates, key=cost).frame

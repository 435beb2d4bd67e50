"""Detects when an object enters a mostly still picture, and when it leaves."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.video.stretches import CHANGED_LEVELS, Sample

APPEARANCE_AREA = 0.012
"""A lasting change to this share of a still picture is an appearance."""

_HISTORY_SAMPLES = 24
_SAMPLES_PER_SECOND = 3
_LONGEST_APPEARANCE_SECONDS = 10
_STILL_SHARE = 0.4


class _Background:
    """A background model: the range of values that each cell has taken."""

    def __init__(self, history: Sequence[Floats]) -> None:
        cells = np.array(history)
        self._lowest, self._highest = cells.min(axis=0) - CHANGED_LEVELS, cells.max(axis=0) + CHANGED_LEVELS

    def is_still(self) -> bool:
        steady = (self._highest - self._lowest).max(axis=0) < 3 * CHANGED_LEVELS
        return np.count_nonzero(steady) >= _STILL_SHARE * steady.size

    def foreground_share(self, cells: Floats) -> float:
        """The share of the cells that are outside their range."""
        outside = ((cells < self._lowest) | (cells > self._highest)).any(axis=0)
        return np.count_nonzero(outside) / outside.size


class AppearanceDetector:
    """Compares each sample of one shot with the background of the samples before it."""

    def __init__(self) -> None:
        self._recent: deque[Floats] = deque(maxlen=_HISTORY_SAMPLES)
        self._before_appearance: deque[Floats] = deque()
        self._appearance_start = 0.0

    def process(self, upcoming: Sequence[Sample]) -> bool:
        """Add the first of the next second's samples, and return whether an object enters or leaves in it."""
        sample = upcoming[0]
        if sample.time > self._appearance_start + _LONGEST_APPEARANCE_SECONDS:
            self._before_appearance = deque()
        changed = True
        if self._object_has_left(sample):
            self._recent = self._before_appearance
            self._before_appearance = deque()
        elif self._object_appears(upcoming):
            if not self._before_appearance:
                self._before_appearance = self._recent
                self._appearance_start = sample.time
            self._recent = deque(maxlen=_HISTORY_SAMPLES)
        else:
            changed = False
        self._recent.append(sample.cells)
        return changed

    def _object_has_left(self, sample: Sample) -> bool:
        """Whether the picture is back to what it was before the last appearance."""
        if not self._before_appearance:
            return False
        return _Background(self._before_appearance).foreground_share(sample.cells) < APPEARANCE_AREA / 3

    def _object_appears(self, upcoming: Sequence[Sample]) -> bool:
        recent = list(self._recent)
        if len(recent) <= _SAMPLES_PER_SECOND:
            return False
        background = _Background(recent)
        unchanged = background.foreground_share(upcoming[0].cells) < APPEARANCE_AREA / 3
        if unchanged or not background.is_still():
            return False
        # A slow pan uncovers something every second. A new object covers far more than that.
        usual_change = _Background(recent[:-_SAMPLES_PER_SECOND]).foreground_share(recent[-1])
        least_share = APPEARANCE_AREA + 3 * usual_change
        return all(background.foreground_share(later.cells) >= least_share for later in upcoming[-2:])

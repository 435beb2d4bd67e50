"""Noticing when something comes into a mostly still picture, and when it has left."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.video.stretches import CHANGED_LEVELS, Sample

APPEARANCE_AREA = 0.012
"""A lasting change to this share of a still picture is an appearance."""

_REMEMBERED_SAMPLES = 24
_SAMPLES_A_SECOND = 3
_LONGEST_VISIT_SECONDS = 10
_STILL_SHARE = 0.4


class _Background:
    """The range of values that each cell has taken."""

    def __init__(self, seen: Sequence[Floats]) -> None:
        cells = np.array(seen)
        self._lowest, self._highest = cells.min(axis=0) - CHANGED_LEVELS, cells.max(axis=0) + CHANGED_LEVELS

    def is_still(self) -> bool:
        steady = (self._highest - self._lowest).max(axis=0) < 3 * CHANGED_LEVELS
        return np.count_nonzero(steady) >= _STILL_SHARE * steady.size

    def covered(self, cells: Floats) -> float:
        """The share of the picture that shows something else."""
        outside = ((cells < self._lowest) | (cells > self._highest)).any(axis=0)
        return np.count_nonzero(outside) / outside.size


class AppearanceDetector:
    """Is shown the samples of one shot."""

    def __init__(self) -> None:
        self._recent: deque[Floats] = deque(maxlen=_REMEMBERED_SAMPLES)
        self._before_visit: deque[Floats] = deque()
        self._visit_began = 0.0

    def notices(self, coming: Sequence[Sample]) -> bool:
        """Whether something arrives or leaves with the first of the coming second's samples."""
        sample, noticed = coming[0], True
        if sample.time > self._visit_began + _LONGEST_VISIT_SECONDS:
            self._before_visit = deque()
        if self._before_visit and _Background(self._before_visit).covered(sample.cells) < APPEARANCE_AREA / 3:
            self._recent, self._before_visit = self._before_visit, deque()
        elif self._arrives(coming):
            if not self._before_visit:
                self._before_visit, self._visit_began = self._recent, sample.time
            self._recent = deque(maxlen=_REMEMBERED_SAMPLES)
        else:
            noticed = False
        self._recent.append(sample.cells)
        return noticed

    def _arrives(self, coming: Sequence[Sample]) -> bool:
        recent = list(self._recent)
        if len(recent) <= _SAMPLES_A_SECOND:
            return False
        background = _Background(recent)
        if background.covered(coming[0].cells) < APPEARANCE_AREA / 3 or not background.is_still():
            return False
        # A slow pan uncovers something every second. An arrival covers far more than the last second did.
        usual = _Background(recent[:-_SAMPLES_A_SECOND]).covered(recent[-1])
        return all(background.covered(later.cells) >= APPEARANCE_AREA + 3 * usual for later in coming[-2:])

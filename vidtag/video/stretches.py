"""A stretch is a part of one shot that looks the same throughout, so that one frame can stand for it."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise

import numpy as np

from vidtag.core.arrays import Mask
from vidtag.core.frame import Frame
from vidtag.video.changes import Grid, share_of

CANDIDATES = 6
"""How many of its frames a stretch keeps to choose from."""
DRIFT_LIMIT = 1.2
"""A stretch ends when its drift reaches this. A drift of 1 is one second with all of the picture changed."""
SLOW_CHANGE_AREA = 0.025
"""A stretch that is still at some time differs from that picture by less than this share, throughout."""


class Sample:
    """A frame that may become a keyframe."""

    def __init__(self, frame: Frame) -> None:
        self.frame, self.time, self.blank = frame, frame.time, frame.blank
        self.grid = Grid(frame.thumbnail)
        self.in_transition = False
        self.is_edge = False
        """Whether something enters with it, or has just left."""
        self.is_sure_edge = False
        """Whether the picture was still on one side of that edge, so that nothing else can have changed."""
        self.is_still = False
        """Whether the picture stays as it is for the next few seconds."""
        self._changes: dict[float, Mask] = {}

    def changed_from(self, other: Sample) -> Mask:
        if other.time not in self._changes:
            self._changes[other.time] = self.grid.changed(other.grid)
        return self._changes[other.time]

    @cached_property
    def sharpness(self) -> float:
        luma = self.frame.thumbnail[0].astype(np.int16)
        return float(np.abs(luma[:, :-2] + luma[:, 2:] - 2 * luma[:, 1:-1]).mean())


class Stretch:
    """A run of similar samples. It keeps only their mean and a few candidates for the keyframe."""

    def __init__(self, start: float, first: Sample) -> None:
        self.start, self.blank = start, first.blank
        self.drift = 0.0
        """The share of the picture that differs from its beginning, summed over its seconds."""
        self._first = self.last = first
        self._count, self._mean = 1, first.grid.cells.copy()
        self._candidates = [first]
        self._still = first if first.is_still else None

    @property
    def is_all_transition(self) -> bool:
        return all(candidate.in_transition for candidate in self._candidates)

    def has_changed_by(self, sample: Sample) -> bool:
        """Whether the sample has drifted too far, or has slowly left or reached a still picture."""
        if self.drift >= DRIFT_LIMIT:
            return True
        if self._still:
            return share_of(sample.grid.changed(self._still.grid)) >= SLOW_CHANGE_AREA
        earlier = (each for each in self._candidates[1:] if not each.in_transition)
        return sample.is_still and any(
            share_of(sample.changed_from(each)) >= SLOW_CHANGE_AREA for each in earlier
        )

    def add(self, sample: Sample) -> None:
        """Extend the stretch. With too many candidates, the worse of the two closest in time is dropped."""
        if self._first.in_transition:
            self._first, self._count = sample, 0
        changed = sample.grid.changed_in_place(self._first.grid)
        self.drift += share_of(changed) * (sample.time - self.last.time)
        self.last = sample
        if sample.is_still and not self._still:
            self._still = sample
        if not sample.in_transition:
            self._count += 1
            self._mean += (sample.grid.cells - self._mean) / self._count
        self._candidates.append(sample)
        if len(self._candidates) > CANDIDATES:
            closest = min(pairwise(self._candidates), key=lambda pair: pair[1].time - pair[0].time)
            self._candidates.remove(
                min(closest, key=lambda candidate: (not candidate.in_transition, candidate.sharpness))
            )

    def take_best(self, end: float) -> Frame:
        """Return the best keyframe: outside transitions, typical, sharp and central. Frees the others."""

        def cost(sample: Sample) -> tuple[bool, float]:
            distance_from_mean = np.abs(sample.grid.cells - self._mean).mean()
            offset = (sample.time - self.start) / (end - self.start) - 0.5
            penalty = np.log1p(distance_from_mean) / 2 - np.log(sample.sharpness + 0.1) + 3 * offset**2
            return sample.in_transition, penalty

        candidates, self._candidates = self._candidates, []
        return min(candidates, key=cost).frame

"""Finds the samples at which something enters the picture or has left it.

Something enters where a few samples show what the calm ones before them do not. Leaving is the same test
with time reversed, so it needs no memory of the picture before the thing came.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import takewhile

import numpy as np

from vidtag.core.arrays import Mask
from vidtag.video.changes import share_of
from vidtag.video.stretches import Sample

APPEARANCE_AREA = 0.007
"""The share of a still picture that something must cover."""

_AREA_BESIDE_MOTION = 0.012
_FIRST_SIGN_AREA = 0.004
_EDGE_LEVEL = 0.3
"""The edge is where this share of the change has come about. Shadows and reflections come before it."""
_EVENT_SAMPLES = 4
_CALM_RUNS = {4: 2.5, 8: 1.5}
"""By the number of calm samples: how many times the area that changes among them is added to the least.

A short run fits between two appearances. A long one has seen more of what flickers and sways.
"""
_LONGEST_CALM = max(_CALM_RUNS)
_SECOND = 3
"""Samples."""
_RESTLESS_MARGIN = 2
_LEAST_STILL_SHARE = 0.3
_STILL_AREA = 0.08
"""A picture is still if no more than this share of it changes in a second."""
_BUSY_AREA = 0.25
"""Nothing is looked for in a picture of which this share changes from one sample to the next."""
_CLOSEST_SAMPLES = 0.2


class AppearanceDetector:
    """Sets `is_edge` and `is_still` on samples, some time after they were added."""

    def __init__(self) -> None:
        self._samples: list[Sample] = []
        self._next = 1
        self._was_entering = False
        self._leaving_at: Sample | None = None

    @property
    def marked_until(self) -> float:
        """No sample before this time will be marked any more."""
        return self._samples[max(self._next - _EVENT_SAMPLES, 0)].time

    def add(self, sample: Sample) -> None:
        if self._samples and sample.time < self._samples[-1].time + _CLOSEST_SAMPLES:
            return
        self._samples.append(sample)
        if len(self._samples) - self._next >= _LONGEST_CALM:
            self._judge_next()
        if self._next > _LONGEST_CALM:
            del self._samples[0]
            self._next -= 1

    def finish(self) -> None:
        while self._next < len(self._samples):
            self._judge_next()

    def _judge_next(self) -> None:
        """Of several steps in a row that pass, the first counts for entering and the last for leaving."""
        before, after = self._samples[: self._next][::-1], self._samples[self._next :]
        entering, leaving = _steps_to_edge(before, after), _steps_to_edge(after, before)
        if entering is not None and not self._was_entering:
            _mark(after[entering], calm=before)
        if leaving is None and self._leaving_at:
            _mark(self._leaving_at, calm=[before[0], *after])
        if len(after) >= _LONGEST_CALM:
            after[0].is_still = share_of(after[0].changed_from(after[_LONGEST_CALM - 1])) < _FIRST_SIGN_AREA
        self._was_entering = entering is not None
        self._leaving_at = None if leaving is None else [after[0], *before][leaving]
        self._next += 1


def _mark(edge: Sample, calm: Sequence[Sample]) -> None:
    edge.is_edge = True
    # In place, as a camera that moves may uncover something else nearby.
    edge.is_sure_edge |= share_of(calm[0].grid.changed_in_place(calm[_SECOND].grid)) <= _STILL_AREA


def _steps_to_edge(calm: Sequence[Sample], event: Sequence[Sample]) -> int | None:
    """The place in `event` of the first sample that clearly shows something new, if it begins at once.

    Both lists lead away from the same moment.
    """
    if len(calm) < min(_CALM_RUNS) or share_of(event[0].changed_from(calm[0])) < _FIRST_SIGN_AREA:
        return None
    if share_of(calm[0].changed_from(calm[1])) > _BUSY_AREA:
        return None
    for count, caution in _CALM_RUNS.items():
        for watched, first_sign, least in _tests(calm[:count], caution):
            shares = (share_of(watched & _unlike(sample, calm[:count])) for sample in event[:_EVENT_SAMPLES])
            lasting = list(takewhile(first_sign.__le__, shares))
            if len(lasting) >= 2 and sorted(lasting)[-2] >= least:
                return next(n for n, share in enumerate(lasting) if share >= _EDGE_LEVEL * max(lasting))
    return None


def _tests(calm: Sequence[Sample], caution: float) -> Iterator[tuple[Mask, float, float]]:
    """The cells to watch, and the shares of the picture that must be new in them: at once, and soon.

    Either far more changes than is usual, or a little changes where nothing did.
    """
    in_a_step = max(share_of(_unlike(calm[0], calm[1:])), share_of(_unlike(calm[1], calm[2:])))
    nearest, farthest = _unlike(calm[0], calm[_SECOND:]), _unlike(calm[-1], calm[:-_SECOND])
    in_a_second = max(share_of(nearest), share_of(farthest))
    yield np.ones_like(nearest), _FIRST_SIGN_AREA + in_a_step, APPEARANCE_AREA + caution * in_a_second

    still = ~_widened(nearest | farthest | calm[0].changed_from(calm[1]), _RESTLESS_MARGIN)
    if share_of(still) > _LEAST_STILL_SHARE:
        yield still, _FIRST_SIGN_AREA, _AREA_BESIDE_MOTION


def _unlike(sample: Sample, others: Sequence[Sample]) -> Mask:
    """The sample's cells that match none of the others."""
    return reduce(np.logical_and, map(sample.changed_from, others))


def _widened(cells: Mask, margin: int) -> Mask:
    cells = cells.copy()
    for lines in (cells, cells.T) * margin:
        lines[1:] |= lines[:-1]
        lines[:-1] |= lines[1:]
    return cells

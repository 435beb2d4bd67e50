"""Adds keyframes where the thumbnails could not tell when the content changes, as in a pan.

It halves the gaps between keyframes whose vectors differ. No tag has a say in which, so a video has the same
stretches in every run, and in the library.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import pairwise

from vidtag.core.arrays import Floats
from vidtag.core.result import Keyframe

LONGEST_GAP = 1.0
"""Seconds. The middle of such a gap is within half a second of whatever changes in it."""
ADDED_COUNT, ADDED_SHARE = 12, 0.25
"""A video may gain this many keyframes, plus this share of those that it has."""

_MOST_ROUNDS = 8
_NEAR_SECONDS = 0.25


@dataclass(frozen=True)
class _Gap:
    """The time between two neighbouring keyframes, in which something may change."""

    start: float
    end: float
    difference: float

    @property
    def middle(self) -> float:
        """Where to split it: the middle one of the fewest even steps that are short enough."""
        steps = math.ceil(self.seconds / LONGEST_GAP)
        return round(self.start + self.seconds * (steps // 2) / steps, 3)

    @property
    def seconds(self) -> float:
        return self.end - self.start


def with_edges(
    keyframes: Sequence[Keyframe],
    unsure_starts: Set[float],
    vectors_at: Callable[[Sequence[float]], Sequence[Floats]],
    same_cosine: float,
) -> list[Keyframe]:
    """The keyframes and those that were added, in order, with their stretches.

    Only the boundaries at `unsure_starts` move. `vectors_at` gives unit vectors of the frames at some times.
    Those that are closer than `same_cosine` show the same things.
    """

    def open_gaps(ends: Sequence[tuple[float, float]]) -> Iterator[_Gap]:
        for start, end in ends:
            first, second = vectors_at([start, end])
            cosine = float(first @ second)
            if end - start > LONGEST_GAP and cosine < same_cosine:
                yield _Gap(start, end, 1 - cosine)

    touching = ((a, b) for a, b in pairwise(keyframes) if a.shot == b.shot and a.end == b.start)
    unsure = [(a.time, b.time) for a, b in touching if b.start in unsure_starts]
    allowed = ADDED_COUNT + int(ADDED_SHARE * len(keyframes))
    gaps = list(open_gaps(unsure))
    added: list[float] = []
    for _ in range(_MOST_ROUNDS):
        gaps = sorted(gaps, key=lambda gap: -gap.difference * gap.seconds)[: allowed - len(added)]
        middles = sorted(gap.middle for gap in gaps)
        vectors_at(middles)  # all in one decode
        added += middles
        gaps = list(open_gaps([half for gap in gaps for half in pairwise([gap.start, gap.middle, gap.end])]))
    return _inserted(keyframes, sorted(added))


def _inserted(keyframes: Sequence[Keyframe], times: list[float]) -> list[Keyframe]:
    """The keyframes with new ones at `times`."""
    merged, waiting = [keyframes[0]], times[::-1]
    for following in keyframes[1:]:
        between = []
        while waiting and waiting[-1] < following.time:
            between.append(replace(following, time=waiting.pop()))
        if not between:
            merged.append(following)
            continue
        for keyframe in (*between, following):
            boundary = _boundary(merged[-1].time, keyframe.time, following.start)
            merged[-1] = replace(merged[-1], end=boundary)
            merged.append(replace(keyframe, start=boundary))
    return merged


def _boundary(before: float, after: float, known: float) -> float:
    """Where the stretches of two keyframes meet: halfway, or at the `known` boundary if that is near."""
    middle = (before + after) / 2
    return known if before < known <= after and abs(known - middle) <= _NEAR_SECONDS else round(middle, 3)

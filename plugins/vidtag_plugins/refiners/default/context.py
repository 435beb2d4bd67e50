"""Temporal context: how the scores of nearby keyframes bear on a keyframe's own."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from vidtag import Collection, Floats, Ints
from vidtag_plugins.refiners.default.matching import Signals

THRESHOLD = 0.4
"""Calibrated scores give their best F1 at a threshold of half that F1."""
SIGHTING = 0.6
"""Unless some keyframe nearby reaches this, a tag's scores are scaled to stay below `THRESHOLD`."""
NEARBY_SECONDS = 30.0
PRESENT_SHARE = 0.7
"""Of a short video's visible-sounding tags, about this share is somewhere in it."""
PRESENT_SHARE_WEIGHT = 6.0
"""How many minutes of video it takes to outweigh that."""

_MOST_NEARBY = 40
_SAME_SHOT_SECONDS = 3.0


@dataclass(frozen=True)
class Context:
    """Which rows of a collection are near each other in time."""

    videos: list[slice]
    """The rows of each video."""
    nearby: list[slice]
    """For each keyframe, those of its video within `NEARBY_SECONDS`, itself included."""
    times: Floats
    shots: Ints

    @classmethod
    def of(cls, queries: Collection) -> "Context":
        """Photos have no context: each is a video of one frame."""
        rows = np.arange(len(queries))
        times = np.zeros(len(rows)) if queries.times is None else queries.times
        names = list(rows) if queries.times is None else queries.videos or [""] * len(rows)
        groups = [list(group) for _, group in groupby(range(len(rows)), key=names.__getitem__)]
        videos = [slice(group[0], group[-1] + 1) for group in groups]
        nearby: list[slice] = []
        for video in videos:
            own = times[video]
            starts = np.maximum(
                video.start + np.searchsorted(own, own - NEARBY_SECONDS), rows[video] - _MOST_NEARBY
            )
            ends = video.start + np.searchsorted(own, own + NEARBY_SECONDS, side="right")
            nearby += map(slice, starts, np.minimum(ends, rows[video] + _MOST_NEARBY + 1))
        return cls(videos, nearby, times, rows if queries.shots is None else queries.shots)

    def signals(self, name: str, scores: Floats) -> Signals:
        """The scores' mean around each keyframe, and within its shot."""
        yield f"nearby {name}", np.stack([scores[near].mean(axis=0) for near in self.nearby])
        means = np.empty_like(scores)
        for row, near in enumerate(self.nearby):
            closeness = np.exp(-np.abs(self.times[near] - self.times[row]) / _SAME_SHOT_SECONDS)
            same_shot = self.shots[near] == self.shots[row]
            means[row] = np.average(scores[near], axis=0, weights=closeness * same_shot)
        yield f"same shot {name}", means

    def best_nearby(self, scores: Floats) -> Floats:
        best = np.empty_like(scores)
        for row, near in enumerate(self.nearby):
            best[row] = scores[near].max(axis=0)
        return best

    def presence(self, peaks: Floats) -> Floats:
        """The chance that each tag is anywhere near each keyframe, from the best logit there.

        A long video gives a false hit many chances, so a rare tag needs stronger evidence. The share of
        the video in which it is present is estimated by expectation-maximisation, and stands in for
        `PRESENT_SHARE` where it is lower.
        """
        present = sigmoid(peaks)
        for video in self.videos:
            gaps = np.minimum(np.diff(self.times[video]), 2 * NEARBY_SECONDS)
            other_minutes = float(gaps.sum()) / (2 * NEARBY_SECONDS) - 1
            if other_minutes <= 0:
                continue
            for _ in range(4):
                seen = PRESENT_SHARE_WEIGHT * PRESENT_SHARE + other_minutes * present[video].mean(axis=0)
                share = np.minimum(seen / (PRESENT_SHARE_WEIGHT + other_minutes), PRESENT_SHARE)
                present[video] = sigmoid(peaks[video] + _logit(share) - _logit(PRESENT_SHARE))
        return present

    def probabilities(self, logits: Floats) -> Floats:
        """The logits as probabilities, scaled down wherever the tag has no good sighting nearby."""
        peaks = self.best_nearby(logits)
        present = self.presence(peaks)
        present[present < SIGHTING] *= THRESHOLD / SIGHTING
        return np.minimum(sigmoid(logits) * present / sigmoid(peaks), 1)


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def _logit(share: Floats | float) -> Floats:
    return np.log(share) - np.log1p(-share)

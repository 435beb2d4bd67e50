"""What the rest of a video says about one of its keyframes."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from vidtag import Collection, Floats, Ints
from vidtag_plugins.refiners.default.matching import Signals

NEARBY_SECONDS = 30.0
PRESENT_SHARE = 0.7
"""Of a short video's visible-sounding tags, about this share is somewhere in it."""
PRESENT_SHARE_WEIGHT = 2.0
"""How many minutes of video it takes to outweigh that."""

_MOST_NEARBY = 40
_SAME_SHOT_SECONDS = 3.0
_LIKENESS_SHARPNESS = 12.0


@dataclass(frozen=True)
class Context:
    videos: list[slice]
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
        nearby = []
        for video in videos:
            own = times[video]
            starts = np.maximum(
                video.start + np.searchsorted(own, own - NEARBY_SECONDS), rows[video] - _MOST_NEARBY
            )
            ends = video.start + np.searchsorted(own, own + NEARBY_SECONDS, side="right")
            nearby += map(slice, starts, np.minimum(ends, rows[video] + _MOST_NEARBY + 1))
        return cls(videos, nearby, times, rows if queries.shots is None else queries.shots)

    def signals(self, name: str, scores: Floats, vectors: Floats) -> Signals:
        """The scores' maximum and three means over each keyframe's surroundings."""
        yield f"nearby best {name}", self.best_nearby(scores)
        weightings = {
            "nearby": lambda row, near: np.ones(near.stop - near.start),
            "alike": lambda row, near: np.exp(_LIKENESS_SHARPNESS * (vectors[near] @ vectors[row])),
            "same shot": lambda row, near: (
                (self.shots[near] == self.shots[row])
                * np.exp(-np.abs(self.times[near] - self.times[row]) / _SAME_SHOT_SECONDS)
            ),
        }
        for kind, weigh in weightings.items():
            means = np.empty_like(scores)
            for row, near in enumerate(self.nearby):
                weights = weigh(row, near).astype(np.float32)  # type: ignore[no-untyped-call]
                means[row] = weights / weights.sum() @ scores[near]
            yield f"{kind} {name}", means

    def best_nearby(self, scores: Floats) -> Floats:
        best = np.empty_like(scores)
        for row, near in enumerate(self.nearby):
            best[row] = scores[near].max(axis=0)
        return best

    def probabilities(self, logits: Floats) -> Floats:
        """A long video gives a false hit many chances, so there a rare tag needs stronger evidence.

        The share of the video in which each tag is present is estimated by expectation-maximisation,
        and stands in for `PRESENT_SHARE` where it is lower. Only the odds that the tag is nearby at
        all are changed: around one sure sighting, the weaker ones keep their probability.
        """
        probabilities, peaks = sigmoid(logits), self.best_nearby(logits)
        for video in self.videos:
            gaps = np.minimum(np.diff(self.times[video]), 2 * NEARBY_SECONDS)
            if (other_minutes := gaps.sum() / (2 * NEARBY_SECONDS) - 1) <= 0:
                continue
            present = unadjusted = sigmoid(peaks[video])
            for _ in range(4):
                seen = PRESENT_SHARE_WEIGHT * PRESENT_SHARE + other_minutes * present.mean(axis=0)
                share = np.minimum(seen / (PRESENT_SHARE_WEIGHT + other_minutes), PRESENT_SHARE)
                present = sigmoid(peaks[video] + (_logit(share) - _logit(PRESENT_SHARE)).astype(np.float32))
            probabilities[video] *= present / unadjusted
        return probabilities


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def _logit(share: Floats | float) -> Floats:
    return np.log(share) - np.log1p(-share)

"""Temporal context: how the scores of nearby keyframes bear on a keyframe's own."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from vidtag import Collection, Floats, Ints, Mask, Profile

THRESHOLD = 0.4
"""Calibrated scores give their best F1 at a threshold of half that F1."""
SIGHTING = 0.6
"""Unless some keyframe nearby reaches this, a tag's scores are scaled to stay below `THRESHOLD`.

It holds for photos, and where too few tags were labelled absent to fit another.
"""
NEARBY_SECONDS = 30.0
KEYFRAMES_PER_SIGHTING = 30
"""A tag that is sighted more rarely than this has had more chances of a false hit than in a clip."""
SURE = 0.9
"""A tag that reaches this is seen, however rare it is."""

_MOST_NEARBY = 40
_MOST_ALIKE = 8


@dataclass(frozen=True)
class Context:
    """Which rows of a collection are near each other in time, and which of those look alike."""

    videos: list[slice]
    """The rows of each video."""
    nearby: list[slice]
    """For each keyframe, those of its video within `NEARBY_SECONDS`, itself included."""
    alike: Ints
    """Keyframes x `_MOST_ALIKE`: the rows of the others nearby that look most like each."""
    likeness: Floats
    """For each of those, from 0 to 1."""

    @classmethod
    def of(cls, queries: Collection, vectors: Floats, profile: Profile) -> "Context":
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
        alike = np.repeat(rows[:, None], _MOST_ALIKE, axis=1)
        likeness = np.zeros(alike.shape, np.float32)
        for row, near in enumerate(nearby):
            others = np.delete(rows[near], row - near.start)
            unlike = 2 * (1 - vectors[others] @ vectors[row]) / (1 - profile.alike_cosine)
            distances = unlike + np.abs(times[others] - times[row]) / NEARBY_SECONDS
            nearest = np.argsort(distances, kind="stable")[:_MOST_ALIKE]
            alike[row, : len(nearest)] = others[nearest]
            likeness[row, : len(nearest)] = np.exp(-distances[nearest])
        return cls(videos, nearby, alike, likeness)

    def smoothed(self, scores: Floats, noise: float) -> Floats:
        """Each score, averaged with those of the keyframes that look like its own: a bilateral filter.

        A score that differs by much more than `noise` means that something has come or gone, and hardly
        counts. Together, the others never weigh more than the keyframe itself.
        """
        pull, total = np.zeros_like(scores), np.zeros_like(scores)
        for rows, likeness in zip(self.alike.T, self.likeness.T, strict=True):
            gaps = scores[rows] - scores
            weights = likeness[:, None] * np.exp(-np.square(gaps / noise) / 2)
            pull += weights * gaps
            total += weights
        return scores + pull / (total + np.maximum(total, 1))

    def best_nearby(self, scores: Floats) -> Floats:
        best = np.empty_like(scores)
        for row, near in enumerate(self.nearby):
            best[row] = scores[near].max(axis=0)
        return best

    def probabilities(self, logits: Floats, sighting: float = SIGHTING) -> Floats:
        """The logits as probabilities, scaled down wherever no keyframe nearby reaches `sighting`.

        A rare tag whose best could be chance stays just below `THRESHOLD`: it is unsure, and not absent.
        """
        probabilities = sigmoid(logits)
        is_sighted = self.best_nearby(probabilities) >= sighting
        scores = np.where(is_sighted, probabilities, probabilities * THRESHOLD / sighting)
        for video in (video for video in self.videos if video.stop - video.start > KEYFRAMES_PER_SIGHTING):
            doubted = _may_be_chance(probabilities[video], sighting)
            unsighted = probabilities[video, doubted] * THRESHOLD / sighting
            scores[video, doubted] = unsighted.clip(max=THRESHOLD - 0.01)
        return scores


def _may_be_chance(probabilities: Floats, sighting: float) -> Mask:
    """For each tag of one video: whether its best lacks the odds of a sighting, times the chances it had."""
    sightings = np.maximum((probabilities >= sighting).sum(axis=0), 1)
    chances = np.maximum(len(probabilities) / sightings / KEYFRAMES_PER_SIGHTING, 1)
    odds = chances * sighting / max(1 - sighting, 1e-6)
    return probabilities.max(axis=0) < np.minimum(odds / (1 + odds), max(SURE, sighting))


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def logit_of(probability: float) -> float:
    return float(np.log(probability / max(1 - probability, 1e-6)))

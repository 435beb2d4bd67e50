"""Temporal smoothing of tag relevance (Ballan, Bertini, Serra and Del Bimbo 2015)."""

from dataclasses import dataclass, replace

import numpy as np

from vidtag import Candidates, Collection, Floats, Refiner, Scores, named
from vidtag_plugins.refiners.shared.keyframes import each_video
from vidtag_plugins.refiners.shared.options import require_positive
from vidtag_plugins.refiners.shared.similarity import GaussianKernel, continuity


@dataclass
class Smoothing:
    """Another refiner's scores, averaged over the keyframes nearby that look alike.

    Args:
        base: Scores each keyframe. Its scale and thresholds are kept.
        reach: How many keyframes on each side count, with Gaussian weights.
    """

    base: Refiner = named("tagrel")
    reach: int = 3

    needs = ("time",)

    def __post_init__(self) -> None:
        require_positive(self, "reach")

    def fit(self, reference: Collection) -> "Smoothing":
        self.base.fit(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        scores = self.base.score(queries, candidates)
        values = np.empty_like(scores.values)
        for rows, video in each_video(queries):
            values[rows] = self._smoothed(scores.values[rows], GaussianKernel(video).points(video))
        return replace(scores, values=values)

    def _smoothed(self, values: Floats, points: Floats) -> Floats:
        sums, totals = values.copy(), np.ones((len(values), 1), np.float32)
        for gap in range(1, min(self.reach + 1, len(values))):
            weights = np.exp(-2 * (gap / self.reach) ** 2) * continuity(points, gap)[:, None]
            earlier, later = slice(None, -gap), slice(gap, None)
            for here, there in [(earlier, later), (later, earlier)]:
                sums[here] += weights * values[there]
                totals[here] += weights
        return sums / totals

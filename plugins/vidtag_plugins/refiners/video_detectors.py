"""Concept detectors learned from tagged videos (Ulges, Schulze, Koch and Breuel 2010)."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from vidtag import Candidates, Collection, Floats, Scores
from vidtag_plugins.refiners.shared.keyframes import each_video
from vidtag_plugins.refiners.shared.options import require_positive, require_share
from vidtag_plugins.refiners.shared.similarity import GaussianKernel
from vidtag_plugins.refiners.shared.space import even_sample

_MOST_TAGGED, _MOST_UNTAGGED = 300, 1000
_STEPS = 10


@dataclass
class VideoDetectors:
    """A kernel density for each tag, from those keyframes of other videos with the tag that seem to show it.

    A photo counts as a video of one keyframe.

    Args:
        relevant: The share of a tagged video's keyframes that are expected to show the tag.
        sharpness: How fast likeness falls with distance.
    """

    relevant: float = 0.5
    sharpness: float = 10.0

    needs = ("photos", "time")

    def __post_init__(self) -> None:
        require_share(self, "relevant")
        require_positive(self, "sharpness")

    def fit(self, reference: Collection) -> "VideoDetectors":
        self.reference_, self.kernel_ = reference, GaussianKernel(reference)
        self.points_ = self.kernel_.points(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        values = np.zeros((len(queries), len(candidates)), np.float32)
        carried, own = self.reference_.carries(candidates.tags), queries.carries(candidates.tags)
        sources = np.array(self.reference_.videos or self.reference_.ids)
        for rows, video in each_video(queries):
            points, others = self.kernel_.points(video), ~np.isin(sources, video.videos or video.ids)
            for column in np.flatnonzero(carried[others].any(axis=0) & ~carried[others].all(axis=0)):
                tagged, untagged = (
                    np.flatnonzero(others & (carried[:, column] == is_)) for is_ in (True, False)
                )
                # A video without the tag is as likely to deserve it as any other.
                prior = self.relevant * np.where(own[rows, column], 1, len(tagged) / others.sum())
                tagged = tagged[even_sample(len(tagged), _MOST_TAGGED)]
                untagged = untagged[even_sample(len(untagged), _MOST_UNTAGGED)]
                values[rows, column] = self._detect(
                    points, prior, self.points_[tagged], self.points_[untagged]
                )
        return Scores(values, suggestion_threshold=0.7)

    def _detect(self, points: Floats, prior: Floats, tagged: Floats, untagged: Floats) -> Floats:
        """The chance that each point shows the tag, after EM has judged which `tagged` keyframes do."""
        examples = np.vstack([tagged, untagged])
        likeness = rbf_kernel(tagged, examples, gamma=self.sharpness)
        if len(tagged) > 1:
            np.fill_diagonal(likeness, 0)
        shows = np.zeros(len(examples))
        shows[: len(tagged)] = self.relevant
        for _ in range(_STEPS):
            shows[: len(tagged)] = _posterior(likeness, shows, self.relevant)
        return _posterior(rbf_kernel(points, examples, gamma=self.sharpness), shows, prior)


def _posterior(likeness: Floats, shows: Floats, prior: Floats | float) -> Floats:
    """Bayes' rule between the density of the examples that show the tag, and that of the rest."""
    present = prior * (likeness @ shows) / max(shows.sum(), 1e-12)
    absent = (1 - prior) * (likeness @ (1 - shows)) / (1 - shows).sum()
    return present / np.maximum(present + absent, 1e-300)

"""Tag ranking (Liu, Hua, Yang, Wang and Zhang 2009)."""

from dataclasses import dataclass

import numpy as np

from vidtag import Candidates, Collection, Floats, Scores
from vidtag_plugins.refiners.shared.options import require_share
from vidtag_plugins.refiners.shared.similarity import GaussianKernel
from vidtag_plugins.refiners.shared.walks import walk_tags

_LEAST_DENSITY = 1e-6
"""For a tag that no other photo carries, which then ranks last."""


@dataclass
class TagRanking:
    """Reorders a picture's own tags: a kernel density for each, then a random walk. It adds none.

    A score is the share of its time that the walk spends on the tag.

    Args:
        restart: The chance at each step of starting again from the densities.
    """

    restart: float = 0.5

    needs = ("photos",)

    def __post_init__(self) -> None:
        require_share(self, "restart")

    def fit(self, reference: Collection) -> "TagRanking":
        self.reference_, self.kernel_ = reference, GaussianKernel(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        own = queries.carries(candidates.tags)
        starts = self.kernel_.tag_densities(queries, candidates.tags, own) + _LEAST_DENSITY * own
        shares = walk_tags(self.reference_, queries, candidates.tags, starts, self._concurrence, self.restart)
        return Scores(shares, "score", threshold=0.05)

    def _concurrence(self, together: Floats) -> Floats:
        """exp(-G), where G is the tags' normalised Google distance."""
        logs = np.log(np.maximum(together, 1))
        own_logs = logs.diagonal()
        normaliser = np.log(len(self.reference_)) - np.minimum.outer(own_logs, own_logs)
        distances = (np.maximum.outer(own_logs, own_logs) - logs) / np.maximum(normaliser, 1e-6)
        return np.where(together > 0, np.exp(-distances), np.eye(len(together)))

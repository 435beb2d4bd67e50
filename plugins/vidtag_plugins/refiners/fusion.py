"""Multi-feature tagRelevance (Li, Snoek and Worring 2010)."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.stats import rankdata

from vidtag import Candidates, Collection, Floats, NeighbourIndex, Neighbours, Scores, named
from vidtag_plugins.refiners.shared.neighbours import Voters, require_k, tag_relevance, usual_k
from vidtag_plugins.refiners.tag_relevance import votes_beyond_chance

_BORDA_PLACES = 10
"""A tag counts as seen if the learners rank it about this high on average."""


@dataclass
class Fusion:
    """A tagRelevance learner for each feature and each k, combined without training.

    Args:
        rule: "uniform" averages the learners' relevance per voter; "borda" their ranks of the tags.
        k: The learners' numbers of neighbours. By default just tagrel's.
        index: Finds the neighbours.
    """

    rule: Literal["uniform", "borda"] = "uniform"
    k: tuple[int, ...] = ()
    index: NeighbourIndex = named("exact")

    needs = ("photos",)

    def __post_init__(self) -> None:
        require_k(min(self.k, default=None))

    def fit(self, reference: Collection) -> "Fusion":
        self.reference_ = reference
        self.sizes_ = [min(k, len(reference)) for k in self.k or [usual_k(len(reference))]]
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        reference, largest_k = self.reference_, max(self.sizes_)
        tags = reference.tag_matrix(candidates.tags)
        values = np.zeros((len(queries), len(candidates)), np.float32)
        evidence = np.empty((len(queries), largest_k), np.int32)
        # In reverse, so that the neighbours kept as evidence are those of the first feature.
        for name, block in reversed(list(reference.blocks.items())):
            voters = Voters(self.index, replace(reference, blocks={name: block}), largest_k)
            for part, found in voters.in_parts(queries):
                evidence[part] = found.rows
                for k in self.sizes_:
                    relevance = tag_relevance(Neighbours(found.rows[:, :k], found.distances[:, :k]), tags)
                    values[part] += borda_points(relevance) if self.rule == "borda" else relevance / k
        values /= len(reference.blocks) * len(self.sizes_)
        if self.rule == "borda":
            threshold = max(0.5, round(1 - _BORDA_PLACES / max(len(candidates), 1), 4))
            return Scores(values, "score", threshold, (1 + threshold) / 2, neighbours=evidence)
        threshold = round(votes_beyond_chance(largest_k) / largest_k, 4)
        return Scores(values, "score", threshold, 2 * threshold, neighbours=evidence)


def borda_points(relevance: Floats) -> Floats:
    """From 1 for a query's best tag down to 1 / tags. Ties share; a tag that chance explains gets 0."""
    return np.where(relevance > 0, rankdata(relevance, axis=1) / max(relevance.shape[1], 1), 0)

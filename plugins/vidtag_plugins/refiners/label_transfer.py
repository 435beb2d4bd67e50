"""Simple Label Transfer (Makadia, Pavlovic and Kumar 2008)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from vidtag import Candidates, Collection, Ints, NeighbourIndex, Scores, named
from vidtag_plugins.refiners.shared.cooccurrence import TagStatistics
from vidtag_plugins.refiners.shared.neighbours import Voters, neighbour_matrix, require_k
from vidtag_plugins.refiners.shared.space import Joining


@dataclass
class LabelTransfer:
    """The nearest photo's tags, then those of the next nearest that go with them. A score is 1 / rank.

    Args:
        k: How many neighbours give tags. By default 500, or a quarter of the photos if that is fewer.
        n: How many tags are transferred, which sets the threshold.
        joining: How several features are compared: "jec" or "early".
        index: Finds the neighbours.
    """

    k: int | None = None
    n: int = 5
    joining: Joining = "jec"
    index: NeighbourIndex = named("exact")

    needs = ("photos",)

    def __post_init__(self) -> None:
        require_k(self.k)
        if self.n < 1:
            raise ValueError("n must be at least 1")

    def fit(self, reference: Collection) -> "LabelTransfer":
        self.voters_ = Voters(self.index, reference, self.k, self.joining, one_per_owner=False)
        self.statistics_ = TagStatistics(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        values = np.empty((len(queries), len(candidates)), np.float32)
        evidence = np.empty((len(queries), self.voters_.k), np.int32)
        for part, neighbours in self.voters_.in_parts(queries):
            values[part] = self.statistics_.select(self._reciprocal_ranks(neighbours.rows), candidates.tags)
            evidence[part] = neighbours.rows
        # Halfway to the next rank, so that rounding cannot lose the last tag.
        return Scores(values, "score", round(1 / (self.n + 0.5), 4), neighbours=evidence)

    def _reciprocal_ranks(self, rows: Ints) -> csr_array:
        """Queries x the reference's tags. The order of transfer is the same for every n."""
        statistics, photos = self.statistics_, len(self.voters_.reference)
        nearest = neighbour_matrix(rows[:, :1], photos) @ statistics.matrix
        ranked = (neighbour_matrix(rows, photos) @ statistics.matrix).sorted_indices()
        for query, (start, end) in enumerate(pairwise(ranked.indptr)):
            tags, neighbour_counts = ranked.indices[start:end], ranked.data[start:end]
            nearest_tags = nearest.indices[nearest.indptr[query] : nearest.indptr[query + 1]]
            affinity = np.zeros(len(statistics.tags))
            for tag in nearest_tags:
                other_tags, counts = statistics.cooccurring(tag)
                affinity[other_tags] += counts / statistics.counts[tag]
            # The sort is stable, and columns stand commonest first: that orders the nearest photo's tags.
            affinity[nearest_tags] = np.inf
            priority = neighbour_counts * affinity[tags]
            order = np.lexsort((np.where(np.isinf(priority), 0, -neighbour_counts), -priority))
            ranked.data[start + order] = 1 / np.arange(1, len(tags) + 1)
        return ranked

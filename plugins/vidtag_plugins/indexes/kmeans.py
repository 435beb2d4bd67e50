"""The neighbourhoods of Ballan et al. (2010): the photos in the nearest k-means cluster."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from vidtag import Block, Floats, Ints, Neighbours
from vidtag_plugins.indexes.exact import ExactIndex, no_neighbours

_USUAL_SIZE = 30
_FEWEST_CLUSTERS, _MOST_CLUSTERS = 4, 50


@dataclass
class KMeansIndex:
    """The members of the nearest k-means cluster, nearest first.

    Args:
        clusters: How many. By default one for every 30 items, but from 4 to 50.
        seed: Chooses the first centres.
    """

    clusters: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.clusters is not None and self.clusters < 1:
            raise ValueError("clusters must be at least 1")

    def fit(self, block: Block) -> "KMeansIndex":
        usual = min(max(math.ceil(len(block.vectors) / _USUAL_SIZE), _FEWEST_CLUSTERS), _MOST_CLUSTERS)
        centres, labels = k_means(block.vectors, self.clusters or usual, self.seed)
        self.centres_ = ExactIndex().fit(Block(centres, "l2"))
        self.members_ = [np.flatnonzero(labels == cluster) for cluster in range(len(centres))]
        self.within_ = [ExactIndex().fit(Block(block.vectors[rows], block.metric)) for rows in self.members_]
        return self

    def search(self, vectors: Floats, k: int) -> Neighbours:
        found = no_neighbours(len(vectors), k)
        nearest = self.centres_.search(vectors, 1).rows[:, 0]
        for cluster in np.unique(nearest[nearest >= 0]):
            queries, members = nearest == cluster, self.members_[cluster]
            count = min(k, len(members))
            inside = self.within_[cluster].search(vectors[queries], count)
            found.rows[queries, :count] = members[inside.rows]
            found.distances[queries, :count] = inside.distances
        return found


def k_means(vectors: Floats, clusters: int, seed: int, steps: int = 50) -> tuple[Floats, Ints]:
    """The centres of at most that many clusters, none of them empty, and each vector's cluster."""
    if not len(vectors):
        return vectors, np.zeros(0, np.intp)
    # With several threads, sums are taken in another order and the clusters can differ.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = KMeans(min(clusters, len(vectors)), max_iter=steps, random_state=seed).fit(vectors)
    used, labels = np.unique(model.labels_, return_inverse=True)
    return model.cluster_centers_[used], labels

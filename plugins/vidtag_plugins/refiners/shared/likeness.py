"""How alike pictures look, from 0 to 1."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.metrics.pairwise import rbf_kernel

from vidtag import Collection, Floats, Ints, Mask
from vidtag_plugins.refiners.shared.space import Space, even_sample

_SAMPLE = 300
_MOST_EXAMPLES = 1000


class Kernel:
    """exp(-d² / m²), where m is the median Euclidean distance within a collection that is not empty."""

    def __init__(self, items: Collection) -> None:
        self.items, self._space = items, Space.of(items)
        sample = self._space.block(items, even_sample(len(items), _SAMPLE)).vectors
        distances = pdist(sample)
        self._centre = sample.mean(axis=0)
        self._median = float(np.median(distances[distances > 0])) if distances.any() else 1.0

    def points(self, items: Collection, rows: slice | Ints = slice(None)) -> Floats:
        """The items' vectors in units of m, about their mean."""
        return (self._space.block(items, rows).vectors - self._centre) / self._median

    def tag_densities(self, queries: Collection, tags: Sequence[str], wanted: Mask) -> Floats:
        """Queries x tags: the mean likeness to the other items with the tag. 0 if none, or not `wanted`."""
        points, selves = self.points(queries), queries.rows_in(self.items)
        carriers = self.items.tag_matrix(tags).tocsc()
        densities = np.zeros(wanted.shape, np.float32)
        for column in np.flatnonzero(wanted.any(axis=0) & (carriers.sum(axis=0) > 0)):
            examples = carriers.indices[carriers.indptr[column] : carriers.indptr[column + 1]]
            examples = examples[even_sample(len(examples), _MOST_EXAMPLES)]
            rows = np.flatnonzero(wanted[:, column])
            others = selves[rows, None] != examples
            alike = rbf_kernel(points[rows], self.points(self.items, examples), gamma=1)
            densities[rows, column] = alike.sum(axis=1, where=others) / np.maximum(others.sum(axis=1), 1)
        return densities


def continuity(points: Floats, steps: int = 1) -> Floats:
    """Each point's likeness to the one that many rows later, at half the width, so that a cut gets little."""
    return np.exp(-4 * np.square(points[steps:] - points[:-steps]).sum(axis=1))

"""Visual similarity between pictures, from 0 to 1."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.metrics.pairwise import rbf_kernel

from vidtag import Collection, Floats, Ints, Mask
from vidtag_plugins.refiners.shared.space import FeatureSpace, even_sample

_SAMPLE = 300
_MOST_EXAMPLES = 1000


class GaussianKernel:
    """The similarity exp(-d² / m²), where m is the median distance in a non-empty collection."""

    def __init__(self, items: Collection) -> None:
        self.items, self._space = items, FeatureSpace.of(items)
        sample = self._space.block(items, even_sample(len(items), _SAMPLE)).vectors
        distances = pdist(sample)
        self._centre = sample.mean(axis=0)
        self._median = float(np.median(distances[distances > 0])) if distances.any() else 1.0

    def points(self, items: Collection, rows: slice | Ints = slice(None)) -> Floats:
        """The items' vectors in units of m, about their mean."""
        return (self._space.block(items, rows).vectors - self._centre) / self._median

    def tag_densities(self, queries: Collection, tags: Sequence[str], wanted: Mask) -> Floats:
        """Queries x tags: mean similarity to the other items with the tag. 0 if none, or not `wanted`."""
        points, query_rows = self.points(queries), queries.rows_in(self.items)
        tag_matrix = self.items.tag_matrix(tags).tocsc()
        densities = np.zeros(wanted.shape, np.float32)
        for column in np.flatnonzero(wanted.any(axis=0) & (tag_matrix.sum(axis=0) > 0)):
            examples = tag_matrix.indices[tag_matrix.indptr[column] : tag_matrix.indptr[column + 1]]
            examples = examples[even_sample(len(examples), _MOST_EXAMPLES)]
            rows = np.flatnonzero(wanted[:, column])
            others = query_rows[rows, None] != examples
            similarities = rbf_kernel(points[rows], self.points(self.items, examples), gamma=1)
            densities[rows, column] = similarities.sum(axis=1, where=others) / np.maximum(
                others.sum(axis=1), 1
            )
        return densities


def continuity(points: Floats, steps: int = 1) -> Floats:
    """Each point's similarity to the one `steps` later. The kernel is half as wide, so cuts score low."""
    return np.exp(-4 * np.square(points[steps:] - points[:-steps]).sum(axis=1))

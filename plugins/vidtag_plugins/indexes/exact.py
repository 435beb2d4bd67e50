"""Nearest neighbours by comparing every pair, a few hundred queries at a time."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from vidtag import Block, Floats, Ints, Neighbours, in_parallel

_MOST_QUERIES = 256
_MOST_PAIRS = 1 << 25
_ROWS_IN_CACHE = 128


@dataclass
class ExactIndex:
    """The true nearest neighbours. Of those at equal distance, the earlier row comes first.

    The cosine distance is 1 - cosine.
    """

    def fit(self, block: Block) -> "ExactIndex":
        self.metric_ = block.metric
        self.vectors_ = np.ascontiguousarray(block.vectors, dtype=np.float32)
        if self.metric_ == "l2" and len(self.vectors_):
            # Far from the origin, |a|² + |b|² - 2ab would lose the distance to rounding.
            self.origin_ = self.vectors_.mean(axis=0)
            self.vectors_ = self.vectors_ - self.origin_
            self.squares_ = _squared_lengths(self.vectors_)
        return self

    def search(self, vectors: Floats, k: int) -> Neighbours:
        found = no_neighbours(len(vectors), k)
        if not (count := min(k, len(self.vectors_))):
            return found
        step = max(1, min(_MOST_QUERIES, _MOST_PAIRS // len(self.vectors_)))

        def fill(start: int) -> None:
            queries = np.ascontiguousarray(vectors[start : start + step], dtype=np.float32)
            for query, distances in enumerate(self._distances(queries), start):
                rows = _smallest(distances, count)
                found.rows[query, :count] = rows
                found.distances[query, :count] = distances[rows]

        with threadpool_limits(1, "blas"):
            list(in_parallel(fill, range(0, len(vectors), step)))
        np.maximum(found.distances, 0, out=found.distances)
        if self.metric_ == "l2":
            np.sqrt(found.distances, out=found.distances)
        return found

    def _distances(self, queries: Floats) -> Floats:
        """Queries x rows. Euclidean distances are left squared."""
        if self.metric_ == "l1":
            from scipy.spatial.distance import cdist  # slow to import, and the default method never needs it

            parts = np.split(self.vectors_, range(_ROWS_IN_CACHE, len(self.vectors_), _ROWS_IN_CACHE))
            return np.hstack([cdist(queries, part, "cityblock") for part in parts], dtype=np.float32)
        if self.metric_ == "cosine":
            cosines = queries @ self.vectors_.T
            return np.subtract(1, cosines, out=cosines)
        queries = queries - self.origin_
        squares = (-2 * queries) @ self.vectors_.T
        squares += self.squares_
        squares += _squared_lengths(queries)[:, None]
        return squares


def no_neighbours(queries: int, k: int) -> Neighbours:
    """A `Neighbours` with every row at -1 and every distance infinite, to be filled in."""
    return Neighbours(np.full((queries, k), -1, np.int32), np.full((queries, k), np.inf, np.float32))


def _smallest(distances: Floats, count: int) -> Ints:
    """The rows of the `count` smallest distances, nearest first."""
    # `argpartition` would choose arbitrarily among those that tie for the last place.
    near = np.flatnonzero(distances <= np.partition(distances, count - 1)[count - 1])
    return near[np.argsort(distances[near], kind="stable")[:count]]


def _squared_lengths(vectors: Floats) -> Floats:
    return np.einsum("nd,nd->n", vectors, vectors)

"""Which photos may vote on a picture, and what their votes add up to."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from vidtag import Collection, Floats, Ints, NeighbourIndex, Neighbours, log, progress
from vidtag_plugins.indexes.exact import no_neighbours
from vidtag_plugins.refiners.shared.space import Joining, Space

MOST_USUAL_K = 500
_QUERIES_AT_ONCE = 2048
_FEWEST_FETCHED_FOR_OWNERS = 3000
_FEWEST_OWNERS = 4


def usual_k(photos: int) -> int:
    """The survey's 500 neighbours, or a quarter of a small reference: if all vote, none stands out."""
    return min(MOST_USUAL_K, math.ceil(photos / 4))


def require_k(k: int | None) -> None:
    if k is not None and k < 1:
        raise ValueError("k must be at least 1")


class Voters:
    """Finds the nearest photos of a reference that is not empty. A picture is never its own neighbour.

    With `one_per_owner`, the picture's owner has no say and any other owner has only their nearest
    photo. A photo without an owner counts as the only one of its owner.
    """

    def __init__(
        self,
        index: NeighbourIndex,
        reference: Collection,
        k: int | None = None,
        joining: Joining = "early",
        one_per_owner: bool = True,
    ) -> None:
        self.reference = reference
        self.k = min(k or usual_k(len(reference)), len(reference))
        self.space = Space.of(reference, joining)
        self._index = index
        self._index.fit(self.space.block(reference))
        # A photo's voter is the first row that has its owner.
        owners = (reference.owners if one_per_owner else None) or [None] * len(reference)
        self._first_rows: dict[str | None, int] = {}
        self._voters = np.array(
            [self._first_rows.setdefault(owner, row) if owner else row for row, owner in enumerate(owners)]
        )
        if (voters := len(np.unique(self._voters))) < min(self.k, _FEWEST_OWNERS):
            log.warning(
                "Each owner has one vote, and these photos have only %d. "
                "To let every photo vote, remove the owner column from tags.csv.",
                voters,
            )

    def find(self, queries: Collection) -> Neighbours:
        """Queries x k. Distances are Euclidean, also between unit vectors, or else L1."""
        found = no_neighbours(len(queries), self.k)
        for part, neighbours in self.in_parts(queries):
            found.rows[part], found.distances[part] = neighbours.rows, neighbours.distances
        return found

    def in_parts(self, queries: Collection) -> Iterator[tuple[slice, Neighbours]]:
        """`find` for a slice of the queries at a time, so that memory stays flat."""
        selves = queries.rows_in(self.reference)
        barred = np.where(selves >= 0, self._voters[selves], -1)
        if queries.owners is not None:
            barred = np.array([self._first_rows.get(*p) for p in zip(queries.owners, barred, strict=True)])
        wanted = max(_FEWEST_FETCHED_FOR_OWNERS, 3 * self.k) if self._first_rows else self.k + 1
        with progress("Finding neighbours", len(queries)) as advance:
            for start in range(0, len(queries), _QUERIES_AT_ONCE):
                part = slice(start, start + _QUERIES_AT_ONCE)
                vectors = self.space.block(queries, part).vectors
                fetched = self._index.search(vectors, min(wanted, len(self.reference)))
                yield part, self._eligible(fetched, selves[part], barred[part])
                advance(len(vectors))

    def _eligible(self, fetched: Neighbours, selves: Ints, barred: Ints) -> Neighbours:
        found = no_neighbours(len(selves), self.k)
        for query, rows in enumerate(fetched.rows):
            voters = self._voters[rows]
            places = np.flatnonzero((rows >= 0) & (rows != selves[query]) & (voters != barred[query]))
            if self._first_rows:
                places = places[np.sort(np.unique(voters[places], return_index=True)[1])]
            places = places[: self.k]
            found.rows[query, : len(places)] = rows[places]
            found.distances[query, : len(places)] = fetched.distances[query, places]
        if self.space.metric == "cosine":
            np.sqrt(2 * found.distances, out=found.distances)
        return found


def ballots(rows: Ints, photos: int, weights: Floats | None = None) -> csr_array:
    """Queries x photos: each neighbour's weight, or 1. Times a tag matrix, it gives each tag's votes."""
    real = rows >= 0
    values = np.ones(real.sum(), np.float32) if weights is None else weights[real].astype(np.float32)
    starts = np.concatenate([[0], real.sum(axis=1).cumsum()])
    return csr_array((values, rows[real], starts), shape=(len(rows), photos))


def tag_relevance(neighbours: Neighbours, tags: csr_array, weighted: bool = False) -> Floats:
    """Queries x tags: the neighbours' votes, less those that as many random photos would give.

    `tags` is the reference's tag matrix. `weighted` shares out the votes by 1 / distance².
    """
    photos = tags.shape[0]
    voters = (neighbours.rows >= 0).sum(axis=1, keepdims=True, dtype=np.float32)
    weights = None
    if weighted:
        weights = 1 / (np.square(neighbours.distances) + 1e-6)
        weights *= voters / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    return (ballots(neighbours.rows, photos, weights) @ tags).toarray() - voters * tags.sum(axis=0) / photos

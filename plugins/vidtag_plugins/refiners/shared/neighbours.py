"""Neighbour voting: finding a picture's nearest photos, and counting their tags."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from vidtag import Collection, Floats, Ints, NeighbourIndex, Neighbours, log, progress
from vidtag_plugins.indexes.exact import no_neighbours
from vidtag_plugins.refiners.shared.space import FeatureSpace, Joining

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

    With `one_per_owner`, photos by the picture's owner are left out, and only the nearest photo of any
    other owner is kept. A photo without an owner counts as the only one of its owner.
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
        self.space = FeatureSpace.of(reference, joining)
        self._index = index
        self._index.fit(self.space.block(reference))
        # A photo's voter is the first row that has its owner.
        owners = (reference.owners if one_per_owner else None) or [None] * len(reference)
        self._first_rows: dict[str | None, int] = {}
        self._voters = np.array(
            [self._first_rows.setdefault(owner, row) if owner else row for row, owner in enumerate(owners)]
        )
        voters = len(np.unique(self._voters))
        if voters < min(self.k, _FEWEST_OWNERS):
            log.warning(
                "Each owner has one vote, and these photos have only %d. "
                "To let every photo vote, remove the owner column from tags.csv.",
                voters,
            )

    def find(self, queries: Collection) -> Neighbours:
        """Each query's k neighbours. Distances are L1 in an L1 space, and otherwise Euclidean."""
        found = no_neighbours(len(queries), self.k)
        for part, neighbours in self.in_parts(queries):
            found.rows[part], found.distances[part] = neighbours.rows, neighbours.distances
        return found

    def in_parts(self, queries: Collection) -> Iterator[tuple[slice, Neighbours]]:
        """`find` for a slice of the queries at a time, so that memory stays flat."""
        query_rows = queries.rows_in(self.reference)
        excluded_voters = np.where(query_rows >= 0, self._voters[query_rows], -1)
        if queries.owners is not None:
            pairs = zip(queries.owners, excluded_voters, strict=True)
            excluded_voters = np.array([self._first_rows.get(owner, voter) for owner, voter in pairs])
        wanted = max(_FEWEST_FETCHED_FOR_OWNERS, 3 * self.k) if self._first_rows else self.k + 1
        with progress("Finding neighbours", len(queries)) as advance:
            for start in range(0, len(queries), _QUERIES_AT_ONCE):
                part = slice(start, start + _QUERIES_AT_ONCE)
                vectors = self.space.block(queries, part).vectors
                fetched = self._index.search(vectors, min(wanted, len(self.reference)))
                yield part, self._eligible(fetched, query_rows[part], excluded_voters[part])
                advance(len(vectors))

    def _eligible(self, fetched: Neighbours, query_rows: Ints, excluded_voters: Ints) -> Neighbours:
        """The first k fetched photos that may vote on each query."""
        found = no_neighbours(len(query_rows), self.k)
        for query, rows in enumerate(fetched.rows):
            voters = self._voters[rows]
            positions = np.flatnonzero(
                (rows >= 0) & (rows != query_rows[query]) & (voters != excluded_voters[query])
            )
            if self._first_rows:
                _, first_of_each_owner = np.unique(voters[positions], return_index=True)
                positions = positions[np.sort(first_of_each_owner)]
            positions = positions[: self.k]
            found.rows[query, : len(positions)] = rows[positions]
            found.distances[query, : len(positions)] = fetched.distances[query, positions]
        if self.space.metric == "cosine":
            np.sqrt(2 * found.distances, out=found.distances)
        return found


def neighbour_matrix(rows: Ints, photos: int, weights: Floats | None = None) -> csr_array:
    """Queries x photos: each neighbour's weight, or 1. Times a tag matrix, it gives each tag's votes."""
    is_neighbour = rows >= 0
    values = (
        np.ones(is_neighbour.sum(), np.float32)
        if weights is None
        else weights[is_neighbour].astype(np.float32)
    )
    starts = np.concatenate([[0], is_neighbour.sum(axis=1).cumsum()])
    return csr_array((values, rows[is_neighbour], starts), shape=(len(rows), photos))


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
    votes = (neighbour_matrix(neighbours.rows, photos, weights) @ tags).toarray()
    expected_votes = voters * tags.sum(axis=0) / photos
    return votes - expected_votes

"""The wrapper around a neighbour index."""

from typing import Self

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.core.collection import Block, Neighbours
from vidtag.core.protocols import NeighbourIndex
from vidtag.plugins.guard import Guarded


class CheckedIndex(Guarded):
    _size = 0

    def fit(self, block: Block) -> Self:
        self._size = len(block.vectors)
        self.plugin_as(NeighbourIndex).fit(block)
        return self

    def search(self, vectors: Floats, k: int) -> Neighbours:
        found = self.plugin_as(NeighbourIndex).search(vectors, k)
        if not (isinstance(found, Neighbours) and is_row_table(found.rows, len(vectors), self._size)):
            raise self.misbehaved("did not return vidtag.Neighbours with rows of its block for each query")
        if not found.rows.shape == np.shape(found.distances) == (len(vectors), k):
            raise self.misbehaved(
                f"did not return {len(vectors)} x {k} rows and distances, padded if need be"
            )
        self._finite_array(np.where(found.rows >= 0, found.distances, 0), "search")
        return found


def is_row_table(rows: object, queries: int, size: int) -> bool:
    """Whether `rows` is an integer table with a line for each query, and values from -1 to `size` - 1."""
    if not (isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.dtype.kind == "i"):
        return False
    return len(rows) == queries and rows.min(initial=-1) >= -1 and rows.max(initial=-1) < size

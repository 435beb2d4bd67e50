"""How often a reference's tags are used, alone and together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from vidtag import Collection, Floats, Ints, tag_key


class TagStatistics:
    """Counts of a reference's tags. Each has a column: the commonest first, with ties by name."""

    def __init__(self, reference: Collection) -> None:
        counts = reference.tag_counts()
        self.tags = sorted(counts, key=lambda tag: (-counts[tag], tag))
        self.counts: Floats = np.array([counts[tag] for tag in self.tags], np.float32)
        self.matrix = reference.tag_matrix(self.tags)
        """Photos x tags."""
        self._columns = {tag: column for column, tag in enumerate(self.tags)}

    @cached_property
    def together(self) -> csr_array:
        """Tags x tags: how many photos carry both. The diagonal holds `counts`."""
        return csr_array(self.matrix.T @ self.matrix)

    def cooccurring(self, column: int) -> tuple[Ints, Floats]:
        """The columns of the tags seen with that one, itself included, and how often each is."""
        entries = slice(*self.together.indptr[column : column + 2])
        return self.together.indices[entries], self.together.data[entries]

    def columns(self, tags: Sequence[str]) -> Ints:
        """Each tag's column, or -1 if no photo carries it."""
        return np.array([self._columns.get(tag_key(tag), -1) for tag in tags], np.intp)

    def select(self, values: csr_array, tags: Sequence[str]) -> Floats:
        """From items x the reference's tags to items x `tags`, with 0 for those that no photo carries."""
        columns = self.columns(tags)
        selected = np.zeros((values.shape[0], len(tags)), np.float32)
        selected[:, columns >= 0] = values[:, columns[columns >= 0]].toarray()
        return selected

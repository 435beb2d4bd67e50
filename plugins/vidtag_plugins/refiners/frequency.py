"""A baseline that scores each tag by how common it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidtag import Candidates, Collection, Floats, Scores


@dataclass
class Frequency:
    """A baseline: the share of the other photos that carry each tag, whatever the picture."""

    needs = ("photos",)

    def fit(self, reference: Collection) -> "Frequency":
        self.reference_ = reference
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        others = len(self.reference_) - (queries.rows_in(self.reference_) >= 0)
        return Scores(uses_by_others(self.reference_, queries, candidates.tags) / others.clip(1)[:, None])


def uses_by_others(reference: Collection, queries: Collection, tags: Sequence[str]) -> Floats:
    """Queries x tags: how many photos of the reference carry each tag, apart from the query itself."""
    carried, rows = reference.tag_matrix(tags), queries.rows_in(reference)
    uses = np.tile(carried.sum(axis=0), (len(queries), 1))
    uses[rows >= 0] -= carried[rows[rows >= 0]].toarray()
    return uses

from dataclasses import dataclass

import numpy as np

from vidtag import Candidates, Collection, Scores


@dataclass
class Frequency:
    """A baseline: the share of the other photos that carry each tag, whatever the picture."""

    needs = ("photos",)

    def fit(self, reference: Collection) -> "Frequency":
        self.reference_ = reference
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        tags = self.reference_.tag_matrix(candidates.tags)
        rows = queries.rows_in(self.reference_)
        known = rows >= 0
        counts = np.tile(tags.sum(axis=0), (len(queries), 1))
        counts[known] -= tags[rows[known]].toarray()
        others = np.maximum(len(self.reference_) - known, 1).astype(np.float32)
        return Scores(counts / others[:, None])

"""A baseline that keeps the users' tags."""

from dataclasses import dataclass

import numpy as np

from vidtag import Candidates, Collection, Scores


@dataclass
class UserTags:
    """A baseline: each item's own tags, as they are."""

    def fit(self, reference: Collection) -> "UserTags":
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        return Scores(queries.carries(candidates.tags).astype(np.float32))

"""The suggestion score (Ballan, Bertini, Del Bimbo and Serra 2011)."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.stats import rankdata

from vidtag import Candidates, Collection, Refiner, Scores, named
from vidtag_plugins.refiners.shared.options import require_positive


@dataclass
class SuggestionScore:
    """Suggests tags that go with a picture's confirmed tags, and that another refiner ranks high.

    The picture's own tags keep that refiner's scores and threshold.

    Args:
        base: Confirms the own tags, and ranks the others.
        company: Scores the other tags from the confirmed ones.
        patience: λ. The tag that the base ranks r-th keeps λ / (λ + r - 1) of its score.
        added: The most suggestions for a picture.
    """

    base: Refiner = named("tagrel")
    company: Refiner = named("cooccurrence")
    patience: float = 1.0
    added: int = 5

    def __post_init__(self) -> None:
        require_positive(self, "patience", "added")

    def fit(self, reference: Collection) -> "SuggestionScore":
        self.base.fit(reference)
        self.company.fit(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        relevance, own = self.base.score(queries, candidates), queries.carries(candidates.tags)
        confirmed = [
            list(compress(candidates.tags, row)) for row in own & (relevance.values >= relevance.threshold)
        ]
        votes = np.where(own, 0, self.company.score(replace(queries, tags=confirmed), candidates).values)
        average = votes.sum(axis=1, keepdims=True) / np.maximum((votes > 0).sum(axis=1, keepdims=True), 1)
        ranks = rankdata(np.where(own, np.inf, -relevance.values), "min", axis=1)
        # With float32 sums, equal votes can fall a hair below their own average.
        values = votes * (votes >= 0.9999 * average) * self.patience / (self.patience + ranks - 1)
        values[rankdata(-values, "ordinal", axis=1) > self.added] = 0
        values = np.where(own, relevance.values, values)
        return replace(relevance, values=values, scale="score", suggestion_threshold=0.001)

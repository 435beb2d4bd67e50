"""The suggestion score (Ballan, Bertini, Del Bimbo and Serra 2011)."""

import sys
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.stats import rankdata

from vidtag import Candidates, Collection, Floats, Mask, Refiner, Scores, named
from vidtag_plugins.refiners.cooccurrence import Cooccurrence
from vidtag_plugins.refiners.shared.options import require_positive
from vidtag_plugins.refiners.shared.ranks import best


@dataclass
class SuggestionScore:
    """Suggests tags that go with a picture's confirmed tags, and that another refiner ranks high.

    The picture's own tags keep that refiner's scores and threshold.

    Args:
        base: Confirms the own tags, and ranks the others.
        patience: λ. The tag that the base ranks r-th keeps λ / (λ + r - 1) of its Vote+.
        added: The most suggestions for a picture.
    """

    base: Refiner = named("tagrel")
    patience: float = 1.0
    added: int = 5

    needs = ("photos",)

    def __post_init__(self) -> None:
        require_positive(self, "patience", "added")

    def fit(self, reference: Collection) -> "SuggestionScore":
        self.base.fit(reference)
        self.sum_ = Cooccurrence("sum", sys.maxsize).fit(reference)
        self.vote_plus_ = Cooccurrence().fit(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        relevance, own = self.base.score(queries, candidates), queries.carries(candidates.tags)
        assert relevance.threshold is not None, "the host fills it in"
        seen = own & (relevance.values >= relevance.threshold)
        confirmed = replace(queries, tags=[list(compress(candidates.tags, row)) for row in seen])
        cooccurrence = self.sum_.score(confirmed, candidates).values * ~own
        votes = self.vote_plus_.score(confirmed, candidates).values * ~own
        ranks = rankdata(np.where(own, np.inf, -relevance.values), "min", axis=1)
        values = _at_least_average(cooccurrence) * votes * self.patience / (self.patience + ranks - 1)
        values = np.where(own, relevance.values, values * best(values, candidates.tags, self.added))
        return replace(relevance, values=values, scale="score", suggestion_threshold=0.001)


def _at_least_average(values: Floats) -> Mask:
    """Which values reach the mean of their row's values that are above 0."""
    counts = np.count_nonzero(values, axis=1, keepdims=True)
    return values * counts >= values.sum(axis=1, keepdims=True, dtype=np.float64) - 1e-9

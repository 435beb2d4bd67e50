"""Tag recommendation from collective knowledge (Sigurbjörnsson and van Zwol 2008)."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from vidtag import Candidates, Collection, Floats, Ints, Scores
from vidtag_plugins.refiners.shared.cooccurrence import TagStatistics


class _Strategy(NamedTuple):
    """The paper's m, k_r, k_s and k_d, where 0 turns a factor off, and our threshold."""

    listed: int
    rank: int
    stability: int
    descriptiveness: int
    threshold: float


_STRATEGIES = {
    "vote+": _Strategy(25, 4, 9, 11, threshold=0.5),
    "sum+": _Strategy(25, 3, 0, 12, threshold=0.25),
    "vote": _Strategy(10, 0, 0, 0, threshold=2),
    "sum": _Strategy(10, 0, 0, 0, threshold=0.5),
}


@dataclass
class Cooccurrence:
    """Tags that photos often carry with a picture's own tags. It never looks at the picture.

    Args:
        strategy: "vote" counts the own tags that propose a tag, and "sum" adds up how often it goes with
            them. "vote+" and "sum+" also promote tags of high rank that are neither rare nor everywhere.
        listed: How many tags each own tag proposes. By default 25, or 10 without promotion.
    """

    strategy: Literal["vote+", "sum+", "vote", "sum"] = "vote+"
    listed: int | None = None

    needs = ("photos",)

    def __post_init__(self) -> None:
        if self.listed is not None and self.listed < 1:
            raise ValueError("listed must be at least 1")

    def fit(self, reference: Collection) -> "Cooccurrence":
        self.reference_ = reference
        self.statistics_ = TagStatistics(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        statistics = self.statistics_
        columns = statistics.columns(candidates.tags)
        values = np.empty((len(queries), len(candidates)), np.float32)
        for query, row in enumerate(queries.rows_in(self.reference_)):
            # Both have a spare last place, for the column -1 of tags that no photo carries.
            own, totals = np.zeros((2, len(statistics.tags) + 1), np.float32)
            if row >= 0:
                own[statistics.columns(self.reference_.tags[row])] = 1
            for given in np.setdiff1d(statistics.columns(queries.tags[query]), [-1]):
                proposed, weights = self._proposals(given, own)
                totals[proposed] += weights
            values[query] = totals[columns]
        return Scores(values, "score", _STRATEGIES[self.strategy].threshold)

    def _proposals(self, given: int, own: Floats) -> tuple[Ints, Floats]:
        """The tags that the tag `given` proposes, and their weights.

        `own` marks the picture's own tags if it is in the reference. Their share of the counts is left out.
        """
        strategy, counts = _STRATEGIES[self.strategy], self.statistics_.counts
        tags, together = self.statistics_.cooccurring(given)
        together = (together - own[given] * own[tags]) * (tags != given)
        sort_keys = tags - together.astype(np.int64) * len(counts)  # most often together, then by column
        best = np.argsort(sort_keys)[: self.listed or strategy.listed]
        best = best[together[best] > 0]
        tags, together = tags[best], together[best]
        uses = max(counts[given] - own[given], 1)
        log_counts = np.log2(counts[tags] - own[tags])
        rank = _damping(strategy.rank, np.arange(len(tags)))
        stability = _damping(strategy.stability, abs(strategy.stability - np.log2(uses)))
        descriptiveness = _damping(strategy.descriptiveness, abs(strategy.descriptiveness - log_counts))
        weights = rank * stability * descriptiveness
        if self.strategy.startswith("sum"):
            weights = weights * together / uses
        return tags, weights


def _damping(constant: int, excess: Floats | Ints) -> Floats:
    return constant / (constant + excess) if constant else np.ones(np.shape(excess))

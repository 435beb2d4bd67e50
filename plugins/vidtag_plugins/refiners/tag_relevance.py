"""tagRelevance (Li, Snoek and Worring 2009), and its weighted form (Ballan et al. 2011)."""

import math
from dataclasses import dataclass
from itertools import compress

import numpy as np

from vidtag import Candidates, Collection, NeighbourIndex, Scores, named
from vidtag_plugins.refiners.shared.neighbours import Voters, require_k, tag_relevance
from vidtag_plugins.refiners.shared.space import Joining


@dataclass
class TagRelevance:
    """Votes of the nearest photos, one an owner, less the votes that chance would give.

    Args:
        k: The most neighbours that vote. By default 500, or a quarter of the photos if that is fewer.
        weighted: Whether nearer photos get a larger share of the votes.
        joining: How several features are compared: "early" or "jec".
        index: Finds the neighbours.
    """

    k: int | None = None
    weighted: bool = False
    joining: Joining = "early"
    index: NeighbourIndex = named("exact")

    needs = ("photos",)

    def __post_init__(self) -> None:
        require_k(self.k)

    def fit(self, reference: Collection) -> "TagRelevance":
        self.voters_ = Voters(self.index, reference, self.k, self.joining)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        tags = self.voters_.reference.tag_matrix(candidates.tags)
        values = np.empty((len(queries), len(candidates)), np.float32)
        evidence = np.empty((len(queries), self.voters_.k), np.int32)
        for part, neighbours in self.voters_.in_parts(queries):
            values[part] = tag_relevance(neighbours, tags, self.weighted)
            evidence[part] = neighbours.rows
        threshold = votes_beyond_chance(self.voters_.k)
        without_photos = list(compress(candidates.tags, tags.sum(axis=0) == 0))
        return Scores(values, "votes", threshold, 2 * threshold, neighbours=evidence, unjudged=without_photos)


def votes_beyond_chance(k: int) -> float:
    """About one standard deviation of the votes that k random photos give to a fairly common tag."""
    return round(math.sqrt(k) / 4, 1)

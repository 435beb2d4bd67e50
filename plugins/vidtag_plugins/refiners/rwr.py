"""Annotation refinement by a random walk with restart (Wang, Jing, Zhang and Zhang 2006)."""

from dataclasses import dataclass, replace

import numpy as np

from vidtag import Candidates, Collection, Floats, Refiner, Scores, named
from vidtag_plugins.refiners.shared.options import require_not_negative, require_share
from vidtag_plugins.refiners.shared.ranks import best
from vidtag_plugins.refiners.shared.walks import walk_tags


@dataclass
class RandomWalk:
    """A picture's likely tags pass their confidence on to those that they often go with.

    A score is the share of its time that the walk spends on the tag.

    Args:
        base: Gives the first confidences.
        proposed: How many of the base's best tags join the picture's own.
        trust: The confidence that an own tag gains, where the base's best tag has 1.
        restart: The chance at each step of starting again from the first confidences.
    """

    base: Refiner = named("tagrel")
    proposed: int = 10
    trust: float = 2.0
    restart: float = 0.3

    needs = ("photos",)

    def __post_init__(self) -> None:
        require_not_negative(self, "proposed", "trust")
        require_share(self, "restart")

    def fit(self, reference: Collection) -> "RandomWalk":
        self.reference_ = reference
        self.base.fit(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        base_scores, own = self.base.score(queries, candidates), queries.carries(candidates.tags)
        confidence = np.maximum(base_scores.values, 0)
        confidence /= confidence.max(axis=1, keepdims=True, initial=1e-12)
        nodes = own | best(confidence, candidates.tags, self.proposed)
        starts = nodes * confidence + np.float32(self.trust) * own
        shares = walk_tags(self.reference_, queries, candidates.tags, starts, _overlap, self.restart)
        return replace(base_scores, values=shares, scale="score", threshold=0.05, suggestion_threshold=0.15)


def _overlap(together: Floats) -> Floats:
    """The overlap coefficient of each two tags: their joint count over the smaller of their own."""
    counts = np.maximum(together.diagonal(), 1)
    return together / np.minimum.outer(counts, counts)

"""Image retagging by visual and semantic consistency (Liu, Hua, Wang and Zhang 2010)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from vidtag import Candidates, Collection, Floats, NeighbourIndex, Scores, named
from vidtag_plugins.refiners.shared.descent import descend
from vidtag_plugins.refiners.shared.graphs import photo_graph
from vidtag_plugins.refiners.shared.matrices import refine_tag_matrix
from vidtag_plugins.refiners.shared.options import require_positive


@dataclass
class Consistency:
    """Tags near the users' own, under which photos that look alike mean alike.

    It minimises ‖W - F S F'‖² / N + fidelity Σ exp(Y) (F - a Y)² over the scores F ≥ 0. W is the graph of
    the N photos, S the tags' similarity, Y the users' tags, and a is a scale for each photo.

    Args:
        fidelity: The weight of the users' tags.
        k: Each photo's neighbours in the graph.
        steps: Of projected gradient descent.
        index: Finds the neighbours.
    """

    fidelity: float = 15.0
    k: int = 25
    steps: int = 30
    index: NeighbourIndex = named("exact")

    needs = ("photos",)
    whole_collection = True

    def __post_init__(self) -> None:
        require_positive(self, "fidelity", "k", "steps")

    def fit(self, reference: Collection) -> "Consistency":
        self.reference_, self.graph_ = reference, photo_graph(self.index, reference, self.k)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        return refine_tag_matrix(self.reference_, queries, candidates, self._retag)

    def _retag(self, tags: csr_array) -> Floats:
        given, together = tags.toarray(), (tags.T @ tags).toarray()
        tag_similarity = together / np.sqrt(np.outer(together.diagonal(), together.diagonal()))
        # W is scaled so that no multiple of Y fits it better than Y does, or all scores would just shrink.
        overlap = together @ tag_similarity
        agreement = np.vdot(given @ tag_similarity, self.graph_ @ given)
        graph = self.graph_ * (np.vdot(overlap, overlap.T) / agreement if agreement else 1)
        scores, loss = given.copy(), partial(objective, graph, tag_similarity, given, self.fidelity)
        self.losses_ = descend(loss, [scores], self.steps, 0.03, floor=0)
        return scores


def objective(
    graph: csr_array, tag_similarity: Floats, given: Floats, fidelity: float, scores: Floats
) -> tuple[float, list[Floats]]:
    """The loss, but for the constant ‖W‖² / N, and its gradient. Each photo has its best scale."""
    scales = (scores * given).sum(axis=1, keepdims=True) / np.maximum(given.sum(axis=1, keepdims=True), 1)
    residuals = scores - scales * given
    weighted_residuals = fidelity * np.exp(given) * residuals
    related = scores @ tag_similarity
    visual = graph @ related / len(scores)
    semantic = related @ (scores.T @ related / len(scores))
    loss = np.vdot(semantic - 2 * visual, scores) + np.vdot(weighted_residuals, residuals)
    return float(loss), [4 * (semantic - visual) + 2 * weighted_residuals]

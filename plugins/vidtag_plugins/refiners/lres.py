"""Low rank and error sparsity (Zhu, Yan and Ma 2010)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from vidtag import Candidates, Collection, Floats, NeighbourIndex, Scores, named, progress
from vidtag_plugins.refiners.shared.graphs import photo_graph, tag_graph, unit_laplacian
from vidtag_plugins.refiners.shared.matrices import refine_tag_matrix
from vidtag_plugins.refiners.shared.options import require_not_negative, require_positive


@dataclass
class LowRank:
    """Splits the users' tags into sparse errors and a low-rank part that is smooth over photos and tags.

    By accelerated proximal gradient, it minimises over the scores A and the errors E
    ‖Y - A - E‖² / 2 + τ ‖A‖_* + tolerance ‖E‖₁ + (visual tr(A' L_photos A) + semantic tr(A L_tags A')) / 2.

    Args:
        shrinkage: τ, as a share of the median singular value of Y.
        tolerance: A score that differs from the user's tag by more than this marks that tag as an error.
        visual: The weight of smoothness between photos that look alike.
        semantic: The weight of smoothness between tags that go together.
        k: Each photo's neighbours in the graph.
        steps: Of the solver.
        index: Finds the neighbours.
    """

    shrinkage: float = 0.2
    tolerance: float = 0.5
    visual: float = 2.0
    semantic: float = 0.5
    k: int = 25
    steps: int = 20
    index: NeighbourIndex = named("exact")

    needs = ("photos",)
    whole_collection = True

    def __post_init__(self) -> None:
        require_positive(self, "tolerance", "k", "steps")
        require_not_negative(self, "shrinkage", "visual", "semantic")

    def fit(self, reference: Collection) -> "LowRank":
        self.reference_ = reference
        self.photo_laplacian_ = self.visual * unit_laplacian(photo_graph(self.index, reference, self.k))
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        return refine_tag_matrix(self.reference_, queries, candidates, self._low_rank_part)

    def _low_rank_part(self, tags: csr_array) -> Floats:
        given, tag_laplacian = tags.toarray(), self.semantic * unit_laplacian(tag_graph(tags)).toarray()
        penalty = self.shrinkage * float(np.median(_singular_values_and_axes(given)[0]))
        rate = 1 / (1 + 2 * self.visual + 2 * self.semantic)
        scores = extrapolated = np.zeros_like(given)
        with progress("Fitting", self.steps) as advance:
            for step in range(self.steps):
                # The best E is the part of Y - A past the tolerance, so clipping takes it out.
                gradient = np.clip(extrapolated - given, -self.tolerance, self.tolerance)
                gradient += self.photo_laplacian_ @ extrapolated + extrapolated @ tag_laplacian
                previous, scores = (
                    scores,
                    shrink_singular_values(extrapolated - rate * gradient, rate * penalty),
                )
                extrapolated = scores + step / (step + 3) * (scores - previous)
                advance()
        return scores


def shrink_singular_values(matrix: Floats, amount: float) -> Floats:
    """Soft-threshold the singular values by `amount`: the proximal step of the nuclear norm."""
    values, axes = _singular_values_and_axes(matrix)
    kept = np.maximum(values - amount, 0) / np.maximum(values, 1e-12)
    return matrix @ ((axes * kept) @ axes.T)


def _singular_values_and_axes(matrix: Floats) -> tuple[Floats, Floats]:
    """The singular values and right vectors. For a tall matrix this is many times quicker than an SVD."""
    squares, axes = np.linalg.eigh(matrix.T @ matrix)
    return np.sqrt(np.maximum(squares, 0)), axes

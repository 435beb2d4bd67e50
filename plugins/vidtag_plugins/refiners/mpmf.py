"""Multi-correlation probabilistic matrix factorisation (Li, Liu, Zhu, Liu and Lu 2010)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from vidtag import Candidates, Collection, Floats, NeighbourIndex, Scores, named
from vidtag_plugins.refiners.shared.descent import descend, random_factors
from vidtag_plugins.refiners.shared.graphs import photo_graph, tag_graph
from vidtag_plugins.refiners.shared.matrices import refine_tag_matrix
from vidtag_plugins.refiners.shared.options import require_not_negative, require_positive


@dataclass
class Factorisation:
    """Factors for photos and tags that explain the users' tags, visual similarity and tag co-occurrence.

    It minimises ‖Y - U V'‖² + visual ‖W - U P'‖² + semantic ‖S - V Q'‖² + penalty ‖U, V, P, Q‖², where W
    is the graph of photos and S that of tags. The scores are U V'. With both weights at 0 it is plain PMF.

    Args:
        rank: The length of a factor.
        visual: The weight of the graph of photos.
        semantic: The weight of the graph of tags.
        absent: The weight of an entry that is 0, as it may only have been left out. The others have 1.
        penalty: On the factors' squared lengths.
        k: Each photo's neighbours in the graph.
        steps: Of gradient descent.
        seed: Chooses the first factors.
        index: Finds the neighbours.
    """

    rank: int = 50
    visual: float = 2.0
    semantic: float = 1.0
    absent: float = 0.05
    penalty: float = 2.0
    k: int = 25
    steps: int = 60
    seed: int = 0
    index: NeighbourIndex = named("exact")

    needs = ("photos",)
    whole_collection = True

    def __post_init__(self) -> None:
        require_positive(self, "rank", "k", "steps")
        require_not_negative(self, "visual", "semantic", "absent", "penalty", "seed")

    def fit(self, reference: Collection) -> "Factorisation":
        self.reference_, self.graph_ = reference, photo_graph(self.index, reference, self.k)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        return refine_tag_matrix(self.reference_, queries, candidates, self._reconstruct)

    def _reconstruct(self, tags: csr_array) -> Floats:
        shapes = [(size, self.rank) for size in 2 * tags.shape]
        factors = random_factors(np.random.default_rng(self.seed), 0.02, *shapes)
        self.losses_ = descend(partial(self.objective, tags, tag_graph(tags)), factors, self.steps, 0.05)
        return factors[0] @ factors[1].T

    def objective(
        self, tags: csr_array, tag_similarity: csr_array, *factors: Floats
    ) -> tuple[float, list[Floats]]:
        """The loss and its gradient for U, V, P and Q."""
        loss = self.penalty * sum(float(np.vdot(factor, factor)) for factor in factors)
        gradients = [2 * self.penalty * factor for factor in factors]
        for weight, matrix, left, right in [
            (1.0, tags, 0, 1),
            (self.visual, self.graph_, 0, 2),
            (self.semantic, tag_similarity, 1, 3),
        ]:
            error, left_gradient, right_gradient = self._squared_error(matrix, factors[left], factors[right])
            loss += weight * error
            gradients[left] += weight * left_gradient
            gradients[right] += weight * right_gradient
        return loss, gradients

    def _squared_error(self, matrix: csr_array, left: Floats, right: Floats) -> tuple[float, Floats, Floats]:
        """The weighted squared error of left @ right.T, which is never formed, and its two gradients."""
        errors = matrix.tocoo(copy=True)
        predictions = np.einsum("nr,nr->n", left[errors.row], right[errors.col])
        # Every entry is first taken to be absent, and then the stored ones are corrected.
        left_gradient = self.absent * left @ (right.T @ right)
        right_gradient = self.absent * right @ (left.T @ left)
        correction = np.sum((predictions - errors.data) ** 2 - self.absent * predictions**2)
        loss = np.vdot(left_gradient, left) + correction
        errors.data = (1 - self.absent) * predictions - errors.data
        return float(loss), 2 * (left_gradient + errors @ right), 2 * (right_gradient + errors.T @ left)

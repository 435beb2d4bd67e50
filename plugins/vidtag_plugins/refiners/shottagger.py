"""ShotTagger (Li, Wang, Zheng and Chua 2011)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from vidtag import Candidates, Collection, Floats, Refiner, Scores, named
from vidtag_plugins.refiners.shared.graphs import laplacian, tag_graph
from vidtag_plugins.refiners.shared.keyframes import each_video, shot_means, shot_numbers
from vidtag_plugins.refiners.shared.options import require_not_negative
from vidtag_plugins.refiners.shared.similarity import GaussianKernel, continuity


@dataclass
class ShotTagger:
    """Each shot's scores from multiple-instance learning, made smooth over time and over related tags.

    It minimises ‖F - F0‖² + temporal tr(F' L_time F) + semantic tr(F L_tags F') over the shots x tags F.

    Args:
        base: Gives F0. Its scale and thresholds are kept.
        temporal: The weight of smoothness between adjacent shots that look alike.
        semantic: The weight of smoothness between tags that go together.
    """

    base: Refiner = named("mil")
    temporal: float = 1.0
    semantic: float = 0.1

    needs = ("time",)

    def __post_init__(self) -> None:
        require_not_negative(self, "temporal", "semantic")

    def fit(self, reference: Collection) -> "ShotTagger":
        self.reference_ = reference
        self.base.fit(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        scores = self.base.score(queries, candidates)
        others = self.reference_.tag_matrix(candidates.tags)[self.reference_.rows_in(queries) < 0]
        tag_laplacian = self.semantic * laplacian(tag_graph(others))
        values = np.empty_like(scores.values)
        for rows, video in each_video(queries):
            shots = shot_numbers(video)
            links = continuity(shot_means(GaussianKernel(video).points(video), shots))
            chain = diags_array([links, links], offsets=[-1, 1], shape=(len(links) + 1,) * 2)
            initial = shot_means(scores.values[rows], shots)
            values[rows] = solve_sylvester(initial, self.temporal * laplacian(chain), tag_laplacian)[shots]
        return replace(scores, values=values)


def solve_sylvester(initial: Floats, left: csr_array, right: csr_array) -> Floats:
    """F, where F + left F + F right = initial. SciPy's solver would make the two Laplacians dense."""
    if not initial.size:
        return initial

    def apply(flat: Floats) -> Floats:
        matrix = flat.reshape(initial.shape)
        return (matrix + left @ matrix + matrix @ right).ravel()

    solution, _ = cg(
        LinearOperator((initial.size,) * 2, apply), initial.ravel().astype(np.float64), rtol=1e-8
    )
    return solution.reshape(initial.shape).clip(initial.min(), initial.max())

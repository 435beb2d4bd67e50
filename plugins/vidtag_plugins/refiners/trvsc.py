"""Image retagging by visual and semantic consistency (Liu, Hua, Wang and Zhang 2010)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from vidtag import Candidates, Collection, Floats, Scores
from vidtag_plugins.refiners.shared.descent import descend
from vidtag_plugins.refiners.shared.likeness import Kernel, likeness
from vidtag_plugins.refiners.shared.matrices import reworked
from vidtag_plugins.refiners.shared.options import require_positive
from vidtag_plugins.refiners.shared.space import even_sample


@dataclass
class Consistency:
    """Tags near the users' own, under which photos that look alike mean alike.

    It minimises ‖W - F S F'‖² / N + fidelity Σ exp(Y) (F - a Y)² over the scores F ≥ 0. W holds the
    likeness of the N photos and S that of the tags, Y is the users' tags, and a is a scale for each photo.

    Args:
        fidelity: The weight of the users' tags.
        landmarks: W is approximated through this many photos, so that it is never held.
        steps: Of projected gradient descent.
    """

    fidelity: float = 0.02
    landmarks: int = 500
    steps: int = 60

    needs = ("photos",)
    whole_collection = True

    def __post_init__(self) -> None:
        require_positive(self, "fidelity", "landmarks", "steps")

    def fit(self, reference: Collection) -> "Consistency":
        self.reference_ = reference
        points = Kernel(reference).points(reference)
        landmarks = points[even_sample(len(points), self.landmarks)]
        strengths, axes = np.linalg.eigh(likeness(landmarks, landmarks))
        kept = strengths > 1e-5 * strengths.max()
        # Nyström's approximation: W is about roots @ roots.T.
        self.roots_ = likeness(points, landmarks) @ (axes[:, kept] / np.sqrt(strengths[kept]))
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        values = reworked(self.reference_, queries, candidates, self._retag)
        return Scores(values, "score", threshold=0.1, suggestion_threshold=0.2)

    def _retag(self, tags: csr_array) -> Floats:
        together = (tags.T @ tags).toarray()
        meanings = together / np.sqrt(np.outer(together.diagonal(), together.diagonal()))
        given = tags.toarray()
        scores = given.copy()
        self.losses_ = descend(partial(self.objective, given, meanings), [scores], self.steps, 0.05, floor=0)
        return scores

    def objective(self, given: Floats, meanings: Floats, scores: Floats) -> tuple[float, list[Floats]]:
        """The loss, but for the constant ‖W‖² / N, and its gradient. Each photo has its best scale."""
        scales = (scores * given).sum(axis=1, keepdims=True) / np.maximum(given.sum(axis=1, keepdims=True), 1)
        drift = scores - scales * given
        pull = self.fidelity * np.exp(given) * drift
        related = scores @ meanings
        visual = self.roots_ @ (self.roots_.T @ related) / len(scores)
        semantic = related @ (scores.T @ related) / len(scores)
        loss = np.vdot(semantic - 2 * visual, scores) + np.vdot(pull, drift)
        return float(loss), [4 * (semantic - visual) + 2 * pull]

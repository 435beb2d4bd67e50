"""Ridge regression on tags, with leave-one-out scores in closed form."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from vidtag import Candidates, Collection, Floats, Scores
from vidtag_plugins.refiners.shared.space import FeatureSpace


@dataclass
class Ridge:
    """Ridge regression from the features to the photos' tags.

    A score estimates the share of such photos that carry the tag. A photo of the reference gets the
    score of a fit that leaves it out.

    Args:
        penalty: On the squared weights, in units of the features' total variance.
    """

    penalty: float = 3.0

    needs = ("photos",)

    def __post_init__(self) -> None:
        if not 0 < self.penalty < np.inf:
            raise ValueError("penalty must be above 0")

    def fit(self, reference: Collection) -> "Ridge":
        self._centre(reference)
        gram = (self.features_.T @ self.features_).astype(np.float64)
        variance = np.trace(gram) / len(reference) or 1
        self.inverse_ = np.linalg.inv(gram + self.penalty * variance * np.eye(len(gram))).astype(np.float32)
        return self

    def fitted(self) -> dict[str, Floats]:
        return {"inverse": self.inverse_}

    def restore(self, reference: Collection, arrays: Mapping[str, Floats]) -> None:
        self._centre(reference)
        self.inverse_ = arrays["inverse"]

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        tags, photos = self.reference_.tag_matrix(candidates.tags), len(self.reference_)
        features = self.space_.block(queries).vectors - self.mean_
        projected = features @ self.inverse_
        values = projected @ (tags.T @ self.features_).T + tags.sum(axis=0) / photos
        rows = queries.rows_in(self.reference_)
        known = rows >= 0
        # A photo's leverage is the weight of its own tags in its scores.
        leverage = 1 / photos + np.einsum("nd,nd->n", projected, features)[known, None]
        left_out = values[known] - leverage * tags[rows[known]].toarray()
        values[known] = left_out / np.maximum(1 - leverage, 1e-6)
        return Scores(values, "score", threshold=0.05, suggestion_threshold=0.2)

    def _centre(self, reference: Collection) -> None:
        self.reference_, self.space_ = reference, FeatureSpace.of(reference)
        vectors = self.space_.block(reference).vectors
        self.mean_ = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        self.features_ = vectors - self.mean_

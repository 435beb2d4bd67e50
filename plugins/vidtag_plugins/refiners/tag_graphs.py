"""Collaborative tag propagation over a graph for each tag (Liu, Yan, Hua and Zhang 2011)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import StandardScaler, normalize

from vidtag import Candidates, Collection, Floats, Mask, Scores
from vidtag_plugins.refiners.shared.graphs import tag_graph
from vidtag_plugins.refiners.shared.matrices import refine_tag_matrix
from vidtag_plugins.refiners.shared.neighbours import neighbour_matrix, usual_k
from vidtag_plugins.refiners.shared.options import require_not_negative, require_positive
from vidtag_plugins.refiners.shared.space import FeatureSpace, even_sample

_WORDS_PER_PHOTO = 3
_STEPS = 10


@dataclass
class TagGraphs:
    """Each tag spreads between photos that are alike in the features that matter to it, and to related tags.

    Args:
        dimensions: How many of the features' values a tag's graph uses.
        words: The size of a tag's visual vocabulary. Photos that share a word are joined.
        visual: The weight of a tag's graph, against 1 for the users' tags.
        semantic: The weight of the photo's related tags.
    """

    dimensions: int = 64
    words: int = 100
    visual: float = 4.0
    semantic: float = 1.0

    needs = ("photos",)
    whole_collection = True

    def __post_init__(self) -> None:
        require_positive(self, "dimensions", "words")
        require_not_negative(self, "visual", "semantic")

    def fit(self, reference: Collection) -> "TagGraphs":
        vectors = FeatureSpace.of(reference).block(reference).vectors
        self.reference_, self.features_ = (
            reference,
            np.asfortranarray(StandardScaler().fit_transform(vectors)),
        )
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        return refine_tag_matrix(self.reference_, queries, candidates, self._propagate)

    def _propagate(self, tags: csr_array) -> Floats:
        given = tags.T.toarray()
        gaps = (tags.T @ self.features_) / given.sum(axis=1, keepdims=True)
        graphs = [self._visual_words(gap, carried > 0) for gap, carried in zip(gaps, given, strict=True)]
        related, scores = normalize(tag_graph(tags), "l1"), given
        for _ in range(_STEPS):
            seen = np.array([_spread(words, row) for words, row in zip(graphs, scores, strict=True)])
            scores = given + self.visual * seen + self.semantic * (related @ scores)
            scores /= 1 + self.visual + self.semantic
        return scores.T

    def _visual_words(self, gap: Floats, carried: Mask) -> csr_array:
        """Photos x one tag's words. `gap` is how far the mean of the tag's photos lies from that of all."""
        telling = np.argsort(-np.abs(gap))[: self.dimensions]
        points = self.features_[:, telling] * gap[telling]
        # The words are photos: half of them with the tag, and half without.
        half = min(self.words // 2 + 1, usual_k(len(points)))
        groups = np.flatnonzero(carried), np.flatnonzero(~carried)
        words = points[np.concatenate([rows[even_sample(len(rows), half)] for rows in groups])]
        distances = euclidean_distances(points, words, squared=True)
        count = min(_WORDS_PER_PHOTO, len(words))
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        distances = np.take_along_axis(distances, nearest, axis=1)
        return neighbour_matrix(nearest, len(words), softmax(-distances / (distances.mean() or 1), axis=1))


def _spread(words: csr_array, scores: Floats) -> Floats:
    """One step along a tag's graph: from the photos to their words, and back."""
    return words @ (scores @ words / words.sum(axis=0).clip(1e-12))

"""PCA, tag selection by mutual information, and a mixture and an SVM for each tag that is asked for."""

import hashlib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import mutual_info_score
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from vidtag import (
    Cache,
    Candidates,
    Collection,
    Floats,
    Mask,
    Scores,
    cache_key,
    in_parallel,
    progress,
    tag_key,
    unit,
)
from vidtag_plugins.indexes.kmeans import k_means
from vidtag_plugins.refiners.fisher.mixture import Mixture
from vidtag_plugins.refiners.shared.space import FeatureSpace, even_sample

NOT_SELECTED = -3.0
_MOST_PHOTOS, _QUERIES_AT_ONCE = 25_000, 10_000
_FEWEST_EXAMPLES = 5
_LEARNED = ("mean_", "axes_", "clusters_")


@dataclass
class FisherSvm:
    """A linear SVM for each tag that the features say something about, on Fisher vectors.

    A score is the SVM's margin, and a tag that is not selected has the lowest.

    Args:
        dimensions: How many PCA keeps.
        clusters: How many k-means clusters tags are compared with.
        least_information: The mutual information with the clusters, in nats, that selects a tag.
        components: Gaussians for the photos with a tag, and as many for those without.
        normalise: Whether Fisher vectors get the signed square root and unit length of 2010.
        cost: The SVM's C is this over the square root of the number of photos.
        seed: Starts k-means and the mixtures.
        fresh: Whether to train the tags' models again even if they are cached.
    """

    dimensions: int = 50
    clusters: int = 50
    least_information: float = 0.002
    components: int = 2
    normalise: bool = True
    cost: float = 10.0
    seed: int = 0
    fresh: bool = field(default=False, repr=False)

    needs = ("photos",)

    def __post_init__(self) -> None:
        if min(self.dimensions, self.clusters, self.components, self.cost) <= 0:
            raise ValueError("dimensions, clusters, components and cost must be above 0")

    def fit(self, reference: Collection) -> "FisherSvm":
        vectors = self._prepare(reference)
        self.mean_, self.axes_ = vectors.mean(axis=0), np.zeros((vectors.shape[1], 1), np.float32)
        if np.ptp(vectors, axis=0).any():
            with threadpool_limits(1):
                pca = PCA(min(self.dimensions, *vectors.shape), random_state=self.seed).fit(vectors)
            self.axes_ = pca.components_.T / np.sqrt(pca.explained_variance_.mean())
        self.points_ = self._reduced(vectors)
        _, self.clusters_ = k_means(self.points_, self.clusters, self.seed)
        return self

    def fitted(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in _LEARNED}

    def restore(self, reference: Collection, arrays: Mapping[str, NDArray[Any]]) -> None:
        vars(self).update({name: arrays[name] for name in _LEARNED})
        self.points_ = self._reduced(self._prepare(reference))

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        points = self._reduced(self.space_.block(queries).vectors)
        counts = self.photos_.tag_counts()
        common = {
            column: tag
            for column, tag in enumerate(candidates.tags)
            if counts[tag_key(tag)] >= _FEWEST_EXAMPLES
        }
        labels = dict(zip(common, self.photos_.carries(list(common.values())).T, strict=True))
        selected = [column for column in common if len(queries) and self._selects(labels[column])]
        values = np.full((len(queries), len(candidates)), NOT_SELECTED, np.float32)
        with (
            threadpool_limits(1),
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            progress("Learning tags", len(selected)) as advance,
        ):
            margins = in_parallel(lambda column: self._margins(points, labels[column]), selected)
            for column, margin in zip(selected, margins, strict=True):
                values[:, column] = np.maximum(margin, NOT_SELECTED)
                advance()
        # With the squared hinge loss a margin estimates 2p - 1, so these are chances of 1/3 and 1/2.
        return Scores(values, "score", threshold=-0.33, suggestion_threshold=0.0)

    def _selects(self, present: Mask) -> bool:
        """Whether a tag on those photos goes with some clusters more than with others."""
        if (~present).sum() < _FEWEST_EXAMPLES:
            return False
        return mutual_info_score(self.clusters_, present) >= self.least_information

    def _prepare(self, reference: Collection) -> Floats:
        """The vectors of the photos to learn from."""
        self.space_ = FeatureSpace.of(reference)
        self.photos_ = reference.take(even_sample(len(reference), _MOST_PHOTOS))
        return self.space_.block(self.photos_).vectors

    def _reduced(self, vectors: Floats) -> Floats:
        return (vectors - self.mean_) @ self.axes_

    def _margins(self, points: Floats, present: Mask) -> Floats:
        """The SVM's margin at each point, for the tag on the photos `present`. Its model is cached."""
        digest = hashlib.sha256(self.points_.tobytes() + present.tobytes()).hexdigest()
        cache, key = Cache("fitted"), cache_key(self, digest)
        if self.fresh or (model := cache.load_arrays(key)) is None:
            model = self._train(present)
            cache.save_arrays(key, model)
        mixture = Mixture(*(model[name] for name in Mixture._fields))
        parts = np.split(points, range(_QUERIES_AT_ONCE, len(points), _QUERIES_AT_ONCE))
        projections = [self._encoded(mixture, part) @ model["normal"] for part in parts]
        return np.concatenate(projections) + model["bias"]

    def _train(self, present: Mask) -> dict[str, Floats]:
        mixture = Mixture.of_classes(self.points_, present, self.components, self.seed)
        cost = self.cost / len(present) ** 0.5
        # The primal solver draws no random numbers, which threads would share.
        svm = LinearSVC(C=cost, dual=False, tol=1e-3).fit(self._encoded(mixture, self.points_), present)
        return {**mixture._asdict(), "normal": svm.coef_[0], "bias": svm.intercept_}

    def _encoded(self, mixture: Mixture, points: Floats) -> Floats:
        vectors = mixture.fisher_vectors(points)
        return unit(np.sign(vectors) * np.sqrt(np.abs(vectors))) if self.normalise else vectors

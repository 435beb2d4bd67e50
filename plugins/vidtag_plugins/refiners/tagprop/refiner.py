"""TagProp as a refiner: `fit` learns the neighbours' weights, and `score` the sigmoids that it needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from vidtag import Candidates, Collection, Floats, Ints, Mask, NeighbourIndex, Neighbours, Scores, named
from vidtag_plugins.refiners.shared.cooccurrence import TagStatistics
from vidtag_plugins.refiners.shared.neighbours import Voters, neighbour_matrix, require_k
from vidtag_plugins.refiners.shared.space import even_sample
from vidtag_plugins.refiners.tagprop.model import (
    FEWEST_EXAMPLES,
    DistanceWeights,
    Likelihood,
    RankWeights,
    Weighting,
    fit_sigmoid,
    probabilities,
)

_PHOTOS_FOR_WEIGHTS, _TAGS_FOR_WEIGHTS = 2000, 200
_PHOTOS_FOR_SIGMOIDS = 10_000
_ROUNDS = 2
_MAJORITY_SIGMOID = np.array([8.0, -4.0])
_LEARNED = ("parameters_", "boost_", "pooled_", "threshold_", "sample_", "sample_rows_", "sample_weights_")


@dataclass
class TagProp:
    """Votes of the nearest photos, with weights learned so that the photos predict each other's tags.

    Args:
        weights: What a neighbour's weight depends on: its "distance" in each feature, or its "rank".
        sigmoids: Whether each tag has its own sigmoid, which lifts the rare ones.
        k: How many neighbours vote. By default 500, or a quarter of the photos if that is fewer.
        index: Finds the neighbours.
    """

    weights: Literal["distance", "rank"] = "distance"
    sigmoids: bool = True
    k: int | None = None
    index: NeighbourIndex = named("exact")

    needs = ("photos",)

    def __post_init__(self) -> None:
        require_k(self.k)

    def fit(self, reference: Collection) -> "TagProp":
        self._prepare(reference)
        with threadpool_limits(1):
            self._learn(reference.take(even_sample(len(reference), _PHOTOS_FOR_WEIGHTS)))
        self.sample_ = even_sample(len(reference), _PHOTOS_FOR_SIGMOIDS if self.sigmoids else 0)
        self.sample_rows_, self.sample_weights_ = self._weighted_neighbours(reference.take(self.sample_))
        return self

    def fitted(self) -> dict[str, NDArray[Any]]:
        return {name: np.asarray(getattr(self, name)) for name in _LEARNED}

    def restore(self, reference: Collection, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._prepare(reference)
        vars(self).update({name: arrays[name] for name in _LEARNED})

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        photos, tags = len(self.voters_.reference), self.voters_.reference.tag_matrix(candidates.tags)
        sigmoids = self._sigmoids_for(tags) if self.sigmoids else None
        values = np.empty((len(queries), len(candidates)), np.float32)
        evidence = np.empty((len(queries), self.voters_.k), np.int32)
        for part, neighbours in self.voters_.in_parts(queries):
            weights = self._weighting(queries, neighbours, part).weights(self.parameters_)
            votes = neighbour_matrix(neighbours.rows, photos, weights) @ tags
            values[part] = probabilities(votes.toarray(), sigmoids)
            evidence[part] = neighbours.rows
        values[:, tags.sum(axis=0) == 0] = 0
        return Scores(values, "probability", float(self.threshold_), neighbours=evidence)

    def _prepare(self, reference: Collection) -> None:
        self.voters_ = Voters(self.index, reference, self.k, one_per_owner=False)
        self.features_ = self.voters_.space.parts(reference) if len(reference.blocks) > 1 else []

    def _learn(self, photos: Collection) -> None:
        """Fit the neighbours' weights and the sigmoids in turn, on the commonest tags of these photos."""
        reference = self.voters_.reference
        statistics = TagStatistics(reference)
        common = statistics.tags[: np.count_nonzero(statistics.counts[:_TAGS_FOR_WEIGHTS] > 1)]
        weighting, truth = self._weighting(photos, self.voters_.find(photos)), photos.carries(common)
        self.parameters_, self.pooled_ = weighting.start(), _MAJORITY_SIGMOID
        self.boost_, self.threshold_ = 1.0, 0.5
        if truth.all() or not truth.any():
            return
        self.boost_ = 1 / truth.mean() - 1
        likelihood, sigmoids = Likelihood(weighting, reference.tag_matrix(common), truth), None
        for _ in range(_ROUNDS if self.sigmoids else 1):
            self.parameters_ = likelihood.optimised(self.parameters_, sigmoids)
            votes = likelihood.votes(self.parameters_)
            if self.sigmoids:
                self.pooled_ = fit_sigmoid(votes.ravel(), truth.ravel(), self.boost_, _MAJORITY_SIGMOID)
                sigmoids = self._fit_sigmoids(votes, truth)
        # At this threshold the photos get as many tags as their users gave them.
        self.threshold_ = round(float(np.quantile(probabilities(votes, sigmoids), 1 - truth.mean())), 3)

    def _sigmoids_for(self, tags: csr_array) -> Floats:
        """A sigmoid for each column of the reference's tag matrix. The rare tags share one."""
        sigmoids, common = np.tile(self.pooled_, (tags.shape[1], 1)), tags.sum(axis=0) >= FEWEST_EXAMPLES
        tags = tags[:, common]
        votes = neighbour_matrix(self.sample_rows_, tags.shape[0], self.sample_weights_) @ tags
        sigmoids[common] = self._fit_sigmoids(votes.toarray(), tags[self.sample_].astype(bool).toarray())
        return sigmoids

    def _fit_sigmoids(self, votes: Floats, truth: Mask) -> Floats:
        with threadpool_limits(1):
            sigmoids = [
                fit_sigmoid(tag_votes, tag_truth, float(self.boost_), self.pooled_)
                for tag_votes, tag_truth in zip(votes.T, truth.T, strict=True)
            ]
        return np.reshape(sigmoids, (-1, 2))

    def _weighted_neighbours(self, photos: Collection) -> tuple[Ints, Floats]:
        found = self.voters_.find(photos)
        return found.rows, self._weighting(photos, found).weights(self.parameters_).astype(np.float32)

    def _weighting(self, queries: Collection, found: Neighbours, part: slice = slice(None)) -> Weighting:
        if self.weights == "rank":
            return RankWeights(found.rows)
        if not self.features_:
            return DistanceWeights(found.rows, np.nan_to_num(found.distances, posinf=0)[..., None])
        squares = np.empty((*found.rows.shape, len(self.features_)), np.float32)
        for feature, vectors in enumerate(self.voters_.space.parts(queries, part)):
            for query, rows in enumerate(found.rows):
                differences = self.features_[feature][rows]
                differences -= vectors[query]
                squares[query, :, feature] = np.einsum("kd,kd->k", differences, differences)
        return DistanceWeights(found.rows, np.sqrt(squares))

"""Label transfer with the Lasso distance (Makadia, Pavlovic and Kumar 2008)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics.pairwise import cosine_similarity

from vidtag import Block, Candidates, Collection, Floats, NeighbourIndex, Scores, named
from vidtag_plugins.refiners.label_transfer import LabelTransfer
from vidtag_plugins.refiners.shared.options import require_not_negative
from vidtag_plugins.refiners.shared.space import FeatureSpace, even_sample

_PHOTOS_FOR_PAIRS, _MOST_PAIRS = 3000, 5000


@dataclass
class LassoTransfer:
    """`slt` with a weight for each of the features' values, learned so that photos with like tags are near.

    Args:
        k: How many neighbours give tags. By default 500, or a quarter of the photos if that is fewer.
        n: How many tags are transferred, which sets the threshold.
        penalty: On the sum of the weights. More of it sets more of them to 0.
        seed: Chooses the pairs to learn from.
        index: Finds the neighbours.
    """

    k: int | None = None
    n: int = 5
    penalty: float = 0.001
    seed: int = 0
    index: NeighbourIndex = named("exact")

    needs = ("photos",)

    def __post_init__(self) -> None:
        require_not_negative(self, "penalty", "seed")
        self._transfer = LabelTransfer(self.k, self.n, index=self.index)

    def fit(self, reference: Collection) -> "LassoTransfer":
        self.space_ = FeatureSpace.of(reference)
        weights = self._learn(reference.take(even_sample(len(reference), _PHOTOS_FOR_PAIRS)))
        self.weights_ = weights if weights.any() else np.ones_like(weights)
        self._transfer.fit(self._weighted(reference))
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        return self._transfer.score(self._weighted(queries), candidates)

    def _weighted(self, items: Collection) -> Collection:
        vectors = self.space_.block(items).vectors * np.sqrt(self.weights_)
        return replace(items, blocks={"weighted": Block(vectors[:, self.weights_ > 0], "l2")})

    def _learn(self, photos: Collection) -> Floats:
        """Weights that tell the pairs whose tags are most alike from as many that share no tag."""
        vectors, tags = self.space_.block(photos).vectors, photos.tag_matrix(list(photos.tag_counts()))
        if not tags.nnz:
            return np.zeros(vectors.shape[1], np.float32)
        random = np.random.default_rng(self.seed)
        first, second = random.permutation(np.triu_indices(len(photos), 1), axis=1)
        shared = cosine_similarity(tags)[first, second]
        count = min(_MOST_PAIRS, int(np.sum(shared > 0)), int(np.sum(shared == 0)))
        if not count:
            return np.zeros(vectors.shape[1], np.float32)
        order = np.argsort(shared, kind="stable")
        pairs = np.r_[order[:count], order[-count:]]
        gaps = np.square(vectors[first[pairs]] - vectors[second[pairs]])
        spreads = gaps.std(axis=0) + 1e-12
        weights = _positive_lasso((gaps - gaps.mean(axis=0)) / spreads, shared[pairs] == 0, self.penalty)
        return (weights / spreads).astype(np.float32)


def _positive_lasso(signals: Floats, truth: Floats, penalty: float) -> Floats:
    """L1 logistic regression without negative weights, on centred signals of two equally large classes."""

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits = signals @ weights.astype(np.float32)
        loss = np.mean(np.logaddexp(0, logits) - logits * truth, dtype=np.float64) + penalty * weights.sum()
        return loss, (expit(logits) - truth) @ signals / len(truth) + np.float64(penalty)

    start = np.zeros(signals.shape[1])
    return minimize(loss_and_gradient, start, jac=True, bounds=[(0, None)] * len(start)).x

"""Ranking-based multi-correlation tensor factorisation (Sang, Xu and Liu 2012)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from vidtag import Candidates, Collection, Floats, Ints, NeighbourIndex, Scores, named
from vidtag_plugins.refiners.shared.descent import descend, random_factors
from vidtag_plugins.refiners.shared.graphs import photo_graph, tag_graph, unit_laplacian
from vidtag_plugins.refiners.shared.matrices import refine_tag_matrix
from vidtag_plugins.refiners.shared.options import require_not_negative, require_positive

_OWNER_RANK = 4
_NEGATIVES_PER_TAG = 5
"""How many negative tags are drawn for each given one, at each step."""
_NEUTRAL_SIMILARITY = 0.05
"""A tag is neutral if its edges to the photo's tags weigh more than this."""


@dataclass
class TensorFactorisation:
    """A Tucker model of owners x photos x tags, which ranks a photo's tags above those unrelated to them.

    A photo is scored as its owner would tag it. A photo without an owner has one to itself.

    Args:
        rank: The length of a photo's or a tag's factor.
        smoothness: The weight of the graphs of photos and of tags.
        penalty: On the factors' squared lengths.
        k: Each photo's neighbours in the graph.
        steps: Of stochastic gradient descent.
        seed: Chooses the first factors and the negative tags.
        index: Finds the neighbours.
    """

    rank: int = 32
    smoothness: float = 1.0
    penalty: float = 0.01
    k: int = 25
    steps: int = 100
    seed: int = 0
    index: NeighbourIndex = named("exact")

    needs = ("photos", "owners")
    whole_collection = True

    def __post_init__(self) -> None:
        require_positive(self, "rank", "k", "steps")
        require_not_negative(self, "smoothness", "penalty", "seed")

    def fit(self, reference: Collection) -> "TensorFactorisation":
        assert reference.owners is not None
        first_rows: dict[str | int, int] = {}
        owners = [first_rows.setdefault(owner or row, row) for row, owner in enumerate(reference.owners)]
        self.reference_, self.owners_ = reference, np.unique(owners, return_inverse=True)[1]
        self.photo_laplacian_ = unit_laplacian(photo_graph(self.index, reference, self.k))
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        return refine_tag_matrix(self.reference_, queries, candidates, self._reconstruct)

    def _reconstruct(self, tags: csr_array) -> Floats:
        random, rank = np.random.default_rng(self.seed), self.rank
        tag_similarity = tag_graph(tags)
        tag_laplacian = unit_laplacian(tag_similarity)
        is_negative = (tags + tags @ tag_similarity).toarray() <= _NEUTRAL_SIMILARITY
        rows, positives = (np.repeat(indices, _NEGATIVES_PER_TAG) for indices in tags.nonzero())

        def sampled_objective(*factors: Floats) -> tuple[float, list[Floats]]:
            negatives = random.integers(tags.shape[1], size=len(rows))
            triples = np.stack([rows, positives, negatives])[:, is_negative[rows, negatives]]
            return self.objective(triples, tag_laplacian, *factors)

        photo_count, tag_count = tags.shape
        owner_shape, core_shape = (self.owners_.max() + 1, _OWNER_RANK), (_OWNER_RANK * rank, rank)
        factors = random_factors(
            random, 0.05, owner_shape, (photo_count, rank), (tag_count, rank), core_shape
        )
        owners, photos, words, core = factors
        core[:rank] += np.eye(rank, dtype=np.float32)  # at first, photos are compared with tags directly
        self.losses_ = descend(sampled_objective, factors, self.steps, 0.05)
        joint = _outer(_with_shared_offset(owners)[self.owners_], _with_shared_offset(photos))
        scores = joint @ core @ words.T
        return scores - scores.mean(axis=1, keepdims=True)  # the loss sees only differences within a photo

    def objective(
        self, triples: Ints, tag_laplacian: csr_array, *factors: Floats
    ) -> tuple[float, list[Floats]]:
        """The loss and its gradients. The rows of `triples` are photos, their tags, and negative tags."""
        rows, positives, negatives = triples
        owners, photos, words, core = factors
        owner_vectors = _with_shared_offset(owners)[self.owners_]
        photo_vectors = _with_shared_offset(photos)
        joint = _outer(owner_vectors, photo_vectors)
        projected = joint @ core
        scores = projected @ words.T
        ranking_losses = expit(scores[rows, negatives] - scores[rows, positives])

        slopes = ranking_losses * (1 - ranking_losses)
        cells = np.r_[rows, rows], np.r_[negatives, positives]
        score_gradient = csr_array((np.r_[slopes, -slopes], cells), scores.shape)
        projected_gradient = score_gradient @ words
        joint_gradient = (projected_gradient @ core.T).reshape(len(photos), _OWNER_RANK, -1)
        photo_gradient = np.einsum("nab,na->nb", joint_gradient, owner_vectors)
        owner_gradient = np.zeros_like(owners)
        np.add.at(owner_gradient, self.owners_, np.einsum("nab,nb->na", joint_gradient, photo_vectors))
        word_gradient = score_gradient.T @ projected
        core_gradient = joint.T @ projected_gradient
        gradients = [owner_gradient, photo_gradient, word_gradient, core_gradient]

        # A factor's regularisation is its dot product with its term here, so the gradient is twice the term.
        terms = [self.penalty * factor for factor in factors]
        terms[1] += self.smoothness * (self.photo_laplacian_ @ photos)
        terms[2] += self.smoothness * (tag_laplacian @ words)
        loss = ranking_losses.sum() + sum(map(np.vdot, terms, factors))
        return float(loss), [gradient + 2 * term for gradient, term in zip(gradients, terms, strict=True)]


def _with_shared_offset(factors: Floats) -> Floats:
    """The factors plus a fixed vector, so that the penalty shrinks them towards that and not to 0."""
    return factors + np.eye(1, factors.shape[1], dtype=np.float32)


def _outer(owners: Floats, photos: Floats) -> Floats:
    """Each row's outer product, flat."""
    return np.einsum("na,nb->nab", owners, photos).reshape(len(photos), -1)

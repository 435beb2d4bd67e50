"""Ranking-based multi-correlation tensor factorisation (Sang, Xu and Liu 2012)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from vidtag import Candidates, Collection, Floats, Ints, NeighbourIndex, Scores, named
from vidtag_plugins.refiners.shared.descent import descend, random_factors
from vidtag_plugins.refiners.shared.graphs import photo_graph, tag_graph, unit_laplacian
from vidtag_plugins.refiners.shared.matrices import reworked
from vidtag_plugins.refiners.shared.options import require_not_negative, require_positive

_OWNER_RANK = 4
_RIVALS = 5
"""How many negative tags are drawn for each given one, at each step."""
_MOST_COMPANY = 0.05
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
        self.roughness_ = unit_laplacian(photo_graph(self.index, reference, self.k))
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        return reworked(self.reference_, queries, candidates, self._reconstruct)

    def _reconstruct(self, tags: csr_array) -> Floats:
        random, company, rank = np.random.default_rng(self.seed), tag_graph(tags), self.rank
        negative, discord = (tags + tags @ company).toarray() <= _MOST_COMPANY, unit_laplacian(company)
        posts, given = (np.repeat(part, _RIVALS) for part in tags.nonzero())

        def sampled(*factors: Floats) -> tuple[float, list[Floats]]:
            rivals = random.integers(tags.shape[1], size=len(posts))
            pairs = np.stack([posts, given, rivals])[:, negative[posts, rivals]]
            return self.objective(pairs, discord, *factors)

        shapes = [(self.owners_.max() + 1, _OWNER_RANK), *((size, rank) for size in tags.shape)]
        factors = random_factors(random, 0.05, *shapes, (_OWNER_RANK * rank, rank))
        owners, photos, words, core = factors
        core[:rank] += np.eye(rank, dtype=np.float32)  # at first, photos are compared with tags directly
        self.losses_ = descend(sampled, factors, self.steps, 0.05)
        scores = _outer(_offset(owners)[self.owners_], _offset(photos)) @ core @ words.T
        return scores - scores.mean(axis=1, keepdims=True)  # the loss sees only differences within a photo

    def objective(self, pairs: Ints, discord: csr_array, *factors: Floats) -> tuple[float, list[Floats]]:
        """The loss and its gradients. The rows of `pairs` are photos, their tags, and negative tags."""
        (posts, given, rivals), (owners, photos, words, core) = pairs, factors
        tastes, looks = _offset(owners)[self.owners_], _offset(photos)
        joint = _outer(tastes, looks)
        views = joint @ core
        scores = views @ words.T
        wrong = expit(scores[posts, rivals] - scores[posts, given])
        slopes = wrong * (1 - wrong)
        places = np.r_[posts, posts], np.r_[rivals, given]
        to_scores = csr_array((np.r_[slopes, -slopes], places), scores.shape)
        to_views = to_scores @ words
        to_joint = (to_views @ core.T).reshape(len(photos), _OWNER_RANK, -1)
        to_owners, to_photos = np.zeros_like(owners), np.einsum("nab,na->nb", to_joint, tastes)
        np.add.at(to_owners, self.owners_, np.einsum("nab,nb->na", to_joint, looks))
        gradients = [to_owners, to_photos, to_scores.T @ views, joint.T @ to_views]
        pulls = [self.penalty * factor for factor in factors]
        pulls[1] += self.smoothness * (self.roughness_ @ photos)
        pulls[2] += self.smoothness * (discord @ words)
        loss = wrong.sum() + sum(map(np.vdot, pulls, factors))
        return float(loss), [gradient + 2 * pull for gradient, pull in zip(gradients, pulls, strict=True)]


def _offset(factors: Floats) -> Floats:
    """With a part that all share, so that the penalty pulls each towards the usual, and not to nothing."""
    return factors + np.eye(1, factors.shape[1], dtype=np.float32)


def _outer(tastes: Floats, photos: Floats) -> Floats:
    """Each row's outer product, flat."""
    return np.einsum("na,nb->nab", tastes, photos).reshape(len(photos), -1)

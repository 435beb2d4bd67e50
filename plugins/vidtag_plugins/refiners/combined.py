"""The default refiner for photos. `docs/photos.md` says how its constants were chosen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from vidtag import Candidates, Collection, Floats, Ints, NeighbourIndex, Scores, everyday_words, named, unit
from vidtag_plugins.refiners.cooccurrence import Cooccurrence
from vidtag_plugins.refiners.default.matching import Background
from vidtag_plugins.refiners.frequency import uses_by_others
from vidtag_plugins.refiners.ridge import Ridge
from vidtag_plugins.refiners.shared.neighbours import Voters, neighbour_matrix, usual_k

PART = "combined"

# A word has its full weight when this share of the photos, and this many more, carry it...
_COMMON_SHARE, _COMMON_USES = 0.06, 16
# ...and when this many everyday words are close to it.
_NEAREST_WORDS = 10
# A photo's own tag is not dropped for being a rare word.
_LEAST_OWN_WEIGHT = 0.4
_RIDGE_PENALTY = 10.0


@dataclass(frozen=True)
class Weights:
    """The log-odds that a picture shows a tag: a bias, and the weight of each signal.

    The defaults serve a model whose profile has none. They add up the signals as they are, with even odds
    at three standard deviations above the everyday words, and leave out what rests on cosines of words.
    """

    bias: float = -3.0
    text: float = 1.0
    lift: float = 1.0
    own: float = 1.0
    related: float = 0.0
    general_word_cosine: float = -1.0
    """A word is general if its mean cosine with the nearest everyday words reaches this."""
    suggestion_threshold: float = 0.6


@dataclass
class Combined:
    """Image-text similarity with ridge regression, neighbours' votes and the photo's own tags.

    A score is the geometric mean of the chance that the picture shows the tag, and of how readily people
    choose that word. Among tags that are plainly there, "dog" then comes before "spaniel". The weights
    come from the model's profile. Without them, the scores only rank the tags.

    Args:
        k: How many neighbours vote. 0 leaves them out, which saves most of the time on a large folder.
        index: Finds the neighbours.
    """

    k: int = 100
    index: NeighbourIndex = named("exact")

    needs = ("text",)

    def __post_init__(self) -> None:
        if self.k < 0:
            raise ValueError("k must be at least 0")

    def fit(self, reference: Collection) -> "Combined":
        self._prepare(reference)
        if len(reference):
            self.ridge_.fit(reference)
        return self

    def fitted(self) -> dict[str, Floats]:
        return self.ridge_.fitted() if len(self.reference_) else {}

    def restore(self, reference: Collection, arrays: Mapping[str, Floats]) -> None:
        self._prepare(reference)
        if len(reference):
            self.ridge_.restore(reference, arrays)

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        fitted = candidates.profile.parts.get(PART)
        weights = Weights(**fitted or {})
        scale: Literal["probability", "score"] = "probability" if fitted else "score"
        if not (len(queries) and len(candidates)):
            return Scores(np.zeros((len(queries), len(candidates)), np.float32), scale)
        words, tags = candidates.vectors(everyday_words()), candidates.vectors()
        background = Background(words)
        meanings = unit(tags - background.mean)
        own = queries.tag_matrix(candidates.tags)
        carried = own.toarray()
        uses = uses_by_others(self.reference_, queries, candidates.tags)

        pictures = queries.blocks[candidates.text_block].vectors
        logits = weights.text * background.standard_scores(pictures, tags)
        logits += weights.bias + weights.own * carried + weights.related * _relatedness(own, meanings)
        neighbours = None
        if photos := len(self.reference_):
            shares, neighbours = self._predicted_shares(queries, candidates)
            lift = shares * photos / (uses + 1)  # the predicted share over the tag's share of all photos
            logits += weights.lift * np.log((1 + lift) / 2)

        popularity = np.minimum((uses + 2) / (_COMMON_SHARE * photos + _COMMON_USES), 1)
        generality = _generality(meanings, unit(words - background.mean), weights.general_word_cosine)
        readily_chosen = np.maximum(popularity**0.25 * generality, _LEAST_OWN_WEIGHT * carried)
        values = np.sqrt(expit(logits) * readily_chosen)
        return Scores(values, scale, suggestion_threshold=weights.suggestion_threshold, neighbours=neighbours)

    def _prepare(self, reference: Collection) -> None:
        self.reference_, self.ridge_ = reference, Ridge(_RIDGE_PENALTY)
        self.cooccurrence_ = Cooccurrence("sum").fit(reference)
        k = min(self.k, usual_k(len(reference)))
        self.voters_ = Voters(self.index, reference, k) if k else None

    def _predicted_shares(self, queries: Collection, candidates: Candidates) -> tuple[Floats, Ints | None]:
        """Queries x tags: the share of such photos that users would give the tag. Also who voted."""
        given = np.array([max(len(tags), 1) for tags in queries.tags], np.float32)[:, None]
        shares, neighbours = self.ridge_.score(queries, candidates).values, None
        if self.voters_:
            neighbours = self.voters_.find(queries).rows
            votes = neighbour_matrix(neighbours, len(self.reference_)) @ self.reference_.tag_matrix(
                candidates.tags
            )
            shares = (shares + votes.toarray() / self.voters_.k) / 2
        shares += self.cooccurrence_.score(queries, candidates).values / (2 * given)
        return shares.clip(0), neighbours


def _relatedness(own: csr_array, meanings: Floats) -> Floats:
    """Queries x tags: how close in meaning each tag is to the query's other tags."""
    closeness = (own @ meanings) @ meanings.T - own.toarray()
    return closeness / np.sqrt(own.sum(axis=1).clip(1))[:, None]


def _generality(meanings: Floats, everyday: Floats, general_cosine: float) -> Floats:
    """Up to 1 for each tag. A word such as "bird" has many everyday words close by, and "Madrid" few."""
    closeness = np.sort(meanings @ everyday.T, axis=1)[:, -_NEAREST_WORDS:].mean(axis=1)
    return np.exp(1.5 * np.minimum(closeness - general_cosine, 0))

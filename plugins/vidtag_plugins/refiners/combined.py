"""The default refiner for photos. `docs/photos.md` says how its constants were chosen."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from vidtag import Candidates, Collection, Floats, Ints, NeighbourIndex, Scores, everyday_words, named, unit
from vidtag_plugins.refiners.cooccurrence import Cooccurrence
from vidtag_plugins.refiners.default.matching import Background
from vidtag_plugins.refiners.frequency import uses_by_others
from vidtag_plugins.refiners.ridge import Ridge
from vidtag_plugins.refiners.shared.neighbours import Voters, neighbour_matrix, usual_k

# The log-odds that a picture shows a tag: a bias, and the weight of each signal.
_BIAS, _TEXT, _LIFT, _OWN, _RELATED = -3.3, 1.2, 0.7, 1.0, 0.3
# A word has its full weight when this share of the photos, and this many more, carry it...
_COMMON_SHARE, _COMMON_USES = 0.06, 16
# ...and when the nearest everyday words have this mean cosine with it.
_NEAREST_WORDS, _GENERAL_WORD = 10, 0.6
# A photo's own tag is not dropped for being a rare word.
_LEAST_OWN_WEIGHT = 0.4
_SUGGESTION_THRESHOLD = 0.6
_RIDGE_PENALTY = 10.0


@dataclass
class Combined:
    """Image-text similarity with ridge regression, neighbours' votes and the photo's own tags.

    A score is the geometric mean of the chance that the picture shows the tag, and of how readily people
    choose that word. Among tags that are plainly there, "dog" then comes before "spaniel".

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
        if not (len(queries) and len(candidates)):
            return Scores(np.zeros((len(queries), len(candidates)), np.float32))
        words, tags = candidates.vectors(everyday_words()), candidates.vectors()
        background, own = Background(words), queries.tag_matrix(candidates.tags)
        meanings, carried = unit(tags - background.mean), own.toarray()
        logits = _TEXT * background.standard_scores(queries.blocks[candidates.text_block].vectors, tags)
        logits += _BIAS + _OWN * carried + _RELATED * _relatedness(own, meanings)
        uses, neighbours = uses_by_others(self.reference_, queries, candidates.tags), None
        if photos := len(self.reference_):
            shares, neighbours = self._predicted_shares(queries, candidates)
            logits += _LIFT * np.log((1 + shares * photos / (uses + 1)) / 2)
        popularity = np.minimum((uses + 2) / (_COMMON_SHARE * photos + _COMMON_USES), 1)
        weights = popularity**0.25 * _generality(meanings, unit(words - background.mean))
        values = np.sqrt(expit(logits) * np.maximum(weights, _LEAST_OWN_WEIGHT * carried))
        return Scores(values, suggestion_threshold=_SUGGESTION_THRESHOLD, neighbours=neighbours)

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


def _generality(meanings: Floats, everyday: Floats) -> Floats:
    """Up to 1 for each tag. A word such as "bird" has many everyday words close by, and "Madrid" few."""
    closeness = np.sort(meanings @ everyday.T, axis=1)[:, -_NEAREST_WORDS:].mean(axis=1)
    return np.exp(1.5 * np.minimum(closeness - _GENERAL_WORD, 0))

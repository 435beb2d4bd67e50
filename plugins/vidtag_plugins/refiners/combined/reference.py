"""What the other photos of a reference say about a picture's tags."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from vidtag import Candidates, Collection, Floats, Ints, Mask, NeighbourIndex, unit
from vidtag_plugins.refiners.cooccurrence import Cooccurrence
from vidtag_plugins.refiners.frequency import uses_by_others
from vidtag_plugins.refiners.ridge import Ridge
from vidtag_plugins.refiners.shared.neighbours import Voters, neighbour_matrix, usual_k
from vidtag_plugins.refiners.shared.space import even_sample

_PHOTOS_FOR_SPREAD = 2000
USUAL_GAP, _USUAL_GAP_USES = 2.0, 2
"""Before any use, a word is expected to match its photos this many standard deviations above the rest."""
_KERNEL_SHARPNESS, _KERNEL_PENALTY = 2.0, 0.5
_QUERIES_AT_ONCE = 64


@dataclass(frozen=True)
class Evidence:
    """Each array is queries x tags. A photo of the reference has no part in its own."""

    uses: Floats
    signals: dict[str, Floats]
    """`prior` is the log-odds of the tag on any photo."""
    has_other_tags: Mask
    neighbours: Ints | None

    @property
    def support(self) -> Floats:
        """0 for a tag that no other photo carries, a half for one use, and towards 1 for many."""
        return self.uses / (self.uses + 1)


class Reference:
    """Tagged photos, at least one. `ridge` is left to be fitted or restored."""

    def __init__(self, photos: Collection, index: NeighbourIndex, k: int) -> None:
        self.photos, self.ridge = photos, Ridge()
        self._cooccurrence = Cooccurrence("sum").fit(photos)
        self._voters = Voters(index, photos, min(k, usual_k(len(photos)))) if k else None

    def evidence(self, queries: Collection, candidates: Candidates, meanings: Floats) -> Evidence:
        """`meanings` are the candidates' vectors, less what all words have in common."""
        uses = uses_by_others(self.photos, queries, candidates.tags)
        share = (uses + 0.5) / (len(self.photos) + 1)
        tag_counts = np.array([[len(tags)] for tags in queries.tags], np.float32)
        other_tags = tag_counts - queries.carries(candidates.tags)
        together = self._cooccurrence.score(queries, candidates).values / other_tags.clip(1)
        signals = {
            "prior": logit(share),
            "ridge": _lift(self.ridge.score(queries, candidates).values, share),
            "together": np.where(other_tags > 0, _lift(together, share), 0),
            **self._text_signals(queries, candidates, meanings, uses),
        }
        nearest = None
        if self._voters:
            nearest = self._voters.find(queries).rows
            weights = self._neighbour_weights(queries, nearest)
            tags = self.photos.tag_matrix(candidates.tags)
            votes = neighbour_matrix(nearest, len(self.photos), weights) @ tags
            unexplained = 1 - weights.sum(axis=1, keepdims=True)
            signals["neighbours"] = _lift(votes.toarray() + unexplained * share, share)
        return Evidence(uses, signals, other_tags > 0, nearest)

    def _text_signals(
        self, queries: Collection, candidates: Candidates, meanings: Floats, uses: Floats
    ) -> dict[str, Floats]:
        """The word's match, against that of all the photos and that of the photos with the tag.

        The gap between those two is small for a word that the model does not know, such as a pet's name.
        """
        pictures = self.photos.blocks[candidates.text_block].vectors
        sample = pictures[even_sample(len(pictures), _PHOTOS_FOR_SPREAD)]
        centre, tags = sample.mean(axis=0), self.photos.tag_matrix(candidates.tags)
        # A few photos may all be alike, so four more are imagined, with the spread of ordinary photos.
        squares = np.square((sample - centre) @ meanings.T).sum(axis=0) + 1 / meanings.shape[1]
        directions = meanings / np.sqrt(squares / (len(sample) + 4))[:, None]
        match = (queries.blocks[candidates.text_block].vectors - centre) @ directions.T
        all_uses = tags.sum(axis=0)
        total = np.einsum("td,td->t", tags.T @ pictures - all_uses[:, None] * centre, directions)
        by_others = total - (all_uses - uses) * match
        gap = (by_others + USUAL_GAP * _USUAL_GAP_USES) / (uses + _USUAL_GAP_USES)
        known = (gap / USUAL_GAP).clip(0, 1)
        return {"match": known * match, "shortfall": known * np.minimum(match - gap, 0), "gap": gap}

    def _neighbour_weights(self, queries: Collection, nearest: Ints) -> Floats:
        """Kernel ridge regression on each query's neighbours: a burst of near copies counts about once."""
        points = self.ridge.space_.block(queries).vectors - self.ridge.mean_
        weights = np.zeros(nearest.shape, np.float32)
        penalty = _KERNEL_PENALTY * np.eye(nearest.shape[1], dtype=np.float32)
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            rows = slice(start, start + _QUERIES_AT_ONCE)
            found = (nearest[rows] >= 0)[:, :, None]
            near = unit(self.ridge.features_[nearest[rows]])
            among = _likeness(near @ near.mT) * found * found.mT
            to_query = _likeness(near @ unit(points[rows])[:, :, None]) * found
            weights[rows] = np.linalg.solve(among + penalty, to_query)[:, :, 0]
        return weights


def _likeness(cosines: Floats) -> Floats:
    return np.exp(_KERNEL_SHARPNESS * (cosines - 1))


def _lift(predicted: Floats, share: Floats) -> Floats:
    """0 where a tag is predicted as often as it is used, and the logarithm of the ratio far above that."""
    return np.log((1 + predicted.clip(0) / share) / 2)

"""Tag suggestion and localisation by bipartite graph matching (Chu, Li and Chou 2011)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from vidtag import Candidates, Collection, Floats, Scores
from vidtag_plugins.refiners.shared.keyframes import each_video, shot_numbers
from vidtag_plugins.refiners.shared.options import require_positive, require_share
from vidtag_plugins.refiners.shared.ranks import alphabetical_columns
from vidtag_plugins.refiners.shared.similarity import GaussianKernel


@dataclass
class Bipartite:
    """Matches each shot's keyframes with tags, by the photos' looks and by how people tag.

    A shot's score for a tag is the weight of the edge that matched it, or 0.

    Args:
        visual: The share of an edge's weight that comes from visual similarity.
        rounds: How many matchings are made, each among the tags that are left.
    """

    visual: float = 0.5
    rounds: int = 3

    needs = ("photos", "time")

    def __post_init__(self) -> None:
        require_positive(self, "rounds")
        require_share(self, "visual")

    def fit(self, reference: Collection) -> "Bipartite":
        self.reference_, self.kernel_ = reference, GaussianKernel(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        values = np.zeros((len(queries), len(candidates)), np.float32)
        columns = alphabetical_columns(candidates.tags)
        for rows, video in each_video(queries):
            weights, shots = self._edges(video, candidates)[:, columns], shot_numbers(video)
            matches = [matching_scores(weights[shots == shot], self.rounds) for shot in range(shots[-1] + 1)]
            values[rows, columns] = np.array(matches)[shots]
        return Scores(values, "score", threshold=0.5)

    def _edges(self, video: Collection, candidates: Candidates) -> Floats:
        """Keyframes x tags, from 0 to 1. A tag that no photo carries has no edges."""
        photos = self.reference_.take(np.flatnonzero(self.reference_.rows_in(video) < 0))
        tags, own = photos.tag_matrix(candidates.tags), photos.tag_matrix(video.tags[0])
        cooccurrence = (own.T @ tags).toarray() / np.maximum(own.sum(axis=0), 1)[:, None]
        known = np.broadcast_to(tags.sum(axis=0) > 0, (len(video), len(candidates)))
        similarity = self.kernel_.tag_densities(video, candidates.tags, known)
        spread = np.ptp(similarity[known]) if known.any() else 0
        if spread:
            similarity = (similarity - similarity[known].min()) / spread
        return known * (self.visual * similarity + (1 - self.visual) * cooccurrence.max(axis=0, initial=0))


def matching_scores(weights: Floats, rounds: int) -> Floats:
    """For each tag, the weight of its edge in the best matching that used it."""
    scores, unmatched = np.zeros(weights.shape[1], np.float32), np.arange(weights.shape[1])
    for _ in range(min(rounds, len(unmatched))):
        keyframes, positions = linear_sum_assignment(weights[:, unmatched], maximize=True)
        scores[unmatched[positions]] = weights[keyframes, unmatched[positions]]
        unmatched = np.delete(unmatched, positions)
    return scores

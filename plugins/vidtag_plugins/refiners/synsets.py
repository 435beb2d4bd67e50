"""Visual synsets (Tsai, Jing, Liu, Rowley, Ioffe and Rehg 2011)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from vidtag import Candidates, Collection, Floats, Ints, Mask, Scores
from vidtag_plugins.indexes.kmeans import k_means
from vidtag_plugins.refiners.ridge import Ridge
from vidtag_plugins.refiners.shared.matrices import threshold_for_count
from vidtag_plugins.refiners.shared.options import require_not_negative, require_positive
from vidtag_plugins.refiners.shared.space import FeatureSpace, even_sample

_FEWEST_MEMBERS = 5
_MOST_SYNSETS_PER_TAG = 20
_AT_ONCE = 2048


@dataclass
class VisualSynsets:
    """Groups of photos that share a tag and a look. Each whose classifier accepts a picture lends its tags.

    Args:
        size: About how many photos make a synset.
        strictness: A classifier accepts a picture this many standard deviations above the photos' mean.
        seed: Starts k-means.
    """

    size: int = 25
    strictness: float = 2.0
    seed: int = 0

    needs = ("photos",)

    def __post_init__(self) -> None:
        require_positive(self, "size")
        require_not_negative(self, "strictness", "seed")

    def fit(self, reference: Collection) -> "VisualSynsets":
        self.reference_, self.vectors_ = reference, FeatureSpace.of(reference).block(reference).vectors
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        reference, tags = self.reference_, self.reference_.tag_matrix(candidates.tags)
        grouped, synsets = self._synsets(tags)
        # Ridge regression on 0 and 1 is a least-squares SVM, and one solve trains them all.
        classifiers, members = Ridge().fit(grouped), grouped.tag_matrix(synsets.tags)
        sample = reference.take(even_sample(len(reference), _AT_ONCE))
        sample_scores = classifiers.score(sample, synsets).values
        acceptance_thresholds = sample_scores.mean(axis=0) + self.strictness * sample_scores.std(axis=0)

        def annotate(items: Collection) -> Floats:
            accepted = classifiers.score(items, synsets).values > acceptance_thresholds
            return _synset_votes(accepted, members, tags, items.rows_in(reference))

        parts = np.split(np.arange(len(queries)), range(_AT_ONCE, len(queries), _AT_ONCE))
        threshold = threshold_for_count(tags.sum() * len(sample) / len(reference), annotate(sample))
        return Scores(np.vstack([annotate(queries.take(part)) for part in parts]), "score", threshold)

    def _synsets(self, tags: csr_array) -> tuple[Collection, Candidates]:
        """The photos with their synsets' names in place of their tags, and all those names."""
        groups = [group for rows in tags.T.tolil().rows for group in self._split(np.array(rows))]
        names = [str(number) for number in range(len(groups))]
        memberships: list[list[str]] = [[] for _ in self.reference_.ids]
        for name, group in zip(names, groups, strict=True):
            for row in group:
                memberships[row].append(name)
        return replace(self.reference_, tags=memberships), Candidates(names)

    def _split(self, rows: Ints) -> list[Ints]:
        """Cluster the rows of one tag's photos by their features, and drop the small clusters."""
        if len(rows) < _FEWEST_MEMBERS:
            return []
        count = min(round(len(rows) / self.size), _MOST_SYNSETS_PER_TAG)
        if count < 2:
            return [rows]
        _, labels = k_means(self.vectors_[rows], count, self.seed)
        return [rows[labels == label] for label in np.flatnonzero(np.bincount(labels) >= _FEWEST_MEMBERS)]


def _synset_votes(accepted: Mask, members: csr_array, tags: csr_array, query_rows: Ints) -> Floats:
    """Queries x tags: tf-idf, summed over the accepting synsets, without the query's own part in them."""
    voters = (accepted / members.sum(axis=0)).astype(np.float32)
    shares = voters @ (members.T @ tags).toarray()
    known = query_rows >= 0
    own_weight = members[query_rows[known]].multiply(voters[known]).sum(axis=1)
    shares[known] -= own_weight[:, None] * tags[query_rows[known]].toarray()
    shares[shares < 1e-6] = 0  # what rounding leaves of the query's own part
    return shares * np.log(1 + tags.shape[0] / np.maximum(tags.sum(axis=0), 1))

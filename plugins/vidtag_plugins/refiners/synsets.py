"""Visual synsets (Tsai, Jing, Liu, Rowley, Ioffe and Rehg 2011)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from vidtag import Candidates, Collection, Floats, Ints, Scores
from vidtag_plugins.indexes.kmeans import k_means
from vidtag_plugins.refiners.ridge import Ridge
from vidtag_plugins.refiners.shared.options import require_not_negative, require_positive
from vidtag_plugins.refiners.shared.space import Space, even_sample

_FEWEST_MEMBERS = 5
_MOST_A_TAG = 20
_AT_ONCE = 2048


@dataclass
class VisualSynsets:
    """Groups of photos that share a tag and a look. Each whose classifier accepts a picture lends its tags.

    Args:
        size: About how many photos make a synset.
        strictness: A classifier accepts a picture this many standard deviations above the photos' mean.
        seed: Starts k-means.
    """

    size: int = 50
    strictness: float = 1.5
    seed: int = 0

    needs = ("photos",)

    def __post_init__(self) -> None:
        require_positive(self, "size")
        require_not_negative(self, "strictness", "seed")

    def fit(self, reference: Collection) -> "VisualSynsets":
        self.reference_, self.vectors_ = reference, Space.of(reference).block(reference).vectors
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        reference, tags = self.reference_, self.reference_.tag_matrix(candidates.tags)
        synsets = [members for carriers in tags.T.tolil().rows for members in self._split(np.array(carriers))]
        names = Candidates([str(number) for number in range(len(synsets))])
        memberships: list[list[str]] = [[] for _ in reference.ids]
        for name, members in zip(names.tags, synsets, strict=True):
            for row in members:
                memberships[row].append(name)
        grouped = replace(reference, tags=memberships)
        # Ridge regression on 0 and 1 is a least-squares SVM, and one solve trains them all.
        classifiers, members = Ridge().fit(grouped), grouped.tag_matrix(names.tags)
        usual = classifiers.score(reference.take(even_sample(len(reference), _AT_ONCE)), names).values
        bars = usual.mean(axis=0) + self.strictness * usual.std(axis=0)
        values = np.empty((len(queries), len(candidates)), np.float32)
        for start in range(0, len(queries), _AT_ONCE):
            part = queries.take(range(start, min(start + _AT_ONCE, len(queries))))
            accepted = classifiers.score(part, names).values > bars
            values[start : start + _AT_ONCE] = _lent(accepted, members, tags, part.rows_in(reference))
        return Scores(values, "score", threshold=1.0, suggestion_threshold=2.0)

    def _split(self, carriers: Ints) -> list[Ints]:
        """One tag's photos, by their looks."""
        if len(carriers) < _FEWEST_MEMBERS:
            return []
        if (count := min(round(len(carriers) / self.size), _MOST_A_TAG)) < 2:
            return [carriers]
        _, labels = k_means(self.vectors_[carriers], count, self.seed)
        return [carriers[labels == label] for label in np.flatnonzero(np.bincount(labels) >= _FEWEST_MEMBERS)]


def _lent(accepted: Floats, members: csr_array, tags: csr_array, selves: Ints) -> Floats:
    """Queries x tags: tf-idf, summed over the accepting synsets, without the query's own part in them."""
    voters = (accepted / members.sum(axis=0)).astype(np.float32)
    shares = voters @ (members.T @ tags).toarray()
    known = selves >= 0
    own_say = members[selves[known]].multiply(voters[known]).sum(axis=1)
    shares[known] -= own_say[:, None] * tags[selves[known]].toarray()
    return np.maximum(shares, 0) * np.log(1 + tags.shape[0] / np.maximum(tags.sum(axis=0), 1))

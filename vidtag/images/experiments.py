"""The evaluation protocols for photos: which photos a refiner learns from, and which it is scored on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from vidtag.core.arrays import Floats, Ints, Mask
from vidtag.core.collection import Candidates, Collection
from vidtag.core.tags import tag_key
from vidtag.core.trial import Trial
from vidtag.images.vocabulary import common_tags
from vidtag.plugins.checked import CheckedRefiner
from vidtag.support.errors import VidtagError, unknown
from vidtag.support.parallel import batches

Protocol = Literal["whole", "split", "poster"]

SCORES_AT_ONCE = 20_000_000


@dataclass(frozen=True)
class Predictions:
    """A refiner's output on one split. Each array is test photos x concepts."""

    scores: Floats
    ranks: Ints
    """Each concept's rank in the whole vocabulary, from 1. Huge if the refiner found no evidence for it."""


@dataclass(frozen=True)
class Split:
    """The photos to learn from, and the photos to score with their ground truth."""

    name: str
    reference: Collection
    queries: Collection
    concepts: Sequence[str]
    truth: Mask

    def predict(self, refiner: CheckedRefiner, candidates: Candidates) -> Predictions:
        """Fit and score. The refiner sees the whole vocabulary, and is not told which tags are concepts."""
        refiner.fit(self.reference)
        columns = [candidates.tags.index(concept) for concept in self.concepts]
        size = len(self.queries) if refiner.whole_collection else max(1, SCORES_AT_ONCE // len(candidates))
        scores, ranks = [], []
        for rows in batches(range(len(self.queries)), size):
            values = refiner.score(self.queries.take(rows), candidates).values
            scores.append(values[:, columns])
            ranks.append(np.column_stack([_ranks(values, column) for column in columns]))
        return Predictions(np.concatenate(scores), np.concatenate(ranks))

    def trial(self, predictions: Predictions, keep: int) -> Trial:
        judged = np.ones_like(self.truth)
        given = self.queries.carries(self.concepts)
        chosen = predictions.ranks <= keep
        return Trial(self.name, self.concepts, predictions.scores, self.truth, judged, chosen, given)


@dataclass(frozen=True)
class Experiment:
    """How a data set is split. "whole" and "split" follow the survey, and "poster" the poster."""

    protocol: Protocol = "whole"
    seeds: int = 10
    user_tags: bool = False
    """Under the poster's protocol: whether photos carry their users' tags too."""

    def __post_init__(self) -> None:
        if self.protocol not in get_args(Protocol):
            raise unknown("protocol", self.protocol, get_args(Protocol))
        if self.user_tags and self.protocol != "poster":
            raise VidtagError("--user-tags goes with --protocol poster. The others always use those tags.")

    def splits(
        self,
        photos: Collection,
        labels: Mapping[str, Sequence[str]],
        vocabulary: Sequence[str],
        train_share: float,
    ) -> Iterator[Split]:
        labelled = np.array([photo in labels for photo in photos.ids])
        truths = with_labels(photos, labels)
        concepts = scored_concepts(truths, vocabulary)
        truth = truths.carries(concepts)
        if self.protocol == "whole":
            yield Split("whole set", photos, photos.take(np.flatnonzero(labelled)), concepts, truth[labelled])
            return
        for_training = for_testing = photos
        if self.protocol == "poster":
            for_testing = photos if self.user_tags else replace(photos, tags=[()] * len(photos))
            pairs = zip(truths.tags, for_testing.tags, strict=True)
            for_training = replace(photos, tags=[(*true_tags, *user_tags) for true_tags, user_tags in pairs])
        rows = np.flatnonzero(labelled)
        # Unlabelled photos can teach users' tags. When the labels are learned, they would be false negatives.
        extra_train = rows[:0] if self.protocol == "poster" else np.flatnonzero(~labelled)
        train_size = round(train_share * len(rows))
        if not 0 < train_size < len(rows):
            raise VidtagError("One labelled photo cannot be split. Label more, or use --protocol whole.")
        for seed in range(self.seeds):
            shuffled = np.random.default_rng(seed).permutation(rows)
            train, test = np.sort(shuffled[:train_size]), np.sort(shuffled[train_size:])
            reference = for_training.take(np.concatenate([train, extra_train]))
            yield Split(f"seed {seed}", reference, for_testing.take(test), concepts, truth[test])


def with_labels(photos: Collection, labels: Mapping[str, Sequence[str]]) -> Collection:
    """The photos with their true tags in place of their users'."""
    return replace(photos, tags=[labels.get(photo, ()) for photo in photos.ids])


def scored_concepts(truths: Collection, vocabulary: Sequence[str]) -> list[str]:
    """The words of the vocabulary that have ground truth."""
    labelled = set(map(tag_key, common_tags(truths)))
    if concepts := [word for word in vocabulary if tag_key(word) in labelled]:
        return concepts
    raise VidtagError(
        "No tag of the ground truth is in the vocabulary, so there is nothing to score. "
        "Lower --min-uses, change --filters, or give a --vocabulary."
    )


def _ranks(values: Floats, column: int) -> Ints:
    """One tag's rank in each photo. Ties go to the earlier column; a tie for last is not ranked at all."""
    own = values[:, column, None]
    ahead = np.count_nonzero(values[:, :column] >= own, axis=1)
    ahead += np.count_nonzero(values[:, column + 1 :] > own, axis=1)
    is_lowest = own[:, 0] == values.min(axis=1)
    is_tied = np.count_nonzero(values == own, axis=1) > 1
    return np.where(is_lowest & is_tied, np.iinfo(np.int32).max, ahead + 1).astype(np.int32)

"""How well scores rank the items for a tag, whatever the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from vidtag import Floats, Ints, Mask, Trial, ratio
from vidtag_plugins.evaluators._counting import cached_per_trial, total


@dataclass
class MeanAveragePrecision:
    """mAP: each tag's average precision over the labelled items of all trials, averaged over the tags."""

    meanings: ClassVar = {"map": "how well scores rank each labelled tag's items, whatever the threshold"}
    better: ClassVar = {"map": "higher"}

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        return {"map": _mean_average_precision(list(map(_cells_of_all_tags, trials)))}


@dataclass
class OwnTagAveragePrecision:
    """mAP of the videos' own tags alone."""

    subject = "video"
    meanings: ClassVar = {"own_tag_map": "how well scores rank each own tag's moments"}
    better: ClassVar = {"own_tag_map": "higher"}

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        return {"own_tag_map": _mean_average_precision(list(map(_cells_of_own_tags, trials)))}


class _Cells(NamedTuple):
    """A trial's tags, how often each is there, and the column, score and truth of each scored cell."""

    tags: Sequence[str]
    positives: dict[str, int]
    columns: Ints
    scores: Floats
    truth: Mask

    @classmethod
    def of(cls, trial: Trial, counted: Mask) -> "_Cells":
        counts = (trial.truth & counted).sum(axis=0).tolist()
        positives = {tag: count for tag, count in zip(trial.tags, counts, strict=True) if count}
        scored = counted & np.isfinite(trial.scores)
        used, columns = np.unique(scored.nonzero()[1], return_inverse=True)
        tags = [trial.tags[column] for column in used.tolist()]
        return cls(tags, positives, columns, trial.scores[scored], trial.truth[scored])


@cached_per_trial
def _cells_of_all_tags(trial: Trial) -> _Cells:
    # A word of a video that is labelled only where it is visible would rank perfectly.
    return _Cells.of(trial, trial.fully_labelled if trial.labels else trial.judged)


@cached_per_trial
def _cells_of_own_tags(trial: Trial) -> _Cells:
    return _Cells.of(trial, trial.labelled & trial.given)


def _mean_average_precision(by_trial: Sequence[_Cells]) -> float | None:
    positives = total(cells.positives for cells in by_trial)
    if not positives:
        return None
    tag_numbers = {tag: number for number, tag in enumerate(positives)}
    parts = []
    for cells in by_trial:
        tags = np.array([tag_numbers.get(tag, -1) for tag in cells.tags], dtype=np.intp)[cells.columns]
        parts.append((tags[tags >= 0], cells.scores[tags >= 0], cells.truth[tags >= 0]))
    tags, scores, truth = map(np.concatenate, zip(*parts, strict=True))
    # A positive without a score is never retrieved: it counts here, and adds no precision.
    precisions = _summed_precisions(tags, scores, truth, len(positives)) / list(positives.values())
    return ratio(precisions.sum(), len(precisions))


def _summed_precisions(tags: Ints, scores: Floats, truth: Mask, count: int) -> Floats:
    """For each tag, the sum of the precision at its positives. Tied items are retrieved together."""
    if not len(tags):
        return np.zeros(count)
    order = np.lexsort((-scores, tags))
    tags, scores, hits = tags[order], scores[order], np.r_[0, truth[order].cumsum()]
    ends = np.flatnonzero(np.r_[(np.diff(tags) != 0) | (np.diff(scores) != 0), True]) + 1
    starts = np.searchsorted(tags, tags[ends - 1])
    precision = (hits[ends] - hits[starts]) / (ends - starts)
    return np.bincount(tags[ends - 1], precision * np.diff(hits[ends], prepend=0), count).astype(float)

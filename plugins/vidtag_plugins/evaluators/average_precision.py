"""How well scores rank the items for a tag, whatever the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vidtag import Floats, Ints, Mask, Trial, ratio
from vidtag_plugins.evaluators._counting import cached_per_trial, total


@dataclass
class MeanAveragePrecision:
    """mAP: each tag's average precision over the judged items of all trials, averaged over the tags."""

    meanings: ClassVar = {
        "map": "how well scores rank each tag's items, whatever the threshold",
    }

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        positives = total(map(_positives, trials))
        if not positives:
            return {"map": None}
        tag_numbers = {tag: number for number, tag in enumerate(positives)}
        parts = []
        for trial in trials:
            columns, scores, truth = _scored_cells(trial)
            tags = np.array([tag_numbers.get(tag, -1) for tag in trial.tags], dtype=np.intp)[columns]
            parts.append((tags[tags >= 0], scores[tags >= 0], truth[tags >= 0]))
        tags, scores, truth = map(np.concatenate, zip(*parts, strict=True))
        # A positive without a score is never retrieved: it counts here, and adds no precision.
        precisions = _summed_precisions(tags, scores, truth, len(positives)) / list(positives.values())
        return {"map": ratio(precisions.sum(), len(precisions))}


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


@cached_per_trial
def _positives(trial: Trial) -> dict[str, int]:
    counts = (trial.truth & trial.judged).sum(axis=0).tolist()
    return {tag: count for tag, count in zip(trial.tags, counts, strict=True) if count}


@cached_per_trial
def _scored_cells(trial: Trial) -> tuple[Ints, Floats, Mask]:
    """The column, score and truth of each cell that is judged and has a score."""
    cells = trial.judged & np.isfinite(trial.scores)
    return cells.nonzero()[1], trial.scores[cells], trial.truth[cells]

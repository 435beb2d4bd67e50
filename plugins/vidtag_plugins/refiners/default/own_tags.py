"""Fitting what decides a video's own tag as a whole: two thresholds, and the second look's weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vidtag import Floats, Ints, LabelledVideo, Mask
from vidtag_plugins.refiners.default.context import THRESHOLD, sigmoid
from vidtag_plugins.refiners.default.evidence import Evidence
from vidtag_plugins.refiners.default.regression import FEWEST_ANSWERS, regress
from vidtag_plugins.refiners.default.second_look import DOUBT

ABSENT_DENIED = 0.7
"""The share of absent tags that stay below the threshold for `unsure`."""
ABSENT_UNCLAIMED = 0.95
"""The share that stay below that of a sighting."""


@dataclass(frozen=True)
class OwnTags:
    """One video's own tags: their signals on every keyframe, and their labels."""

    signals: Mapping[str, Floats]
    """Keyframes x candidates."""
    rows: Ints
    columns: Ints
    visible: Mask
    close_ups: Floats
    """For each label, the appearance of its close-up. NaN where it was not in doubt."""

    @classmethod
    def of(cls, video: LabelledVideo, evidence: Evidence, signals: Mapping[str, Floats]) -> "OwnTags":
        is_own = np.array([group == "own" for group in video.groups], bool)[video.columns]
        rows, columns = video.rows[is_own], video.columns[is_own]
        close_ups = np.full(len(rows), np.nan)
        if "appearance" in signals:
            doubtful = np.abs(signals["appearance"][rows, columns]) < DOUBT
            close_ups[doubtful] = evidence.close_ups(rows[doubtful], columns[doubtful])
        return cls(signals, rows, columns, video.visible[is_own], close_ups)

    def logits(self, weights: Mapping[str, float]) -> Floats:
        return np.sum([weight * self.signals[name] for name, weight in weights.items()], axis=0)

    @property
    def absent(self) -> Ints:
        """The tags that are labelled absent throughout. One with fewer labels was in doubt somewhere."""
        columns, counts = np.unique(self.columns, return_counts=True)
        return np.setdiff1d(columns[counts == counts.max(initial=0)], self.columns[self.visible])


def fit_thresholds(videos: Sequence[OwnTags], weights: Mapping[str, float]) -> dict[str, Any]:
    """The probabilities that a tag's best keyframe needs to be `unsure`, and to be a sighting."""
    best = np.concatenate([video.logits(weights).max(axis=0)[video.absent] for video in videos])
    if len(best) < FEWEST_ANSWERS:
        return {}
    unsure, sighting = np.quantile(sigmoid(best), [ABSENT_DENIED, ABSENT_UNCLAIMED]).round(3).tolist()
    return {"unsure": unsure, "sighting": max(sighting, THRESHOLD)}


def fit_second_look(videos: Sequence[OwnTags], weights: Mapping[str, float]) -> dict[str, Any]:
    """The weights that `look_again` takes, if enough labels have a close-up."""
    first = np.concatenate([video.logits(weights)[video.rows, video.columns] for video in videos])
    close_ups = np.concatenate([video.close_ups for video in videos])
    looked = ~np.isnan(close_ups)
    visible = np.concatenate([video.visible for video in videos])[looked]
    if min(visible.sum(), (~visible).sum()) < FEWEST_ANSWERS:
        return {}
    ones = np.ones(len(visible))
    table = np.column_stack([ones, first[looked], close_ups[looked]])
    return {"second_look": regress(table, visible, ones, offset=0 * ones).round(4).tolist()}

"""Chooses the thresholds at which a method is measured, and remakes its trials at each."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from vidtag.core.result import Scale
from vidtag.core.trial import Trial
from vidtag.evaluation.trials import video_trial
from vidtag.scoring.verdicts import at_threshold
from vidtag.support.errors import VidtagError

TABLE_THRESHOLDS = {"probability": (0.3, 0.5, 0.7, 0.8, 0.9), "votes": (1, 3, 5, 7, 11)}
EXTRA_PLOT_THRESHOLDS = {"probability": (0.1, 0.2, 0.4, 0.6, 0.95), "votes": (2, 4, 6, 9)}
MOST_THRESHOLDS = 50
_QUANTILES = (0.5, 0.75, 0.9, 0.95, 0.99)


def parse_thresholds(given: str | Sequence[float]) -> list[float]:
    numbers = given.replace(",", " ").split() if isinstance(given, str) else given
    try:
        values = sorted({float(number) for number in numbers})
        if all(map(isfinite, values)) and len(values) <= MOST_THRESHOLDS:
            return values
    except ValueError:
        pass
    raise VidtagError(
        f"Cannot use the thresholds {given!r}. Give up to {MOST_THRESHOLDS}, such as 0.5,0.7,0.9."
    )


def suitable_thresholds(trials: Sequence[Trial], scale: Scale, asked: Sequence[float]) -> list[float]:
    """The `asked` thresholds that lie on the scale, or else its usual ones, or else score quantiles."""
    if on_scale := [threshold for threshold in asked if _is_on_scale(threshold, scale)]:
        return on_scale
    if scale in TABLE_THRESHOLDS:
        return list(TABLE_THRESHOLDS[scale])
    scores = np.concatenate([trial.scores[np.isfinite(trial.scores)] for trial in trials])
    if not scores.size:
        return []
    return sorted({float(f"{quantile:.3g}") for quantile in np.quantile(scores, _QUANTILES)})


def _is_on_scale(threshold: float, scale: Scale) -> bool:
    if scale == "probability":
        return 0 < threshold < 1
    if scale == "votes":
        return threshold >= 1
    return True


def trial_at(trial: Trial, threshold: float) -> Trial:
    """The trial as it would be if its result had been made at this threshold."""
    assert trial.result and trial.labels
    # Most words of a large vocabulary never reach the threshold, and skipping them saves most of the time.
    reaching = tuple(tag for tag in trial.result.near_misses if (tag.best_score or 0) >= threshold)
    result = at_threshold(replace(trial.result, near_misses=reaching), threshold)
    return video_trial(trial.name, trial.labels, result)

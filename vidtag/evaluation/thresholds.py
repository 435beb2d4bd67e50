"""The thresholds at which a method is worth measuring, and its trials at each."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from vidtag.core.result import Scale
from vidtag.core.trial import Trial
from vidtag.evaluation.trials import video_trial
from vidtag.scoring.verdicts import at_threshold
from vidtag.support.errors import VidtagError

TABULATED = {"probability": (0.3, 0.5, 0.7, 0.8, 0.9), "votes": (1, 3, 5, 7, 11)}
PLOTTED = {"probability": (0.1, 0.2, 0.4, 0.6, 0.95), "votes": (2, 4, 6, 9)}
"""Further points for the curves."""
MOST_THRESHOLDS = 50
_QUANTILES = (0.5, 0.75, 0.9, 0.95, 0.99)


def parse_thresholds(given: str | Sequence[float]) -> list[float]:
    try:
        values = sorted(
            {float(x) for x in (given.replace(",", " ").split() if isinstance(given, str) else given)}
        )
        if all(map(isfinite, values)) and len(values) <= MOST_THRESHOLDS:
            return values
    except ValueError:
        pass
    raise VidtagError(
        f"Cannot use the thresholds {given!r}. Give up to {MOST_THRESHOLDS}, such as 0.5,0.7,0.9."
    )


def suitable_thresholds(trials: Sequence[Trial], scale: Scale, asked: Sequence[float]) -> list[float]:
    """Those asked for that lie on the scorer's scale, or else the scale's usual ones."""
    fitting = [t for t in asked if {"probability": 0 < t < 1, "votes": t >= 1, "score": True}[scale]]
    if usual := fitting or TABULATED.get(scale):
        return list(usual)
    scores = np.concatenate([trial.scores[np.isfinite(trial.scores)] for trial in trials])
    return sorted({float(f"{q:.3g}") for q in np.quantile(scores, _QUANTILES)}) if scores.size else []


def trial_at(trial: Trial, threshold: float) -> Trial:
    assert trial.result and trial.labels
    # Most of a large vocabulary is nowhere near, and would take most of the time.
    hopeful = tuple(tag for tag in trial.result.near_misses if (tag.best_score or 0) >= threshold)
    result = at_threshold(replace(trial.result, near_misses=hopeful), threshold)
    return video_trial(trial.name, trial.labels, result)

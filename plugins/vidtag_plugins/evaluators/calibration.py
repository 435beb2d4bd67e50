"""How well probabilities agree with how often they are right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vidtag import Floats, Trial, ratio
from vidtag_plugins.evaluators._counting import cached_per_trial

BANDS = 5


@dataclass
class Calibration:
    """Of the own tags' probabilities in each band of 0.2, the share that is right."""

    subject = "video"
    meanings: ClassVar = {
        "calibration_error": "mean gap between probability and share right; lower is better",
    }
    better: ClassVar = {"calibration_error": "lower"}

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        counts, right, expected = sum(map(_by_band, trials), np.zeros((3, BANDS)))
        figures = {"calibration_error": ratio(np.abs(right - expected).sum(), counts.sum())}
        for band in range(BANDS):
            name = f"calibration_{band / BANDS:.1f}_{(band + 1) / BANDS:.1f}"
            figures |= {name: ratio(right[band], counts[band]), f"{name}_count": int(counts[band])}
        return figures


@cached_per_trial
def _by_band(trial: Trial) -> Floats:
    """The number of scores in each band, the number that are right, and their sum."""
    assert trial.result
    cells = trial.given & trial.labelled & np.isfinite(trial.scores) & (trial.result.scale == "probability")
    scores = trial.scores[cells]
    bands = (scores * BANDS).astype(int).clip(0, BANDS - 1)
    return np.array([np.bincount(bands, weights, BANDS) for weights in (None, trial.truth[cells], scores)])

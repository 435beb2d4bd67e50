"""F-scores of the tags that are chosen for photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidtag import Mask, Trial, ratio


@dataclass
class FScores:
    """The F-score of the tags kept: averaged over tags, averaged over photos, and pooled.

    The survey calls the second one "micro". A tag or photo that is neither labelled nor chosen
    has no F-score, and is left out of the average.
    """

    subject = "photos"

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        pairs = [(trial.right, trial.wrong | trial.missed) for trial in trials]
        return {
            "macro_f": _mean_f(pairs, axis=0),
            "image_f": _mean_f(pairs, axis=1),
            "pooled_f": _mean_f(pairs, axis=None),
        }


def _mean_f(pairs: Sequence[tuple[Mask, Mask]], axis: int | None) -> float | None:
    total, count = 0.0, 0
    for right, errors in pairs:
        twice_right = 2 * np.atleast_1d(right.sum(axis))
        denominators = twice_right + errors.sum(axis)
        total += (twice_right[denominators > 0] / denominators[denominators > 0]).sum()
        count += int(np.count_nonzero(denominators))
    return ratio(total, count)

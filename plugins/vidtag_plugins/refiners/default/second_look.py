"""A second look at a doubtful tag: its likeliest keyframes are cropped to it, and scored again."""

from collections.abc import Sequence

import numpy as np

from vidtag import Floats, Ints
from vidtag_plugins.refiners.default.context import logit_of
from vidtag_plugins.refiners.default.evidence import Evidence

KEYFRAMES = 3
"""The most that one tag gets, however long the video is."""
DOUBT = 2.2
"""Log-odds within this of zero are doubtful: a probability from 0.1 to 0.9."""

_ROUNDING = 0.01


def look_again(logits: Floats, evidence: Evidence, weights: Sequence[float], unsure: float | None) -> Floats:
    """The logits, revised for the own tags whose best is doubtful.

    `weights` are a bias, and those of the first logit and of the close-up's appearance. A crop may
    have missed the thing, so it never takes a keyframe below the probability `unsure`.
    """
    is_doubtful = evidence.is_own & ~evidence.describes_whole & (np.abs(logits.max(axis=0)) < DOUBT)
    pairs = [
        (row, column)
        for column in np.flatnonzero(is_doubtful)
        for row in np.argsort(-logits[:, column], kind="stable")[:KEYFRAMES]
        if logits[row, column] > -DOUBT
    ]
    if not pairs:
        return logits
    rows, columns = np.transpose(pairs)
    second = weights[0] + weights[1] * logits[rows, columns] + weights[2] * evidence.close_ups(rows, columns)
    if unsure:
        least = logit_of(unsure) + _ROUNDING
        second = np.maximum(second, np.minimum(logits[rows, columns], least))
    return with_revisions(logits, rows, columns, second)


def with_revisions(logits: Floats, rows: Ints, columns: Ints, second: Floats) -> Floats:
    """The logits, with `second` for these pairs where it is not NaN."""
    looked = ~np.isnan(second)
    revised = logits.copy()
    for column in np.unique(columns[looked]):
        own = looked & (columns == column)
        if logits[:, column].argmax() in rows[own]:
            # The other keyframes were less likely than the best, and stay so.
            revised[:, column] = np.minimum(logits[:, column], second[own].max())
        revised[rows[own], column] = second[own]
    return revised

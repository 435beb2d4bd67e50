"""A second look at a doubtful tag: its likeliest keyframes are cropped to it, and scored again."""

from collections.abc import Sequence

import numpy as np

from vidtag import Floats
from vidtag_plugins.refiners.default.evidence import Evidence

KEYFRAMES = 3
"""The most that one tag gets, however long the video is."""
DOUBT = 2.2
"""Log-odds within this of zero are doubtful: a probability from 0.1 to 0.9."""


def look_again(logits: Floats, evidence: Evidence, columns: slice, weights: Sequence[float]) -> Floats:
    """The logits of the candidates in `columns`, revised for the own tags whose best is doubtful.

    `weights` are a bias, and those of the first logit and of the close-up's appearance.
    """
    can_be_cropped = evidence.is_own & ~evidence.describes_whole
    is_doubtful = can_be_cropped[columns] & (np.abs(logits.max(axis=0)) < DOUBT)
    pairs = [
        (row, column)
        for column in np.flatnonzero(is_doubtful)
        for row in np.argsort(-logits[:, column], kind="stable")[:KEYFRAMES]
        if logits[row, column] > -DOUBT
    ]
    if not pairs:
        return logits
    rows, places = np.transpose(pairs)
    close_ups = evidence.close_ups(rows, places + columns.start)
    second = weights[0] + weights[1] * logits[rows, places] + weights[2] * close_ups
    looked = ~np.isnan(second)
    revised = logits.copy()
    for place in np.unique(places[looked]):
        own = looked & (places == place)
        # The other keyframes were less likely than these, and stay so.
        revised[:, place] = np.minimum(logits[:, place], second[own].max())
        revised[rows[own], place] = second[own]
    return revised

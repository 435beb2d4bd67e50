"""Tells a change of exposure from a change of shot. On a plain scene, the network takes it for a dissolve."""

import numpy as np
from numpy.typing import NDArray

# As logarithms of a ratio of brightness.
_GAINS = (0.1, 1.1)
_TOLERANCE = 0.12
_LEAST_TEXTURE = 0.03

_COLOUR_LEVELS = 8
_LEAST_SHARE = 0.55


def is_exposure_change(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> bool:
    """Whether most of two thumbnails is one picture, brighter in one of them. Plain cards are not."""
    old, new = (np.log(thumbnail[0].clip(16) - 8.0) for thumbnail in (before, after))
    gain = np.median(new - old)
    same_colour = np.abs(before[1:].astype(np.int16) - after[1:]).max(axis=0) < _COLOUR_LEVELS
    same = same_colour & (np.abs(new - old - gain) < _TOLERANCE)
    if not (_GAINS[0] < abs(gain) < _GAINS[1] and same.mean() >= _LEAST_SHARE):
        return False
    return bool(min(old[same].std(), new[same].std()) >= _LEAST_TEXTURE)

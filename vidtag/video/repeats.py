"""Recognises a picture that a video has shown before, so that its vectors need not be made again."""

from __future__ import annotations

from collections import OrderedDict
from itertools import count

import numpy as np
from PIL import Image as Pillow

from vidtag.core.arrays import Floats, Image
from vidtag.video.changes import exposure_gain

_REMEMBERED = 32
_NOISE_LEVELS = {(24, 14): 10, (128, 72): 28}
"""By size. A faint object shows at the first, and another word on a slide at the second."""
_LARGEST_GAIN = 1.25


class RecentPictures:
    """Numbers distinct pictures from 0, and remembers the last few."""

    def __init__(self) -> None:
        self._known: OrderedDict[int, list[Floats]] = OrderedDict()
        self._numbers = count()

    def identify(self, picture: Image) -> tuple[int, bool]:
        """The picture's number, and whether it is new. Noise and a little exposure do not make it so."""
        whole = Pillow.fromarray(picture)
        reduced: list[Floats] = [
            np.asarray(whole.resize(size, Pillow.Resampling.BOX), np.float32) + 1 for size in _NOISE_LEVELS
        ]
        for number, earlier in reversed(self._known.items()):
            if all(map(_is_same, reduced, earlier, _NOISE_LEVELS.values())):
                self._known.move_to_end(number)
                return number, False
        number = next(self._numbers)
        self._known[number] = reduced
        if len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return number, True


def _is_same(picture: Floats, other: Floats, noise: float) -> bool:
    gain = np.clip(exposure_gain(picture[..., 1], other[..., 1]), 1 / _LARGEST_GAIN, _LARGEST_GAIN)
    return bool(np.abs(picture - np.minimum(gain * other, 256)).max() <= noise)

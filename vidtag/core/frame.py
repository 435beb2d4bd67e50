"""What a shot detector is given, and what it answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vidtag.core.arrays import Image


@dataclass(frozen=True)
class Transition:
    """A change of shot. A cut has only `start`, the time of the new shot's first frame.

    A dissolve or fade lasts until `end`. The shots meet in its middle, and keyframes keep clear of it.
    """

    start: float
    end: float | None = None

    @property
    def boundary(self) -> float:
        """Where the shots meet, to the millisecond."""
        return round(float(self.start if self.end is None else (self.start + self.end) / 2), 3)


class Frame:
    """One decoded frame. Keep its thumbnail for as long as you like, but only a few frames at a time."""

    def __init__(self, time: float, thumbnail: NDArray[np.uint8], render: Callable[[], Image]) -> None:
        self.time = time
        """Seconds since the first frame, to the millisecond."""
        self.thumbnail = thumbnail
        """Y, U and V planes of 36 x 64, as stored: not turned upright. Black is 16 and white is 235.

        Like the picture, it leaves out the black or blurred sides of a vertical video.
        """
        self._picture: Image | Callable[[], Image] = render

    def picture(self) -> Image:
        """Upright RGB, at most 360 pixels on its short side. It costs as much as decoding the frame did."""
        if callable(self._picture):
            self._picture = self._picture()  # This also lets the full-size frame go.
        return self._picture

    @property
    def blank(self) -> bool:
        """Whether it is black, or one flat grey or white."""
        luma, colour = self.thumbnail[0], self.thumbnail[1:]
        brightest = int(luma.max())
        if brightest - int(luma.min()) > 8:
            return False
        return brightest <= 28 or (int(colour.min()) >= 122 and int(colour.max()) <= 134)

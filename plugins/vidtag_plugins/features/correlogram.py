"""The colour autocorrelogram (Huang et al. 1997), in HSV."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vidtag import Floats, Image, Mask
from vidtag_plugins.features.pictures import of_area

_PIXELS = 96 * 96
_DISTANCES = (1, 3, 5, 7)
_HUES, _LEVELS, _GREYS = 5, 3, 5
_COLOURS = _HUES * _LEVELS * _LEVELS + _GREYS
_FAINT = 40
"""Below this saturation or value, of 255, a pixel's hue is mostly noise."""


@dataclass
class Correlogram:
    """50 values: for 45 colours and 5 greys, the chance that a pixel near one of that colour has it too."""

    metric = "cosine"
    thread_safe = True

    def embed_images(self, images: Sequence[Image]) -> Floats:
        quantised = (_quantised(of_area(image, _PIXELS)) for image in images)
        return np.array([autocorrelogram(colours) for colours in quantised], np.float32)


def autocorrelogram(colours: Image) -> Floats:
    """For each colour number, the mean over the distances of the chance that it is found again."""
    height, width = colours.shape
    reach = max(_DISTANCES)
    padded = np.pad(colours, reach, constant_values=_COLOURS)
    around = np.lib.stride_tricks.sliding_window_view(padded, (height, width))
    steps = np.abs(np.arange(-reach, reach + 1))
    chances = np.zeros(_COLOURS)
    for distance in _DISTANCES:
        ring = around[np.maximum.outer(steps, steps) == distance]
        same_colour = _count_by_colour(colours, ring == colours)
        within_picture = _count_by_colour(colours, ring != _COLOURS)
        chances += same_colour / np.maximum(within_picture, 1)
    return chances / len(_DISTANCES)


def _count_by_colour(colours: Image, neighbours: Mask) -> Floats:
    """For each colour, how many neighbours of its pixels are marked in neighbours x height x width."""
    per_pixel = neighbours.sum(axis=0, dtype=np.uint8)
    return np.asarray(np.bincount(colours.ravel(), per_pixel.ravel(), _COLOURS), np.float64)


def _quantised(image: Image) -> Image:
    """Each pixel's colour number. The greys come first."""
    hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL).astype(np.int16)
    hue, saturation, value = np.moveaxis(hsv, 2, 0)
    sector = (hue * _HUES + 128) // 256 % _HUES  # centred on red, which would else fall in two
    vividness, lightness = ((level - _FAINT) * _LEVELS // (256 - _FAINT) for level in (saturation, value))
    colour = _GREYS + (sector * _LEVELS + vividness) * _LEVELS + lightness
    return np.where(np.minimum(saturation, value) < _FAINT, value * _GREYS // 256, colour).astype(np.uint8)

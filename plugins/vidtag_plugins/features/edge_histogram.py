"""The MPEG-7 edge histogram descriptor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidtag import Floats, Image
from vidtag_plugins.features.pictures import grey, square

_GRID, _BLOCKS = 4, 8
"""Regions along a side, and blocks along a region's: 1,024 blocks in all, for the standard's 1,100."""
_LEAST_STRENGTH = 11
_ROOT_2 = math.sqrt(2)
_FILTERS = np.array(
    [[1, -1, 1, -1], [1, 1, -1, -1], [_ROOT_2, 0, 0, -_ROOT_2], [0, _ROOT_2, -_ROOT_2, 0], [2, -2, -2, 2]]
)
"""Vertical, horizontal, 45 degrees, 135 degrees and undirected, over a block's quarters in reading order."""


@dataclass
class EdgeHistogram:
    """80 values: the share of blocks with each of five kinds of edge, in each region of a 4 x 4 grid."""

    metric = "l1"
    thread_safe = True

    def embed_images(self, images: Sequence[Image]) -> Floats:
        return np.array([_histogram(image) for image in images], np.float32)


def _histogram(image: Image) -> Floats:
    quarters = grey(square(image, _GRID * _BLOCKS * 2)).reshape(_GRID, _BLOCKS, 2, _GRID, _BLOCKS, 2)
    blocks = quarters.transpose(0, 3, 1, 4, 2, 5).reshape(_GRID * _GRID, _BLOCKS * _BLOCKS, 4)
    strengths = np.abs(blocks @ _FILTERS.T)
    kinds = np.where(strengths.max(axis=2) >= _LEAST_STRENGTH, strengths.argmax(axis=2), -1)
    return (kinds[..., None] == np.arange(len(_FILTERS))).mean(axis=1).ravel()

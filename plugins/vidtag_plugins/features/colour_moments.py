"""Block colour moments, as in NUS-WIDE (Chua et al. 2009)."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vidtag import Floats, Image
from vidtag_plugins.features.pictures import square

_GRID, _CELL = 5, 24


@dataclass
class ColourMoments:
    """225 values: the mean, deviation and skew of L, a and b in each cell of a 5 x 5 grid."""

    metric = "l2"
    thread_safe = True

    def embed_images(self, images: Sequence[Image]) -> Floats:
        return np.array([_moments(image) for image in images], np.float32)


def _moments(image: Image) -> Floats:
    lab = cv2.cvtColor(square(image, _GRID * _CELL) / np.float32(255), cv2.COLOR_RGB2Lab)
    cells = lab.reshape(_GRID, _CELL, _GRID, _CELL, 3).transpose(0, 2, 4, 1, 3).reshape(-1, _CELL * _CELL)
    means = cells.mean(axis=1, dtype=np.float64)
    centred = cells - means[:, None]
    squares = centred * centred
    deviations = np.sqrt(squares.mean(axis=1))
    skews = np.cbrt((squares * centred).mean(axis=1))
    return np.stack([means, deviations, skews], axis=1).ravel()

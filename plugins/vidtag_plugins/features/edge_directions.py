"""The edge direction histogram, as in NUS-WIDE (Chua et al. 2009)."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vidtag import Floats, Image
from vidtag_plugins.features.pictures import grey, of_area

_PIXELS, _DIRECTIONS = 128 * 128, 72
_WEAK, _STRONG, _STEEPEST = 50, 150, 4 * 255


@dataclass
class EdgeDirections:
    """75 values: the share of edges in 72 directions, of pixels without an edge, and edge strength."""

    metric = "l2"
    thread_safe = True

    def embed_images(self, images: Sequence[Image]) -> Floats:
        return np.array([_histogram(image) for image in images], np.float32)


def _histogram(image: Image) -> Floats:
    across, down = cv2.spatialGradient(grey(of_area(image, _PIXELS)))
    edges = cv2.Canny(across, down, _WEAK, _STRONG, L2gradient=True) > 0
    if not edges.any():
        return np.concatenate([np.zeros(_DIRECTIONS), [1, 0, 0]])
    gradients = across[edges] + 1j * down[edges]
    # The bins are centred on their directions, so that the many level and upright edges each stay in one.
    bins = np.rint(np.angle(gradients) * _DIRECTIONS / (2 * np.pi)).astype(np.intp) % _DIRECTIONS
    strengths = np.abs(gradients) / _STEEPEST
    shares = np.bincount(bins, minlength=_DIRECTIONS) / len(bins)
    return np.concatenate([shares, [1 - edges.mean(), strengths.mean(), strengths.std()]])

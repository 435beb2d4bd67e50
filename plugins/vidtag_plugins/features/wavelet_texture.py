"""Wavelet texture, as in NUS-WIDE (Chua et al. 2009)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidtag import Floats, Image
from vidtag_plugins.features.pictures import grey, square

_SIDE, _LEVELS = 128, 3


@dataclass
class WaveletTexture:
    """128 values: the strength of each band of a Haar wavelet pyramid and tree, and its deviation."""

    metric = "l2"
    thread_safe = True

    def embed_images(self, images: Sequence[Image]) -> Floats:
        pictures = np.array([grey(square(image, _SIDE)) for image in images], np.float32)
        # The pyramid splits only the smooth band again; the tree splits all but the diagonal one.
        return np.hstack([*_statistics(pictures, branches=1), *_statistics(pictures, branches=3)])


def _statistics(pictures: Floats, branches: int) -> list[Floats]:
    """The mean and the deviation of each band's absolute coefficients, level by level."""
    statistics = []
    parents = pictures[:, None]
    for _ in range(_LEVELS):
        bands = _haar(parents)
        magnitudes = np.abs(bands).reshape(len(pictures), 4 * parents.shape[1], -1)
        statistics += [magnitudes.mean(axis=2), magnitudes.std(axis=2)]
        parents = bands[:, :, :branches].reshape(len(pictures), -1, *bands.shape[-2:])
    return statistics


def _haar(planes: Floats) -> Floats:
    """From ... x height x width to ... x (smooth, horizontal, vertical, diagonal) x half of each."""
    top_left, top_right = planes[..., ::2, ::2], planes[..., ::2, 1::2]
    bottom_left, bottom_right = planes[..., 1::2, ::2], planes[..., 1::2, 1::2]
    smooth = top_left + top_right + bottom_left + bottom_right
    horizontal = top_left + top_right - bottom_left - bottom_right
    vertical = top_left - top_right + bottom_left - bottom_right
    diagonal = top_left - top_right - bottom_left + bottom_right
    return np.stack([smooth, horizontal, vertical, diagonal], axis=-3) / 2

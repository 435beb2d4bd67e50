"""GIST (Oliva and Torralba 2001), with the constants of LabelMe's LMgist."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import fft

from vidtag import Floats, Image
from vidtag_plugins.features.pictures import grey, square

_SIDE, _GRID, _ORIENTATIONS = 128, 4, 8
_WHITENING_MARGIN, _FILTER_MARGIN = 5, 32
_STRIDES = (1, 1, 2, 4)
"""One for each scale. A coarse filter passes only low frequencies, so fewer pixels will do."""


@dataclass
class Gist:
    """512 values: the energy of 32 Gabor filters in each cell of a 4 x 4 grid, which sketch the scene."""

    metric = "l2"
    thread_safe = True

    def embed_images(self, images: Sequence[Image]) -> Floats:
        return np.array([_gist(image) for image in images], np.float32)


def _gist(image: Image) -> Floats:
    spectrum = fft.fft2(np.pad(_whitened(grey(square(image, _SIDE))), _FILTER_MARGIN, "symmetric"))
    energies = []
    for scale, stride in enumerate(_STRIDES):
        side, margin, cell = len(spectrum) // stride, _FILTER_MARGIN // stride, _SIDE // _GRID // stride
        low = fft.ifftshift(np.arange(side) - side // 2)
        responses = spectrum[np.ix_(low, low)] * _gabors(scale)
        for axis in (2, 1):  # one at a time, so that the margin is not transformed twice
            responses = fft.ifft(responses, axis=axis, overwrite_x=True)
            responses = responses.take(range(margin, side - margin), axis)
        cells = np.abs(responses).reshape(_ORIENTATIONS, _GRID, cell, _GRID, cell)
        energies.append(cells.mean(axis=2).mean(axis=3) / stride**2)
    return np.ravel(energies)


def _whitened(picture: Image) -> Floats:
    """The picture without its slow changes of brightness and of contrast."""
    stretched = (picture - picture.min()) * np.float32(255 / max(int(np.ptp(picture)), 1))
    logs = np.pad(np.log1p(stretched), _WHITENING_MARGIN, "symmetric")
    details = logs - _blurred(logs)
    inside = slice(_WHITENING_MARGIN, -_WHITENING_MARGIN)
    return (details / (0.2 + np.sqrt(np.abs(_blurred(details**2)))))[inside, inside]


def _blurred(plane: Floats) -> Floats:
    cycles = fft.fftfreq(len(plane), 1 / len(plane))
    gains = np.exp(-(cycles**2) * np.log(2) / 4**2).astype(np.float32)
    return fft.irfft2(fft.rfft2(plane) * np.outer(gains, gains[: len(plane) // 2 + 1]))


@cache
def _gabors(scale: int) -> Floats:
    """The Gabor filters of one scale, as orientations x frequencies x frequencies."""
    stride = _STRIDES[scale]
    cycles = fft.fftfreq((_SIDE + 2 * _FILTER_MARGIN) // stride, stride)
    frequencies = cycles + 1j * cycles[:, None]
    turns = np.exp(1j * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS)
    radial = 3.5 * (np.abs(frequencies) / (0.3 / 1.85**scale) - 1) ** 2
    angular = 2 * np.pi * np.angle(np.exp(1j * np.angle(frequencies)) * turns[:, None, None]) ** 2
    # The far tails become zeros: denormal numbers would slow the transform many times over.
    return np.where(radial + angular < 20, np.exp(-radial - angular), 0).astype(np.float32)

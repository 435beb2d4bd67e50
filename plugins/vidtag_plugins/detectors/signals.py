"""The transition network's inputs: how each thumbnail differs from its neighbours, at several lags."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidtag import Floats

RATE = 15
"""Thumbnails a second."""
REACH = 12
"""The signals of one thumbnail depend on this many before it and after it."""

_HALF_SPANS = (1, 2, 4, 8, REACH)
_LAGS = (1, 2, 3, 4, 6, 8, 12, 16, 2 * REACH)


def signals(thumbnails: NDArray[np.uint8]) -> Floats:
    """One row of signals for each thumbnail but the `REACH` at either end."""
    planes = _halved(thumbnails.astype(np.uint16)).astype(np.uint8)
    luma = planes[:, 0].astype(np.float32)
    brightness = luma.mean(axis=(1, 2))
    layout = luma - brightness[:, None, None]
    edges = np.hstack([_flattened(np.diff(luma, axis=1)), _flattened(np.diff(luma, axis=2))])
    chroma = _halved(planes[:, 1:].astype(np.float32))
    colours = chroma - chroma.mean(axis=(2, 3), keepdims=True)
    # Weak edges count as much as strong ones here, so a flash or a bright caption hardly changes them.
    outlines = edges / (np.abs(edges) + 3)

    pictures = _LaggedProducts(layout, noise=2), _LaggedProducts(edges, noise=1)
    others = (
        _LaggedProducts(colours, noise=1),
        _LaggedProducts(outlines, noise=0.1),
        _LaggedProducts(_colour_histograms(planes), noise=0),
    )
    columns = [
        _at(brightness, 0) / 128,
        *(np.log(_at(products.energy, 0)) / 4 for products in pictures),
        *(products.dissimilarity(lag) for products in (*pictures, *others) for lag in _LAGS),
        *(column for products in pictures for half in _HALF_SPANS for column in products.blending(half)),
        *(np.log((_at(brightness, half) + 1) / (_at(brightness, -half) + 1)) for half in (1, 4)),
        *_unexplained_by_motion(planes[:, 0]),
        *_halfway_shares(planes[:, 0]),
        *_phase_correlation(layout),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def _at(series: NDArray[Any], offset: int) -> NDArray[Any]:
    """For each row of the answer, the item that lies `offset` after it."""
    return series[REACH + offset : len(series) - REACH + offset]


def _around(series: NDArray[Any], lag: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The items `lag` apart on either side of each row. At a lag of 1, the one before and itself."""
    return _at(series, lag // 2 - lag), _at(series, lag // 2)


class _LaggedProducts:
    """The dot products of one descriptor of the thumbnails with itself, at each lag."""

    def __init__(self, descriptions: Floats, noise: float) -> None:
        self._vectors = vectors = _flattened(descriptions)
        self._floor = noise**2
        self.energy = np.einsum("nd,nd->n", vectors, vectors) / vectors.shape[1] + self._floor
        self._lagged = {
            lag: np.einsum("nd,nd->n", vectors[:-lag], vectors[lag:]) / vectors.shape[1] + self._floor
            for lag in _LAGS
        }

    def dissimilarity(self, lag: int) -> Floats:
        """0 for the same picture, however bright, and 1 for unrelated ones."""
        before, after = _around(self.energy, lag)
        return np.sqrt(np.maximum(1 - self._product(lag // 2 - lag, lag) / np.sqrt(before * after), 0))

    def blending(self, half: int) -> Iterator[Floats]:
        """Four signs of a dissolve, from the pictures `half` steps before and after.

        In a dissolve, a picture lies on the line between its neighbours, and has less contrast.
        """
        to_before = self._distance(-half, half)
        to_after = self._distance(0, half)
        end_to_end = self._distance(-half, 2 * half)
        along = (to_before + end_to_end - to_after) / (2 * end_to_end)
        yield np.sqrt(np.clip(to_before / end_to_end - along**2, 0, 4))
        yield np.abs(np.clip(along, -0.5, 1.5) - 0.5)
        yield np.log(2 * _at(self.energy, 0) / (_at(self.energy, -half) + _at(self.energy, half))).clip(-2, 2)
        yield np.log(end_to_end) / 4

    def _product(self, start: int, lag: int) -> Floats:
        return self._lagged[lag][REACH + start : len(self.energy) - REACH + start]

    def _distance(self, start: int, lag: int) -> Floats:
        energies = _at(self.energy, start) + _at(self.energy, start + lag)
        return np.maximum(energies - 2 * self._product(start, lag), 0) + self._floor


def _unexplained_by_motion(luma: NDArray[np.uint8]) -> Iterator[Floats]:
    """How far pixels stray from the range of their former neighbours. Slow motion leaves them inside it."""
    lowest, highest = _filter_3x3(np.minimum, luma), _filter_3x3(np.maximum, luma)
    inner = luma[:, 1:-1, 1:-1]
    for lag in (1, 2, 4, 8, 16):
        low, _ = _around(lowest, lag)
        high, _ = _around(highest, lag)
        _, pixels = _around(inner, lag)
        excess = _flattened(np.maximum(pixels, high) - high + (low - np.minimum(pixels, low)))
        yield np.log(excess.mean(axis=1, dtype=np.float32) + 0.1) / 2
        yield np.sqrt((excess > 2).mean(axis=1, dtype=np.float32))


def _halfway_shares(luma: NDArray[np.uint8]) -> Iterator[Floats]:
    """The share of pixels that change, and the share of those that are about halfway there."""
    pixels = _flattened(luma).astype(np.int16)
    for half in _HALF_SPANS:
        before, after = _at(pixels, -half), _at(pixels, half)
        change = np.abs(after - before)
        changed = change > 6
        halfway = 2 * np.abs(2 * _at(pixels, 0) - before - after) < change
        count = changed.sum(axis=1, dtype=np.float32)
        yield count / pixels.shape[1]
        yield (halfway & changed).sum(axis=1, dtype=np.float32) / (count + 10)


def _phase_correlation(layout: Floats) -> Iterator[Floats]:
    """The phase correlation at its peak, which stays high through a pan of any speed, and at rest."""
    height, width = layout.shape[1:]
    window = np.outer(np.hanning(height + 2)[1:-1], np.hanning(width + 2)[1:-1]).astype(np.float32)
    spectra = np.fft.rfft2(layout * window)
    spectra /= np.abs(spectra) + 20
    for lag in (1, 6):
        before, after = _around(spectra, lag)
        surface = _flattened(np.fft.irfft2(before * after.conj()))
        yield surface.max(axis=1)
        yield surface[:, 0]


def _colour_histograms(planes: NDArray[np.uint8]) -> Floats:
    """The square roots of a histogram of 8 x 6 x 6 colours."""
    chroma = np.clip(planes[:, 1:], 98, 157).astype(np.intp) - 98
    bins = (planes[:, 0] >> 5).astype(np.intp) * 36 + chroma[:, 0] // 10 * 6 + chroma[:, 1] // 10
    bins += 288 * np.arange(len(planes))[:, None, None]
    return np.sqrt(np.bincount(bins.ravel(), minlength=288 * len(planes)).reshape(-1, 288), dtype=np.float32)


def _filter_3x3(pick: np.ufunc, luma: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The minimum or maximum of each inner pixel's 3 x 3 neighbourhood."""
    rows = pick(pick(luma[:, :-2], luma[:, 1:-1]), luma[:, 2:])
    return pick(pick(rows[..., :-2], rows[..., 1:-1]), rows[..., 2:])


def _halved(planes: NDArray[Any]) -> NDArray[Any]:
    """The planes at half the width and height, by averaging."""
    rows = planes[..., ::2, :] + planes[..., 1::2, :]
    return (rows[..., ::2] + rows[..., 1::2]) // 4


def _flattened(arrays: NDArray[Any]) -> NDArray[Any]:
    return arrays.reshape(len(arrays), -1)

"""How each of a run of evenly spaced thumbnails relates to its neighbours, at several distances in time."""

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
    edges = np.hstack([_rows(np.diff(luma, axis=1)), _rows(np.diff(luma, axis=2))])
    chroma = _halved(planes[:, 1:].astype(np.float32))
    colours = chroma - chroma.mean(axis=(2, 3), keepdims=True)
    # Weak edges count as much as strong ones here, so a flash or a bright caption hardly changes them.
    outlines = edges / (np.abs(edges) + 3)

    pictures = _Products(layout, noise=2), _Products(edges, noise=1)
    others = (
        _Products(colours, noise=1),
        _Products(outlines, noise=0.1),
        _Products(_palettes(planes), noise=0),
    )
    columns = [
        _at(brightness, 0) / 128,
        *(np.log(_at(products.energy, 0)) / 4 for products in pictures),
        *(products.unlikeness(lag) for products in (*pictures, *others) for lag in _LAGS),
        *(column for products in pictures for half in _HALF_SPANS for column in products.blending(half)),
        *(np.log((_at(brightness, h) + 1) / (_at(brightness, -h) + 1)) for h in (1, 4)),
        *_unexplained_by_motion(planes[:, 0]),
        *_betweenness(planes[:, 0]),
        *_shifted_likeness(layout),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def _at(series: NDArray[Any], offset: int) -> NDArray[Any]:
    """For each row of the answer, the item that lies `offset` after it."""
    return series[REACH + offset : len(series) - REACH + offset]


def _around(series: NDArray[Any], lag: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The items `lag` apart on either side of each row. At a lag of 1, the one before and itself."""
    return _at(series, lag // 2 - lag), _at(series, lag // 2)


class _Products:
    """Compares one description of the thumbnails across time."""

    def __init__(self, descriptions: Floats, noise: float) -> None:
        self._vectors = vectors = _rows(descriptions)
        self._floor = noise**2
        self.energy = np.einsum("nd,nd->n", vectors, vectors) / vectors.shape[1] + self._floor
        self._lagged = {
            lag: np.einsum("nd,nd->n", vectors[:-lag], vectors[lag:]) / vectors.shape[1] + self._floor
            for lag in _LAGS
        }

    def unlikeness(self, lag: int) -> Floats:
        """0 for the same picture, however bright, and 1 for unrelated ones."""
        before, after = _around(self.energy, lag)
        return np.sqrt(np.maximum(1 - self._product(lag // 2 - lag, lag) / np.sqrt(before * after), 0))

    def blending(self, half: int) -> Iterator[Floats]:
        """In a dissolve, a picture lies on the line between its neighbours, and has less contrast."""
        rising, falling, across = (
            self._distance(start, lag) for start, lag in ((-half, half), (0, half), (-half, 2 * half))
        )
        along = (rising + across - falling) / (2 * across)
        yield np.sqrt(np.clip(rising / across - along**2, 0, 4))
        yield np.abs(np.clip(along, -0.5, 1.5) - 0.5)
        yield np.log(2 * _at(self.energy, 0) / (_at(self.energy, -half) + _at(self.energy, half))).clip(-2, 2)
        yield np.log(across) / 4

    def _product(self, start: int, lag: int) -> Floats:
        return self._lagged[lag][REACH + start : len(self.energy) - REACH + start]

    def _distance(self, start: int, lag: int) -> Floats:
        energies = _at(self.energy, start) + _at(self.energy, start + lag)
        return np.maximum(energies - 2 * self._product(start, lag), 0) + self._floor


def _unexplained_by_motion(luma: NDArray[np.uint8]) -> Iterator[Floats]:
    """How far pixels stray from the range of their former neighbours. Slow motion leaves them inside it."""
    lowest, highest, inner = _neighbours(np.minimum, luma), _neighbours(np.maximum, luma), luma[:, 1:-1, 1:-1]
    for lag in (1, 2, 4, 8, 16):
        low, high, pixels = _around(lowest, lag)[0], _around(highest, lag)[0], _around(inner, lag)[1]
        stray = _rows(np.maximum(pixels, high) - high + (low - np.minimum(pixels, low)))
        yield np.log(stray.mean(axis=1, dtype=np.float32) + 0.1) / 2
        yield np.sqrt((stray > 2).mean(axis=1, dtype=np.float32))


def _betweenness(luma: NDArray[np.uint8]) -> Iterator[Floats]:
    """The share of pixels that change, and the share of those that are about halfway there."""
    pixels = _rows(luma).astype(np.int16)
    for half in _HALF_SPANS:
        before, after = _at(pixels, -half), _at(pixels, half)
        change = np.abs(after - before)
        changed = change > 6
        halfway = 2 * np.abs(2 * _at(pixels, 0) - before - after) < change
        count = changed.sum(axis=1, dtype=np.float32)
        yield count / pixels.shape[1]
        yield (halfway & changed).sum(axis=1, dtype=np.float32) / (count + 10)


def _shifted_likeness(layout: Floats) -> Iterator[Floats]:
    """The phase correlation at its peak, which stays high through a pan of any speed, and at rest."""
    height, width = layout.shape[1:]
    spectra = np.fft.rfft2(
        layout * np.outer(np.hanning(height + 2)[1:-1], np.hanning(width + 2)[1:-1]).astype("f")
    )
    spectra /= np.abs(spectra) + 20
    for lag in (1, 6):
        before, after = _around(spectra, lag)
        surface = _rows(np.fft.irfft2(before * after.conj()))
        yield surface.max(axis=1)
        yield surface[:, 0]


def _palettes(planes: NDArray[np.uint8]) -> Floats:
    """The square roots of a histogram of 8 x 6 x 6 colours."""
    chroma = np.clip(planes[:, 1:], 98, 157).astype(np.intp) - 98
    bins = (planes[:, 0] >> 5).astype(np.intp) * 36 + chroma[:, 0] // 10 * 6 + chroma[:, 1] // 10
    bins += 288 * np.arange(len(planes))[:, None, None]
    return np.sqrt(np.bincount(bins.ravel(), minlength=288 * len(planes)).reshape(-1, 288), dtype=np.float32)


def _neighbours(pick: np.ufunc, luma: NDArray[np.uint8]) -> NDArray[np.uint8]:
    rows = pick(pick(luma[:, :-2], luma[:, 1:-1]), luma[:, 2:])
    return pick(pick(rows[..., :-2], rows[..., 1:-1]), rows[..., 2:])


def _halved(planes: NDArray[Any]) -> NDArray[Any]:
    rows = planes[..., ::2, :] + planes[..., 1::2, :]
    return (rows[..., ::2] + rows[..., 1::2]) // 4


def _rows(arrays: NDArray[Any]) -> NDArray[Any]:
    return arrays.reshape(len(arrays), -1)

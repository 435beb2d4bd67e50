"""Finds where two thumbnails differ, apart from a change of exposure and a move of the camera."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidtag.core.arrays import Floats, Mask

CHANGED_LEVELS = 18
"""A cell has visibly changed when its brightness has moved this far, of 255."""
LARGEST_GAIN = 3.0
"""A picture that gets brighter or darker by more than this factor is another picture."""

_ZERO = np.array([8, 128, 128], np.float32)[:, None, None]
"""Luma counts from just under black, so that it can be divided by."""
_WHITE = 227
_COLOUR_WEIGHT = 1.5
_GAIN_ERROR = 0.15
"""A camera's response is not linear, so this share of a change of exposure is left unexplained."""
_LONGEST_SHIFT = (6, 12)
_FEW_CELLS = 3
_WINDOW = np.outer(np.hanning(38)[1:-1], np.hanning(66)[1:-1]).astype(np.float32)


class Grid:
    """A thumbnail as 18 x 32 cells of four pixels."""

    def __init__(self, thumbnail: NDArray[np.uint8]) -> None:
        planes = thumbnail - _ZERO
        planes[0].clip(min=1, out=planes[0])
        planes[:, :-1] = (planes[:, :-1] + planes[:, 1:]) / 2
        planes[..., :-1] = (planes[..., :-1] + planes[..., 1:]) / 2
        self._planes = planes
        """A cell at every pixel, so that the grid can be moved by half a cell."""
        self._by_offset = _by_offset(planes)
        self.cells: Floats = self._by_offset[0, 0]

    def changed_in_place(self, other: Grid) -> Mask:
        """The cells that differ from the other's, at whatever exposure."""
        return self._changed(other, 0, 0)

    def changed(self, other: Grid) -> Mask:
        """The same, if the camera's move is undone. What the move has uncovered counts as unchanged."""
        in_place = self.changed_in_place(other)
        if np.count_nonzero(in_place) <= _FEW_CELLS or (shift := self._shift_to(other)) == (0, 0):
            return in_place
        return min(in_place, self._changed(other, *shift), key=np.count_nonzero)

    def _changed(self, other: Grid, down: int, across: int) -> Mask:
        height, width = self.cells.shape[1:]
        (rows, other_rows), (columns, other_columns) = _overlap(height, down), _overlap(width, across)
        here, there = np.s_[0, 0, :, rows, columns], np.s_[down % 2, across % 2, :, other_rows, other_columns]
        mine, theirs = self._by_offset[here], other._by_offset[there]
        gain = exposure_gain(mine[0], theirs[0])
        difference = np.abs(mine - np.minimum(gain * theirs, _WHITE)) / gain**0.5
        difference -= np.minimum(self._slopes[here], other._slopes[there])
        luma = difference[0] - _GAIN_ERROR * abs(math.log(gain)) * mine[0]
        colour = _COLOUR_WEIGHT * np.maximum(difference[1], difference[2])
        changed = np.zeros((height, width), bool)
        changed[rows, columns] = np.maximum(luma, colour) > CHANGED_LEVELS
        return changed

    def _shift_to(self, other: Grid) -> tuple[int, int]:
        """The pixels down and across by which most of the picture has moved, by phase correlation."""
        surface = np.fft.irfft(
            np.fft.ifft(other._phases * self._phases.conj(), axis=0)
        )  # quicker than irfft2
        height, width = surface.shape
        row, column = divmod(int(surface.argmax()), width)
        down, across = (row + height // 2) % height - height // 2, (column + width // 2) % width - width // 2
        return (
            (down, across) if abs(down) <= _LONGEST_SHIFT[0] and abs(across) <= _LONGEST_SHIFT[1] else (0, 0)
        )

    @cached_property
    def _slopes(self) -> Floats:
        """How far each cell changes if the picture moves by half a pixel, which no shift can undo."""
        slopes = np.zeros_like(self._planes)
        slopes[:, 1:-1] += np.abs(self._planes[:, 2:] - self._planes[:, :-2]) / 4
        slopes[..., 1:-1] += np.abs(self._planes[..., 2:] - self._planes[..., :-2]) / 4
        return _by_offset(slopes)

    @cached_property
    def _phases(self) -> NDArray[Any]:
        luma = self._planes[0]
        spectrum = np.fft.rfft2((luma - luma.mean()) * _WINDOW)
        return spectrum / (np.abs(spectrum) + 20)


def share_of(cells: Mask) -> float:
    return int(np.count_nonzero(cells)) / cells.size


def exposure_gain(brightness: Floats, other: Floats) -> float:
    """The factor by which most of a picture is brighter than the other. Both are above zero."""
    ratios = (brightness / other).ravel()
    ratios.partition(len(ratios) // 2)
    median = float(ratios[len(ratios) // 2])
    return min(max(median, 1 / LARGEST_GAIN), LARGEST_GAIN)


def _by_offset(planes: Floats) -> Floats:
    """Every second pixel, from each of the four starts, as 2 x 2 grids. They are quicker to read so."""
    count, height, width = planes.shape
    return np.ascontiguousarray(planes.reshape(count, height // 2, 2, width // 2, 2).transpose(2, 4, 0, 1, 3))


def _overlap(cells: int, shift: int) -> tuple[slice, slice]:
    """The cells of one axis that a shift leaves in the picture, and the other grid's that they then meet."""
    first, end = max(0, (1 - shift) // 2), min(cells, cells - shift // 2)
    return slice(first, end), slice(first + shift // 2, end + shift // 2)

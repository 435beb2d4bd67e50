"""Chooses the parts of a picture that are worth the detector's time: those with new, dense edges."""

import cv2
import numpy as np
from numpy.typing import NDArray

from vidtag import Image, Mask
from vidtag_plugins.text_sources.ocr.geometry import Rect

_CELL = 8
_WINDOW = (5, 3)
"""Edges are counted over this many cells across and down, which is about a short word."""

_STILL_CONTRAST = 24
_MOVING_CONTRAST = 48
"""The least step in grey level that counts as an edge. Moving footage is full of weak ones."""
_MIN_DENSITY = 0.025
"""In text, at least this share of the pixels are rising edges, and as many are falling ones."""


class RegionFinder:
    """Remembers each part of the picture as it was when it was last searched."""

    def __init__(self) -> None:
        self._searched = np.zeros((0, 0), np.int16)
        self._settled: Image | None = None
        """A picture that was at rest and had nothing new. One like it needs no closer look."""

    def still_regions(self, grey: Image, previous: Image, known: list[Rect]) -> list[Rect]:
        """Where there are new edges, outside the known lines, that stayed in place since `previous`."""
        if _alike(grey, self._settled):
            return []
        gradient = _gradient(grey)
        strength = np.abs(gradient)
        edges = strength > _STILL_CONTRAST
        still = edges & (4 * np.abs(gradient - _gradient(previous)) < strength)
        cells = _dense_cells(gradient, still & self._is_new(gradient, known))
        if not cells.any():
            self._settled = grey if _alike(grey, previous) else None
            return []
        # In a moving texture, some edges fall on others by chance.
        return _rects(cells & (_density(still) > 0.5 * _density(edges)))

    def moving_regions(self, grey: Image, known: list[Rect]) -> list[Rect]:
        """Where there are strong new edges outside the known lines, whether or not they stay in place."""
        if _alike(grey, self._settled):
            return []
        gradient = _gradient(grey)
        edges = np.abs(gradient) > _MOVING_CONTRAST
        return _rects(_dense_cells(gradient, edges & self._is_new(gradient, known)))

    def mark_searched(self, grey: Image, region: Rect) -> None:
        self._searched[region.slices] = _gradient(grey[region.slices])

    def forget(self, region: Rect) -> None:
        """Makes every edge in the region count as new."""
        self._searched[region.slices] = 0
        self._settled = None

    def _is_new(self, gradient: NDArray[np.int16], known: list[Rect]) -> Mask:
        if self._searched.shape != gradient.shape:
            self._searched = np.zeros_like(gradient)
        new = 2 * np.abs(gradient - self._searched) > np.abs(gradient)
        for rect in known:
            new[rect.slices] = False
        return new


def _alike(grey: Image, other: Image | None) -> bool:
    """Whether no pixel differs by enough to make an edge."""
    return other is not None and cv2.norm(grey, other, cv2.NORM_INF) <= _STILL_CONTRAST


def _gradient(grey: Image) -> NDArray[np.int16]:
    """The difference between each pixel's right and left neighbours."""
    return np.asarray(cv2.Sobel(grey, cv2.CV_16S, 1, 0, ksize=1), np.int16)


def _dense_cells(gradient: NDArray[np.int16], edges: Mask) -> Mask:
    """A stroke has a rising and a falling edge, where the outline of an object has only one."""
    return np.minimum(_density(edges & (gradient > 0)), _density(edges & (gradient < 0))) > _MIN_DENSITY


def _density(mask: Mask) -> NDArray[np.float64]:
    """For each cell, the share of the pixels in the window around it that are set."""
    if min(mask.shape) < _CELL:
        return np.zeros((1, 1))
    sums = cv2.integral(mask.view(np.uint8))[::_CELL, ::_CELL]
    counts = np.diff(np.diff(sums, axis=0), axis=1)
    return np.asarray(cv2.blur(counts / _CELL**2, _WINDOW), np.float64)


def _rects(cells: Mask) -> list[Rect]:
    """A rectangle, in pixels, around each connected group of cells."""
    if not cells.any():
        return []
    _, _, groups, _ = cv2.connectedComponentsWithStats(cells.view(np.uint8))
    boxes = (_CELL * groups[1:, :4]).tolist()
    return [Rect(left, top, left + width, top + height) for left, top, width, height in boxes]

"""Chooses the parts of a picture that are worth the detector's time: those with new, dense edges."""

import math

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


class _Edges:
    """The pixels whose left and right neighbours differ by more than `contrast`.

    They are few, so a list of them is quicker to work on than the picture. A mask has a value for each.
    """

    def __init__(self, grey: Image, contrast: int) -> None:
        self.shape = height, width = grey.shape
        is_edge = np.zeros(grey.shape, bool)
        if min(grey.shape) >= _CELL:
            is_edge[:, 1:-1] = cv2.absdiff(grey[:, 2:], grey[:, :-2]) > contrast
        self.places = np.flatnonzero(is_edge)
        """Their indices in the flattened picture."""
        self.gradient = self.gradient_in(grey)
        rows = self.places // width
        columns = self.places - rows * width
        # The last row and column of the grid take the pixels that fill no whole cell.
        self._grid = height // _CELL + 1, width // _CELL + 1
        self._cells = rows // _CELL * self._grid[1] + columns // _CELL

    def gradient_in(self, grey: Image) -> NDArray[np.int16]:
        return grey.take(self.places + 1).astype(np.int16) - grey.take(self.places - 1)

    def dense_cells(self, chosen: Mask) -> Mask:
        """A stroke has a rising and a falling edge, where the outline of an object has only one."""
        rising = self.gradient > 0
        return np.minimum(self.density(chosen & rising), self.density(chosen & ~rising)) > _MIN_DENSITY

    def density(self, chosen: Mask) -> NDArray[np.float64]:
        """For each cell, the share of the pixels in the window around it that are chosen edges."""
        if min(self.shape) < _CELL:
            return np.zeros((1, 1))
        counts = np.bincount(self._cells, chosen, math.prod(self._grid)).reshape(self._grid)
        return np.asarray(cv2.blur(counts[:-1, :-1] / _CELL**2, _WINDOW), np.float64)


class RegionFinder:
    """Remembers each part of the picture as it was when it was last searched."""

    def __init__(self) -> None:
        self._searched: NDArray[np.int16] = np.zeros((0, 0), np.int16)
        self._settled: Image | None = None
        """A picture that was at rest and had nothing new. One like it needs no closer look."""

    def still_regions(self, grey: Image, previous: Image, known: list[Rect]) -> list[Rect]:
        """Where there are new edges, outside the known lines, that stayed in place since `previous`."""
        if _alike(grey, self._settled):
            return []
        edges = _Edges(grey, _STILL_CONTRAST)
        still = 4 * np.abs(edges.gradient - edges.gradient_in(previous)) < np.abs(edges.gradient)
        cells = edges.dense_cells(still & self._is_new(edges, known))
        if not cells.any():
            self._settled = grey if _alike(grey, previous) else None
            return []
        # In a moving texture, some edges fall on others by chance.
        return _rects(cells & (edges.density(still) > 0.5 * edges.density(np.ones_like(still))))

    def moving_regions(self, grey: Image, known: list[Rect]) -> list[Rect]:
        """Where there are strong new edges outside the known lines, whether or not they stay in place."""
        if _alike(grey, self._settled):
            return []
        edges = _Edges(grey, _MOVING_CONTRAST)
        return _rects(edges.dense_cells(self._is_new(edges, known)))

    def mark_searched(self, grey: Image, region: Rect) -> None:
        self._searched[region.slices] = _gradient(grey[region.slices])

    def forget(self, region: Rect) -> None:
        """Makes every edge in the region count as new."""
        self._searched[region.slices] = 0
        self._settled = None

    def _is_new(self, edges: _Edges, known: list[Rect]) -> Mask:
        if self._searched.shape != edges.shape:
            self._searched = np.zeros(edges.shape, np.int16)
        is_unknown = np.ones(edges.shape, bool)
        for rect in known:
            is_unknown[rect.slices] = False
        change = np.abs(edges.gradient - self._searched.take(edges.places))
        return (2 * change > np.abs(edges.gradient)) & is_unknown.take(edges.places)


def _alike(grey: Image, other: Image | None) -> bool:
    """Whether no pixel differs by enough to make an edge."""
    return other is not None and cv2.norm(grey, other, cv2.NORM_INF) <= _STILL_CONTRAST


def _gradient(grey: Image) -> NDArray[np.int16]:
    """The difference between each pixel's right and left neighbours."""
    return np.asarray(cv2.Sobel(grey, cv2.CV_16S, 1, 0, ksize=1), np.int16)


def _rects(cells: Mask) -> list[Rect]:
    """A rectangle, in pixels, around each connected group of cells."""
    if not cells.any():
        return []
    _, _, groups, _ = cv2.connectedComponentsWithStats(cells.view(np.uint8))
    boxes = (_CELL * groups[1:, :4]).tolist()
    return [Rect(left, top, left + width, top + height) for left, top, width, height in boxes]

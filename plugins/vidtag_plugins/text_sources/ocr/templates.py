"""Tells whether a line that was read is still in a picture, and where, by its pixels alone."""

from __future__ import annotations

import math

import cv2
import numpy as np

from vidtag import Floats, Image, Mask
from vidtag_plugins.text_sources.ocr.geometry import Rect, bounds

Point = tuple[float, float]

_MAX_THICKNESS = 30
"""Lines that are thicker than this, in pixels, are scaled down to be compared."""
_MARGIN = 0.15
"""The share of a line's thickness that the detector leaves around the characters, on each side."""
_COARSE_THICKNESS = 6
"""A wide area is first searched with the line scaled down to about this."""
_MIN_CORRELATION = 0.6

_CHANGED_PIXEL = 0.35
"""A pixel has changed if it differs by this share of the line's contrast."""
_CHANGED_CHARACTER = 0.03
"""A character has changed if this share of the pixels of its square have."""
_NOISE, _CHANGED_BACKGROUND = 0.03, 0.25
"""The background has changed if a quarter of all pixels differ by more than noise."""
_LOST_EDGES = 0.3
"""On a changing background, a character has changed if this share of its edges are gone."""


class Template:
    """The grey pixels of a line, as they were when it was read."""

    def __init__(self, grey: Image, rect: Rect) -> None:
        self._original = grey[rect.slices].copy()
        self._width, self._height, self._thickness = rect.width, rect.height, rect.thickness
        self._pixels = self._prepared(self._original)
        darkest, brightest = np.percentile(self._pixels, (2, 98))
        self._contrast = max(float(brightest - darkest), 1.0)

    def rect_at(self, position: Point) -> Rect:
        left, top = round(position[0]), round(position[1])
        return Rect(left, top, left + self._width, top + self._height)

    def matches(self, grey: Image, position: Point, any_background: bool) -> bool:
        """Whether the same characters are in the picture, with the line's top left corner at `position`.

        With `any_background`, what is behind the characters may have changed.
        """
        centre = position[0] + (self._width - 1) / 2, position[1] + (self._height - 1) / 2
        pixels = self._prepared(cv2.getRectSubPix(grey, (self._width, self._height), centre))
        difference = cv2.absdiff(pixels, self._pixels) / self._contrast
        if _per_character(difference > _CHANGED_PIXEL).max() < _CHANGED_CHARACTER:
            return True
        # Where the background is as it was, it is the characters that changed.
        if not any_background or (difference > _NOISE).mean() < _CHANGED_BACKGROUND:
            return False
        # The directions are tested apart, as all small text has much the same top and bottom edges.
        return _keeps_edges(self._pixels, pixels, 1, 0) and _keeps_edges(self._pixels, pixels, 0, 1)

    def find(self, grey: Image, area: Rect) -> Point | None:
        """The position in the area that is most like the line, to a fraction of a pixel, if any is."""
        area = area.intersection(bounds(grey.shape))
        step = self._thickness // _COARSE_THICKNESS
        if step > 1 and area.height > self._height + 4 * step and area.width >= self._width:
            coarse = _best_match(_reduced(grey[area.slices], step), _reduced(self._original, step))
            if coarse is None:
                return None
            rough = self.rect_at((area.left + step * coarse[0], area.top + step * coarse[1]))
            area = rough.grown(step, step).intersection(bounds(grey.shape))
        found = _best_match(grey[area.slices], self._original)
        return None if found is None else (area.left + found[0], area.top + found[1])

    def _prepared(self, pixels: cv2.typing.MatLike) -> Floats:
        """Scaled down and blurred, which hides compression noise and small errors of position.

        The margin is cut off, as it may hold parts of other things with more contrast than the characters.
        """
        reduced = _reduced(pixels, math.ceil(self._thickness / _MAX_THICKNESS))
        blurred = np.asarray(cv2.GaussianBlur(reduced.astype(np.float32), (3, 3), 0.6), np.float32)
        margin = round(_MARGIN * min(blurred.shape))
        return blurred[bounds(blurred.shape).grown(-margin, -margin).slices]


def _keeps_edges(before: Floats, after: Floats, dx: int, dy: int) -> bool:
    """Whether each character still has most of its edges in one direction."""
    old, new = (np.asarray(cv2.Sobel(pixels, cv2.CV_32F, dx, dy)) for pixels in (before, after))
    edges = np.abs(old) > 0.4 * np.percentile(np.abs(old), 98)
    lost = edges & (new * np.sign(old) < 0.2 * np.abs(old))
    edge_shares = _per_character(edges)
    # A few stray edges in the space between two words are not a character.
    edge_shares = np.maximum(edge_shares, edge_shares.mean())
    return bool((_per_character(lost) < _LOST_EDGES * edge_shares).all())


def _per_character(mask: Mask) -> Floats:
    """The share of the pixels that are set in a character-sized window, at each place along the line."""
    profile = mask.mean(axis=int(mask.shape[0] > mask.shape[1]), dtype=np.float32)
    window = max(1, round(0.8 * min(mask.shape)))
    return np.convolve(profile, np.full(window, 1 / window, np.float32), "valid")


def _reduced(pixels: cv2.typing.MatLike, step: int) -> cv2.typing.MatLike:
    """The mean of each square of `step` pixels a side."""
    if step == 1:
        return pixels
    rows, columns = pixels.shape[0] // step, pixels.shape[1] // step
    return cv2.resize(pixels[: rows * step, : columns * step], (columns, rows), interpolation=cv2.INTER_AREA)


def _best_match(area: cv2.typing.MatLike, template: cv2.typing.MatLike) -> Point | None:
    if area.shape[0] < template.shape[0] or area.shape[1] < template.shape[1]:
        return None
    correlation = np.asarray(cv2.matchTemplate(area, template, cv2.TM_CCOEFF_NORMED), np.float32)
    _, best, _, (x, y) = cv2.minMaxLoc(correlation)
    if best < _MIN_CORRELATION:
        return None
    return _peak(correlation[y], x), _peak(correlation[:, x], y)


def _peak(values: Floats, index: int) -> float:
    """The top of the parabola through the greatest value and its two neighbours."""
    if not 0 < index < len(values) - 1:
        return index
    before, at, after = values[index - 1 : index + 2].tolist()
    curvature = before - 2 * at + after
    return index + (before - after) / (2 * curvature) if curvature else index

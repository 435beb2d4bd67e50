"""Finding the black or blurred sides that fill the frame around a video of another shape."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vidtag.core.arrays import Image

_NARROWEST_SIDE, _WIDEST_SIDE = 0.1, 0.41
"""As shares of the frame. 4:3 video in a 16:9 frame has sides of 0.125, and a tall phone's has 0.37."""
_DETAIL_LEVELS = 6
"""A pixel is detail if it is this far out of line with its neighbours. Compression alone stays below."""
_MOST_DETAIL = 0.03
"""The share of a side that may be detail, which leaves room for a channel's logo."""
_BLACK_LEVEL = 24
_PLAIN_LEVELS = 1.5
_SEAM_LEVELS = 6
_SEAM_SHARE = 0.6
_SEAM_PIXELS = 3
"""How far scaling and compression spread a seam."""


@dataclass(frozen=True)
class Sides:
    """A pair of equal bands that pad a video: left and right of it, or above and below it."""

    axis: int
    """1 for left and right, 0 for above and below."""
    share: float
    """How much of the frame each takes."""

    def are_empty(self, picture: Image) -> bool:
        """Whether the picture has no detail in these sides."""
        levels = _green_channel(picture, self.axis)
        return _are_empty(levels, round(self.share * levels.shape[1]))

    def crop(self, picture: Image) -> Image:
        """The part of the picture between the sides."""
        size = picture.shape[self.axis]
        margin = min(round(self.share * size), (size - 1) // 2)
        return picture.take(range(margin, size - margin), self.axis)


def find_sides(picture: Image) -> Sides | None:
    """Sides without detail that meet the video in straight seams, equally far from the frame's edges.

    A background that is merely out of focus has no such seams. Bands of plain colour, as on a flag or
    a slide, are part of the picture.
    """
    axis = 1 if picture.shape[1] >= picture.shape[0] else 0
    levels = _green_channel(picture, axis)
    height, width = levels.shape
    first, last = round(_NARROWEST_SIDE * width), round(_WIDEST_SIDE * width)
    if first <= 3 * _SEAM_PIXELS or height < 3 or not _are_empty(levels, first):
        return None
    left, right = (_seam_shares(half[:, : last + _SEAM_PIXELS]) for half in (levels, levels[:, ::-1]))
    # An odd width, or chroma subsampling, can put the video a pixel off centre.
    right_nearby = np.maximum.reduce([right, np.roll(right, 1), np.roll(right, -1)])
    seams = np.flatnonzero(np.minimum(left, right_nearby)[first:last] >= _SEAM_SHARE)
    if not len(seams):
        return None
    outermost = first + int(seams[0])
    steps = np.abs(np.diff(levels[:, outermost - 1 : outermost + _SEAM_PIXELS], axis=1)).mean(axis=0)
    margin = outermost + int(steps.argmax())
    inside = margin - _SEAM_PIXELS
    outer = (picture.take(columns, axis) for columns in (range(inside), range(width - inside, width)))
    if not _are_empty(levels, margin) or any(map(_is_plain_colour, outer)):
        return None
    return Sides(axis, margin / width)


def may_have_sides(picture: Image) -> bool:
    """Whether the narrowest sides that `find_sides` looks for are without detail."""
    return Sides(1 if picture.shape[1] >= picture.shape[0] else 0, _NARROWEST_SIDE).are_empty(picture)


def _green_channel(picture: Image, axis: int) -> NDArray[np.int16]:
    """The green channel, turned so that the sides are left and right."""
    green = picture[..., 1].astype(np.int16)
    return green if axis == 1 else green.T


def _are_empty(levels: NDArray[np.int16], margin: int) -> bool:
    width = margin - _SEAM_PIXELS
    if width < 3 or len(levels) < 3:
        return False
    return all(_detail(side) <= _MOST_DETAIL for side in (levels[:, :width], levels[:, -width:]))


def _is_plain_colour(side: Image) -> bool:
    """Whether it is one colour all over, and not black."""
    return bool(side.std(axis=(0, 1)).max() < _PLAIN_LEVELS and side.mean(axis=(0, 1)).max() > _BLACK_LEVEL)


def _detail(levels: NDArray[np.int16]) -> float:
    """The share of the pixels that are detail."""
    across = np.abs(np.diff(levels[1:-1], 2, axis=1))
    down = np.abs(np.diff(levels[:, 1:-1], 2, axis=0))
    return float((np.maximum(across, down) > _DETAIL_LEVELS).mean())


def _seam_shares(levels: NDArray[np.int16]) -> NDArray[np.float64]:
    """For each column, the share of the rows that step there by far more than they do just outside it."""
    steps = np.zeros_like(levels)
    steps[:, 2:] = np.abs(levels[:, 2:] - levels[:, :-2])
    outside = np.roll(steps, _SEAM_PIXELS + 1, axis=1)
    return np.asarray((steps >= _SEAM_LEVELS + 2 * outside).mean(axis=0))

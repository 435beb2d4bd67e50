"""Upright rectangles, in pixels."""

from __future__ import annotations

from typing import NamedTuple


class Rect(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def thickness(self) -> int:
        """The shorter side. For a line of text, it is about the size of one character."""
        return min(self.width, self.height)

    @property
    def slices(self) -> tuple[slice, slice]:
        """The index of its pixels in a picture."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def grown(self, x: int, y: int) -> Rect:
        return Rect(self.left - x, self.top - y, self.right + x, self.bottom + y)

    def intersection(self, other: Rect) -> Rect:
        """It has no area if the two do not overlap."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Rect(left, top, max(left, right), max(top, bottom))

    def union(self, other: Rect) -> Rect:
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Rect(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def contains(self, other: Rect) -> bool:
        return self.intersection(other) == other

    def overlap(self, other: Rect) -> float:
        """The share of the smaller rectangle that lies in the larger."""
        return self.intersection(other).area / max(1, min(self.area, other.area))


def bounds(shape: tuple[int, ...]) -> Rect:
    """The whole of a picture of this shape."""
    return Rect(0, 0, shape[1], shape[0])


def merge_overlapping(rects: list[Rect]) -> list[Rect]:
    """Replaces rectangles that overlap by their union, until none do."""
    merged: list[Rect] = []
    for rect in rects:
        while overlapping := [other for other in merged if rect.intersection(other).area]:
            for other in overlapping:
                merged.remove(other)
                rect = rect.union(other)
        merged.append(rect)
    return merged

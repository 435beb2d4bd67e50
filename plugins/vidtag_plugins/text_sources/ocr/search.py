"""Decides when and where the detector runs."""

import math

from vidtag import Image
from vidtag_plugins.text_sources.ocr.detection import Detection, detect_lines
from vidtag_plugins.text_sources.ocr.geometry import Rect, bounds, merge_overlapping
from vidtag_plugins.text_sources.ocr.regions import RegionFinder

STILL_INTERVAL = 0.6
MOVING_INTERVAL = 1.9
"""The least seconds between two searches for text that stands still, and for text that moves."""
_FINE_PIXELS = 640 * 360
_COARSE_PIXELS = 448 * 256
"""The regions of one search are scaled down until they have no more pixels than one of these together."""
_MARGIN = (24, 12)


class Search:
    """Looks often for text that stands still, as slides and captions do.

    It looks seldom, and at a lower resolution, for text that moves, since any moving footage might hold some.
    """

    def __init__(self) -> None:
        self._finder = RegionFinder()
        self._next_still = self._next_moving = -math.inf
        self._pixels = _FINE_PIXELS
        self._lost: list[Rect] = []

    def line_lost(self, rect: Rect) -> None:
        """Has the line's place searched again, as another line may have taken it."""
        self._finder.forget(rect)
        self._lost.append(rect)

    def still_lines(
        self, time: float, picture: Image, grey: Image, previous: Image, known: list[Rect]
    ) -> list[Detection]:
        """New lines that were in the same place in the previous picture, if a search is due."""
        if time < self._next_still:
            return []
        regions = _with_context(self._finder.still_regions(grey, previous, known), known + self._lost, grey)
        self._lost.clear()
        if not regions:
            return []
        for region in regions:
            self._finder.mark_searched(grey, region)
        lines = detect_lines(picture, regions, self._pixels, known)
        self._next_still = time + STILL_INTERVAL
        # Footage without text is searched again and again, so it is searched more coarsely.
        self._pixels = _FINE_PIXELS if lines else _COARSE_PIXELS
        return lines

    def moving_lines(self, time: float, picture: Image, grey: Image, known: list[Rect]) -> list[Detection]:
        """Any other new lines, if a search is due."""
        if time < self._next_moving:
            return []
        self._next_moving = time + MOVING_INTERVAL
        regions = _with_context(self._finder.moving_regions(grey, known), known, grey)
        return detect_lines(picture, regions, _COARSE_PIXELS, known)


def _with_context(regions: list[Rect], lines: list[Rect], grey: Image) -> list[Rect]:
    """Adds a margin to each region, and the lines beside it, since new characters may belong to those."""
    extended = []
    for region in regions:
        wider = region.grown(_MARGIN[0], 0)
        context = region.grown(*_MARGIN)
        for line in lines:
            shared = wider.intersection(line)
            if shared.width and 2 * shared.height > min(line.height, region.height):
                context = context.union(line.grown(line.thickness, line.thickness // 2))
        extended.append(context.intersection(bounds(grey.shape)))
    return merge_overlapping(extended)

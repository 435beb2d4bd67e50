"""Keeps the latest readings with their pixels, so that a line that comes back is not recognised again."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from vidtag import Floats, Image
from vidtag_plugins.text_sources.ocr.geometry import Rect
from vidtag_plugins.text_sources.ocr.recognition import Reading
from vidtag_plugins.text_sources.ocr.templates import Template

_CAPACITY = 600
_CANDIDATES = 3
_THUMBNAIL_SIZE = (24, 4)


@dataclass(frozen=True, eq=False)
class _Entry:
    rect: Rect
    thumbnail: Floats
    template: Template
    reading: Reading


class ReadingMemo:
    def __init__(self) -> None:
        self._entries: deque[_Entry] = deque(maxlen=_CAPACITY)

    def add(self, grey: Image, rect: Rect, reading: Reading) -> None:
        self._entries.append(_Entry(rect, _thumbnail(grey, rect), Template(grey, rect), reading))

    def look_up(self, grey: Image, rect: Rect) -> Reading | None:
        """The reading of an earlier line with the same pixels, wherever in the picture that was."""
        # The detector's boxes vary a little. A line that is longer by a character is another line.
        slack = max(3, rect.thickness // 3)
        candidates = [
            entry
            for entry in self._entries
            if abs(entry.rect.width - rect.width) <= slack and abs(entry.rect.height - rect.height) <= slack
        ]
        thumbnail = _thumbnail(grey, rect)
        candidates.sort(key=lambda entry: float(entry.thumbnail @ thumbnail), reverse=True)
        for entry in candidates[:_CANDIDATES]:
            position = entry.template.find(grey, rect.grown(slack, slack))
            if position and entry.template.matches(grey, position, entry.reading.is_sure):
                self._entries.remove(entry)
                self._entries.append(entry)
                return entry.reading
        return None


def _thumbnail(grey: Image, rect: Rect) -> Floats:
    """A vector whose dot product with another is the correlation of two lines' coarse shapes."""
    small = cv2.resize(grey[rect.slices], _THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)
    vector = small.astype(np.float32).ravel()
    vector -= vector.mean()
    return vector / max(float(np.linalg.norm(vector)), 1.0)

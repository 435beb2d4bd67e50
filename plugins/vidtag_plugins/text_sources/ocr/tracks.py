"""One line of text, followed from picture to picture."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from vidtag import Image, Line
from vidtag_plugins.text_sources.ocr.geometry import Rect, bounds
from vidtag_plugins.text_sources.ocr.recognition import Reading
from vidtag_plugins.text_sources.ocr.templates import Point, Template

_REACH = 0.2
"""How far a line is looked for from its last position, as a share of the picture's longer side."""
_TICKER_LENGTH = 10
"""A line may be part of a ticker if it is at least this many times as wide as it is high."""

_CLOCK_DIGITS, _CLOCK_TICKS, _LONGEST_TICK = 3, 3, 1.4
"""A line with so many digits is a clock once they have changed so many times, each within these seconds."""
_CLOCK_SECONDS = 3.0
"""A clock is read again only this often. Until then, its digits may change."""


class Track:
    """Its owner sets `end` when `follow` no longer finds the line."""

    def __init__(self, reading: Reading, grey: Image, rect: Rect, time: float) -> None:
        self.reading = reading
        self.start = self.end = time
        self.rect = rect
        """Where it was last seen."""
        self._whole = bounds(grey.shape)
        self._template = Template(grey, rect)
        self._position: Point = rect.left, rect.top
        self._moved_at = time
        self._longest_rest = 0.0
        self._resting_rect = rect
        self._ticks = 0

    def follow(self, time: float, grey: Image, previous: Image) -> bool:
        """Moves the track to the line's place in the next picture. False means that it is not there."""
        position: Point | None = self._position
        if (grey[self.rect.slices] != previous[self.rect.slices]).any() and not self._is_ticking(time, grey):
            position = self._locate(grey, self._position)
        if position is None:
            position = self._follow_ticker(grey, previous)
        if position is None:
            return False
        rect = self._template.rect_at(position).intersection(self._whole)
        if rect != self.rect:
            self._moved_at = time
        elif time - self._moved_at > self._longest_rest:
            self._longest_rest, self._resting_rect = time - self._moved_at, rect
        self._position, self.rect = position, rect
        return True

    def backdate(self, earlier: Iterable[tuple[float, Image]]) -> None:
        """Moves the start back through the earlier pictures, latest first, for as long as they show it."""
        position: Point | None = self._position
        for start, grey in earlier:
            if position is None or (position := self._locate(grey, position)) is None:
                return
            self.start = start

    def is_same_line(self, other: Track) -> bool:
        """Whether the two have the same text, in about the same place."""
        return _comparable(self.reading.text) == _comparable(other.reading.text) and self._is_near(other)

    def count_on_from(self, earlier: Track) -> None:
        """Notes one more tick of a clock or counter, if the earlier line was this one with other digits."""
        form, digits = re.subn(r"\d", "0", _comparable(self.reading.text))
        if digits < _CLOCK_DIGITS or form != re.sub(r"\d", "0", _comparable(earlier.reading.text)):
            return
        longest = _LONGEST_TICK + (_CLOCK_SECONDS if earlier._ticks >= _CLOCK_TICKS else 0)
        if earlier.end - earlier.start <= longest and self._is_near(earlier):
            self._ticks = earlier._ticks + 1

    def continue_from(self, earlier: Track) -> None:
        """Takes in an earlier track of the same text."""
        self.start = min(self.start, earlier.start)
        self.reading = max(self.reading, earlier.reading, key=lambda reading: reading.confidence)
        self._longest_rest, self._resting_rect = earlier._longest_rest, earlier._resting_rect

    def as_line(self) -> Line:
        """Its box is where it stayed longest."""
        left, top, right, bottom = self._resting_rect
        width, height = self._whole.width, self._whole.height
        box = (
            round(left / width, 4),
            round(top / height, 4),
            round(right / width, 4),
            round(bottom / height, 4),
        )
        confidence = round(self.reading.confidence, 3)
        return Line(self.reading.text, round(self.start, 3), round(self.end, 3), confidence, box=box)

    def _is_near(self, other: Track) -> bool:
        return self.rect.grown(self.rect.thickness, self.rect.thickness // 2).overlap(other.rect) > 0.5

    def _is_ticking(self, time: float, grey: Image) -> bool:
        """Whether it is a clock that was read lately, and that is still roughly as it was."""
        is_recent_clock = self._ticks >= _CLOCK_TICKS and time < self.start + _CLOCK_SECONDS
        return is_recent_clock and self._template.find(grey, self.rect.grown(1, 1)) is not None

    def _locate(self, grey: Image, last: Point) -> Point | None:
        """The line's position in the picture: the last one, or one that it has moved to."""
        # A doubtful line is read again when its background changes, or when it has finished fading in.
        any_background = self.reading.is_sure
        if self._template.matches(grey, last, any_background):
            return last
        if not self.reading.text:
            return None
        reach = round(_REACH * max(grey.shape))
        position = self._template.find(grey, self._template.rect_at(last).grown(reach // 2, reach))
        return position if position and self._template.matches(grey, position, any_background) else None

    def _follow_ticker(self, grey: Image, previous: Image) -> Point | None:
        """A long line that slides sideways loses an end. From then on, its middle half is followed."""
        if not self.reading.text or self.rect.width < _TICKER_LENGTH * self.rect.height:
            return None
        middle = self.rect.grown(-self.rect.width // 4, 0)
        template = Template(previous, middle)
        position = template.find(grey, middle.grown(round(_REACH * max(grey.shape)), 1))
        if position is None or abs(position[0] - middle.left) < self.rect.height / 2:
            return None
        if not template.matches(grey, position, self.reading.is_sure):
            return None
        self._template = template
        return position


def _comparable(text: str) -> str:
    """Without what varies between readings of one line: spaces, full-width forms, and a cursor at its end."""
    return unicodedata.normalize("NFKC", text).replace(" ", "").rstrip("|_")

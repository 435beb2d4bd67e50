"""Turns a stream of pictures into lines of text with times, running the models as seldom as it can.

For each picture, the lines that are already known are followed by their pixels. Now and then, the detector
searches the regions that have new edges. A new line is recognised, and then followed back through the
latest pictures to the moment when it appeared, so its start does not depend on when the search was made.
"""

from collections import deque
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from vidtag import Image, Line, in_parallel
from vidtag_plugins.text_sources.ocr.detection import Detection, is_part_of
from vidtag_plugins.text_sources.ocr.geometry import Rect
from vidtag_plugins.text_sources.ocr.memo import ReadingMemo
from vidtag_plugins.text_sources.ocr.recognition import Reading, recognise
from vidtag_plugins.text_sources.ocr.search import MOVING_INTERVAL, STILL_INTERVAL, Search
from vidtag_plugins.text_sources.ocr.tracks import Track

_HISTORY_SECONDS = 3.0
"""How far back a new line is followed. It must be longer than the time between two searches."""


class Tracker:
    """Call `add` with a few pictures a second, all of one size, and then `finish`.

    A picture that stays on screen is added again at each turn. `check_cancelled` is called before each line
    is read, and may raise.
    """

    def __init__(self, check_cancelled: Callable[[], None] = lambda: None) -> None:
        self._check_cancelled = check_cancelled
        self._search = Search()
        self._memo = ReadingMemo()
        self._time = 0.0
        self._history: deque[tuple[float, Image]] = deque()
        """The latest pictures in grey, each with the time from which it is taken to be on screen."""
        self._visible: list[Track] = []
        self._lost: list[Track] = []
        """Tracks that have ended, but that a new track of the same text may still continue."""
        self._lines: list[Line] = []

    def add(self, time: float, picture: Image) -> None:
        grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
        previous = self._history[-1][1] if self._history else grey
        # What differs between two pictures changed at some moment between them.
        changed_at = (self._time + time) / 2 if self._history else time
        self._time = time
        self._history.append((changed_at, grey))
        while len(self._history) > 2 and self._history[0][0] < time - _HISTORY_SECONDS:
            self._history.popleft()

        for track in list(self._visible):
            if not track.follow(time, grey, previous):
                self._end_track(track, changed_at)
        still = self._search.still_lines(time, picture, grey, previous, self._known())
        for rect, reading in self._read(picture, still):
            self._start_track(rect, reading, max_gap=STILL_INTERVAL)
        for rect, reading in self._read(
            picture, self._search.moving_lines(time, picture, grey, self._known())
        ):
            self._start_track(rect, reading, max_gap=MOVING_INTERVAL)
        self._close_tracks(ended_by=time - _HISTORY_SECONDS - MOVING_INTERVAL)

    def finish(self, end: float) -> list[Line]:
        """Every line, however doubtful, in the order of their starts and then from the top down."""
        for track in list(self._visible):
            self._end_track(track, end)
        self._close_tracks(ended_by=end)
        return sorted(self._lines, key=lambda line: (line.start, line.box and (line.box[1], line.box[0])))

    def _known(self) -> list[Rect]:
        return [track.rect for track in self._visible]

    def _read(self, picture: Image, detections: list[Detection]) -> list[tuple[Rect, Reading]]:
        """The readings of the detections that are no part of a known line, or of an earlier one."""
        grey, known = self._history[-1][1], self._known()
        new = []
        for detection in detections:
            if not any(is_part_of(detection.rect, rect) for rect in known):
                known.append(detection.rect)
                new.append(detection)

        readings = {each.rect: reading for each in new if (reading := self._memo.look_up(grey, each.rect))}
        unread = [each for each in new if each.rect not in readings]
        recognised = in_parallel(partial(self._recognise, picture), unread)
        for each, reading in zip(unread, recognised, strict=True):
            self._memo.add(grey, each.rect, reading)
            readings[each.rect] = reading
        return [(each.rect, readings[each.rect]) for each in new]

    def _recognise(self, picture: Image, detection: Detection) -> Reading:
        self._check_cancelled()
        return recognise(picture, detection.corners)

    def _start_track(self, rect: Rect, reading: Reading, max_gap: float) -> None:
        """Starts to follow a line. It continues one of the same text that was lost at most `max_gap` ago."""
        *earlier, (shown_from, grey) = self._history
        # What cannot be read is tracked too, so that it is not tried again while it stays the same.
        track = Track(reading, grey, rect, shown_from)
        if reading.text:
            track.backdate(reversed(earlier))
        # A line that has grown, as when it is typed, replaces its beginning.
        for old in list(self._visible):
            if old.rect.overlap(rect) > 0.6 and (reading.is_sure or not old.reading.is_sure):
                self._end_track(old, max(old.start, track.start))
        for old in list(self._lost):
            if track.start - old.end <= max_gap and track.is_same_line(old):
                track.continue_from(old)
                self._lost.remove(old)
            elif track.start - old.end <= max_gap:
                track.count_on_from(old)
        self._visible.append(track)

    def _end_track(self, track: Track, end: float) -> None:
        track.end = end
        self._visible.remove(track)
        self._lost.append(track)
        self._search.line_lost(track.rect)

    def _close_tracks(self, ended_by: float) -> None:
        closed = [track for track in self._lost if track.end <= ended_by]
        self._lost = [track for track in self._lost if track.end > ended_by]
        self._lines += [track.as_line() for track in closed if track.reading.text and track.end > track.start]

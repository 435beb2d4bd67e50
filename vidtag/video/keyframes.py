"""Splitting shots into stretches while the frames stream past, and choosing a keyframe for each."""

from __future__ import annotations

from bisect import insort
from collections import deque
from collections.abc import Callable
from itertools import takewhile

import numpy as np

from vidtag.core.arrays import Image
from vidtag.core.frame import Frame, Transition
from vidtag.video.appearances import AppearanceDetector
from vidtag.video.stretches import CANDIDATES, Sample, Stretch

SAMPLE_SECONDS = 0.29
"""How often a frame is sampled, unless the picture changes suddenly."""
SHORTEST_STRETCH = 1.0
"""Seconds. Only a shorter shot, a blank or a brief appearance makes a shorter stretch."""

_SHORTEST_APPEARANCE = 0.55
_SHORTEST_BLANK = 0.4
_SUDDEN_LEVELS = 20
_FULL_SIZE_PIXELS_HELD = 80_000_000


class KeyframeSelector:
    """Splits shots into stretches, and passes each stretch's best picture to `on_keyframe`.

    Samples wait in a queue for longer than the detector's `delay`, so that each is assigned to a stretch only
    after the transitions and appearances around it have been reported.
    """

    def __init__(self, delay: float, frame_pixels: int, on_keyframe: Callable[[Image], None]) -> None:
        self.stretches: list[tuple[float, float, float]] = []
        """The keyframe's time, the start and the end of each."""
        self.unsure_starts: set[float] = set()
        """The starts of the stretches in a moving picture, whose content need not change just then."""
        self.placed_until = 0.0
        """A boundary before this time comes too late."""
        self._delay, self._on_keyframe = max(delay, 0), on_keyframe
        self._most_full_size_frames = _FULL_SIZE_PIXELS_HELD // max(frame_pixels, 1) - CANDIDATES
        self._pending: deque[Sample] = deque()
        self._boundaries: list[float] = []
        self._stretch: Stretch
        self._appearances = AppearanceDetector()
        self._follows_blank, self._follows_edge = True, False

    def add_frame(self, frame: Frame) -> None:
        """Queue the frame if it is due as a sample, and assign the samples that have waited long enough."""
        if not self._pending:
            first = Sample(frame)
            self._queue(first)
            self._stretch = Stretch(0.0, first)
        if not _should_sample(frame, self._pending[-1].frame):
            return
        # The detector has not seen this frame yet, so its delay counts from the one before.
        known_until = min(self._pending[-1].time - self._delay, self._appearances.marked_until)
        while self._pending[0].time < known_until - SHORTEST_STRETCH:
            self._assign(self._pending.popleft())
        if len(self._pending) >= self._most_full_size_frames:
            frame.picture()  # Rendering it now frees the full-size frame.
        self._queue(Sample(frame))

    def add_transition(self, transition: Transition) -> None:
        """Note a shot boundary, and mark the queued samples that lie within a gradual transition."""
        insort(self._boundaries, transition.boundary)
        if transition.end is not None:
            for sample in self._pending:
                sample.in_transition |= transition.start <= sample.time < transition.end

    def finish(self, duration: float) -> None:
        """Assign the remaining samples and close the last stretch. There is always at least one keyframe."""
        self._boundaries = [*(boundary for boundary in self._boundaries if boundary < duration), duration]
        self._appearances.finish()
        while self._pending:
            self._assign(self._pending.popleft())
        for boundary in self._boundaries[:-1]:
            self._start_stretch(boundary, self._stretch.last)
        if not self._close_stretch(duration, before_blank=True) and not self.stretches:
            self._emit_keyframe(self._stretch, duration)

    def _queue(self, sample: Sample) -> None:
        self._pending.append(sample)
        self._appearances.add(sample)

    def _assign(self, sample: Sample) -> None:
        """Add the sample to the current stretch, or start a new stretch with it."""
        self.placed_until = sample.time
        passed = list(takewhile(lambda boundary: boundary <= sample.time, self._boundaries))
        del self._boundaries[: len(passed)]
        if passed:
            # A shot that is too short to have been sampled looks much like the sample before it.
            for boundary in passed[:-1]:
                self._start_stretch(boundary, self._stretch.last)
            self._start_stretch(passed[-1], sample)
        elif sample.blank == self._stretch.blank:
            if not sample.blank and self._needs_new_stretch(self._stretch, sample):
                self._start_stretch(sample.time, sample)
                self._follows_edge = sample.is_edge
                if not sample.is_sure_edge:
                    self.unsure_starts.add(sample.time)
            else:
                self._stretch.add(sample)
        elif not sample.blank or all(later.blank for later in self._upcoming(sample, _SHORTEST_BLANK)):
            self._start_stretch(sample.time, sample)

    def _needs_new_stretch(self, stretch: Stretch, sample: Sample) -> bool:
        """Whether the picture has changed, and enough of the shot is left for another keyframe."""
        if sample.in_transition or not (sample.is_edge or stretch.has_changed_by(sample)):
            return False
        upcoming = self._upcoming(sample, SHORTEST_STRETCH)
        shot_ends_soon = bool(self._boundaries) and self._boundaries[0] < sample.time + SHORTEST_STRETCH
        if shot_ends_soon or upcoming[-1].blank:
            return False
        if not sample.is_edge and any(later.is_edge for later in upcoming):
            return False
        shortest = _SHORTEST_APPEARANCE if sample.is_edge and self._follows_edge else SHORTEST_STRETCH
        return sample.time - stretch.start >= shortest

    def _upcoming(self, sample: Sample, seconds: float) -> list[Sample]:
        return [sample, *takewhile(lambda later: later.time < sample.time + seconds, self._pending)]

    def _start_stretch(self, time: float, sample: Sample) -> None:
        if time > self._stretch.start:
            self._close_stretch(time, before_blank=sample.blank)
            self._follows_blank = self._stretch.blank
            self._follows_edge = False
            self._stretch = Stretch(time, sample)

    def _close_stretch(self, end: float, before_blank: bool) -> bool:
        """Emit a keyframe, unless the stretch is blank or the dim half of a fade. Returns whether it did."""
        stretch = self._stretch
        fading = stretch.is_all_transition and (before_blank or self._follows_blank)
        if stretch.blank or (fading and end - stretch.start < SHORTEST_STRETCH):
            return False
        self._emit_keyframe(stretch, end)
        return True

    def _emit_keyframe(self, stretch: Stretch, end: float) -> None:
        frame = stretch.take_best(end)
        self.stretches.append((max(frame.time, stretch.start), stretch.start, end))
        self._on_keyframe(frame.picture())


def _should_sample(frame: Frame, sampled: Frame) -> bool:
    """Whether enough time has passed since the `sampled` frame, or the picture has changed suddenly."""
    if frame.time - sampled.time >= SAMPLE_SECONDS:
        return True
    now, before = frame.thumbnail[0, ::3, ::3], sampled.thumbnail[0, ::3, ::3]
    return int(np.abs(now.astype(np.int16) - before).sum()) > _SUDDEN_LEVELS * now.size

"""Packs speech into the 30-second windows that Whisper takes. A window costs the same, full or not."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from vidtag import Floats, Word
from vidtag_plugins.text_sources.whisper.voice import FRAME_SECONDS, Frame

WINDOW_FRAMES = int(30 / FRAME_SECONDS)
CUT_WITHIN_FRAMES = int(5 / FRAME_SECONDS)
"""A full window ends at the best pause among this many last frames."""
PAUSE_FRAMES = 7
LONGEST_GAP_IN_WORD = 0.5


@dataclass(frozen=True)
class Window:
    """Up to 30 s of speech. Its frames are in order, but what lay between them may have been left out."""

    frames: list[Frame]
    is_retry: bool = False

    @property
    def seconds(self) -> float:
        return len(self.frames) * FRAME_SECONDS

    def samples(self) -> Floats:
        return np.concatenate([frame.samples for frame in self.frames])

    def on_player_clock(self, word: Word) -> Word:
        """A word that is timed in seconds into the window, with the video's times instead."""
        last = min(int(word.end / FRAME_SECONDS), len(self.frames) - 1)
        first = min(int(word.start / FRAME_SECONDS), last)
        # The word may reach across sound that was left out. It belongs to the side with more voice.
        sides: list[list[Frame]] = []
        for frame in self.frames[first : last + 1]:
            if sides and abs(frame.start - sides[-1][-1].start) < LONGEST_GAP_IN_WORD:
                sides[-1].append(frame)
            else:
                sides.append([frame])
        frames = max(sides, key=lambda side: sum(frame.voice for frame in side))
        start = max(0.0, frames[0].start)
        end = max(start + FRAME_SECONDS, frames[-1].start)
        return Word(word.text, round(start, 2), round(end, 2), round(word.confidence, 3))


def pack(frames: Iterable[Frame], is_retry: bool = False) -> Iterator[Window]:
    """The frames in windows that are nearly full, and that end at a pause so as not to cut a word."""
    # Decoding the same sound again would fail in the same way, so a retry takes half a window at most.
    limit = WINDOW_FRAMES // 2 if is_retry else WINDOW_FRAMES
    held: list[Frame] = []
    for frame in frames:
        if len(held) == limit:
            cut = best_pause(held, limit - CUT_WITHIN_FRAMES, limit)
            yield Window(held[:cut], is_retry)
            held = held[cut:]
        held.append(frame)
    if held:
        yield Window(held, is_retry)


def best_pause(frames: list[Frame], first: int, last: int) -> int:
    """The index, from `first` to `last`, at the middle of the stretch that is least like speech."""
    candidates = frames[first:last]
    loudness = np.array([frame.samples.std() for frame in candidates])
    voice = np.array([frame.voice for frame in candidates])
    # In fast speech the detector never drops, and only loudness shows where words end.
    activity = voice + loudness / (loudness.max() + 1e-9)
    sums = np.convolve(activity, np.ones(PAUSE_FRAMES), mode="valid")
    return first + int(sums.argmin()) + PAUSE_FRAMES // 2

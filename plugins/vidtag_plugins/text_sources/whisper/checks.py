"""Checks on what Whisper wrote for a window: loops, invented text, and speech that it skipped."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from vidtag import Word
from vidtag_plugins.text_sources.whisper.model import Token
from vidtag_plugins.text_sources.whisper.voice import CERTAIN_VOICE, FRAME_SECONDS, Frame
from vidtag_plugins.text_sources.whisper.windows import Window

LOOP_REPEATS, LOOP_TOKENS = 3, 24
"""A loop says the same at least this many times running, and for this many tokens. People stop sooner."""
NO_SPEECH, LOW_LOG_PROBABILITY = 0.4, -1.0
"""A window is not speech if it is over the first and under the second. OpenAI's 0.6 lets song through."""
LOWEST_LOG_PROBABILITY = -2.0
LEAST_SKIPPED_SECONDS = 1.5


def length_without_loop(tokens: Sequence[int]) -> int:
    """How many tokens come before the text repeats itself without end. The repeated phrase counts once."""
    ids = np.array(tokens)
    keep = len(ids)
    for period in range(1, len(ids) // LOOP_REPEATS + 1):
        needed = max(LOOP_REPEATS * period, LOOP_TOKENS) - period
        repeats = (ids[period:] == ids[:-period]).tobytes()
        start = repeats.find(b"\1" * needed)
        if start >= 0:
            keep = min(keep, start + period)
    return keep


def is_invented(tokens: Sequence[Token], no_speech: float, looped: bool) -> bool:
    """Whether the model doubts its own words. Less doubt is enough after a loop, or if it hears no speech."""
    if not tokens:
        return False
    log_probability = fmean(math.log(max(token.probability, 1e-9)) for token in tokens)
    is_suspect = looped or no_speech > NO_SPEECH
    return log_probability < (LOW_LOG_PROBABILITY if is_suspect else LOWEST_LOG_PROBABILITY)


def skipped_speech(window: Window, words: Sequence[Word]) -> list[Frame]:
    """The frames of each long stretch that has a certain voice but no word."""
    starts = [0.0, *(word.end for word in words)]
    ends = [*(word.start for word in words), window.seconds]
    skipped: list[Frame] = []
    for start, end in zip(starts, ends, strict=True):
        frames = window.frames[round(start / FRAME_SECONDS) : round(end / FRAME_SECONDS)]
        voiced = sum(frame.voice >= CERTAIN_VOICE for frame in frames)
        if voiced * FRAME_SECONDS >= LEAST_SKIPPED_SECONDS:
            skipped += frames
    return skipped

"""Separates the languages of a window that holds two. Whisper would translate one into the other."""

from collections.abc import Iterator
from dataclasses import replace

from vidtag_plugins.text_sources.whisper.model import Encoded, Model
from vidtag_plugins.text_sources.whisper.voice import FRAME_SECONDS, Frame
from vidtag_plugins.text_sources.whisper.windows import Window, best_pause

SECOND_LANGUAGE = 0.04
"""The probability from which a window's second language is looked for in its parts."""
SHORTEST_PART, LONGEST_PART = int(2 / FRAME_SECONDS), int(5 / FRAME_SECONDS)
ODDS_TO_CHANGE = 5
"""How much likelier the other language must be in a part for the language to change there."""


def split_by_language(window: Window, encoded: Encoded, model: Model) -> list[Window]:
    """One window for each of its two likeliest languages, or just the window if it holds only one."""
    current, other = sorted(encoded.languages, key=encoded.languages.__getitem__, reverse=True)[:2]
    if encoded.languages[other] < SECOND_LANGUAGE:
        return [window]
    frames_of: dict[str, list[Frame]] = {}
    for part in _parts(window.frames):
        languages = model.encode(Window(part).samples(), padded=False).languages
        if languages[other] > ODDS_TO_CHANGE * languages[current]:
            current, other = other, current
        frames_of.setdefault(current, []).extend(part)
    return [replace(window, frames=frames) for frames in frames_of.values()]


def _parts(frames: list[Frame]) -> Iterator[list[Frame]]:
    """Parts of a few seconds, cut at pauses."""
    while len(frames) >= LONGEST_PART + SHORTEST_PART:
        cut = best_pause(frames, SHORTEST_PART, LONGEST_PART)
        yield frames[:cut]
        frames = frames[cut:]
    yield frames

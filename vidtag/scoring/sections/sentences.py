"""The sentences of a video's speech and captions, and whether each announces a change of topic."""

import re
from typing import NamedTuple

from vidtag.scoring.matching.words import is_unspaced, split_words
from vidtag.scoring.phrases.content import VideoContent
from vidtag.scoring.phrases.word_lists import word_list

_OPENING_WORDS = 4
_PAUSE = 0.6
"""Seconds. In captions without full stops, a line after such a pause starts a sentence."""
_LONGEST_SENTENCE = 15.0
_FULL_STOP = re.compile(r"[.!?。！？]\W*$")


class Sentence(NamedTuple):
    start: float
    end: float
    turns: bool
    """Whether it opens with words such as "next" or "step"."""
    closes: bool
    """Whether it has words such as "thanks for watching"."""


def sentences(content: VideoContent) -> list[Sentence]:
    """In time order. Without speech, the captions on screen stand in for it."""
    spoken = [(line.text, line.start, line.end) for text in content.speech for line in text.lines]
    captions = [(each.text, each.start, each.end) for each in content.blocks if each.role == "caption"]
    joined: list[tuple[str, float, float]] = []
    for text, start, end in sorted(spoken or captions, key=lambda line: line[1]):
        if joined and _goes_on(joined[-1], text, start):
            earlier, first, _ = joined.pop()
            text, start = f"{earlier} {text}", first
        joined.append((text, start, end))
    languages = {clause.language for clause in content.clauses}
    openers, closers = (
        [entry for code in languages for entry in word_list(code, name)] for name in ("openers", "closers")
    )
    found = []
    for text, start, end in joined:
        words = split_words(text)
        found.append(
            Sentence(start, end, _has_any(words[:_OPENING_WORDS], openers), _has_any(words, closers))
        )
    return found


def _goes_on(earlier: tuple[str, float, float], text: str, start: float) -> bool:
    """A recogniser cuts a long sentence into lines, and so does whoever writes captions."""
    earlier_text, earlier_start, earlier_end = earlier
    is_unfinished = not _FULL_STOP.search(earlier_text) and not text[:1].isupper()
    return is_unfinished and start - earlier_end < _PAUSE and start - earlier_start < _LONGEST_SENTENCE


def _has_any(words: list[str], entries: list[str]) -> bool:
    text = f" {' '.join(words)} "
    return any((entry if is_unspaced(entry) else f" {entry} ") in text for entry in entries)

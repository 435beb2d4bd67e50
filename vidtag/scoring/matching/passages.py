"""Timed text as passages: runs of words that a reader or a listener would take together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import regex

from vidtag.core.geometry import Box
from vidtag.core.timed_text import Line, TextKind, Word
from vidtag.scoring.matching.words import WORD, fold, is_unspaced
from vidtag.support.private_strings import is_secret_label, private_ranges

LONGEST_PAUSE = 2.0
"""Seconds. A phrase does not go on across a longer silence."""
REPLACED_WITHIN = 0.6
"""Seconds. A line that takes another's place this soon continues it, as one-word captions do."""

_COMMA = re.compile(r"[,，]")
_SENTENCE_END = re.compile(r"[;!?|•。；！？]|\.\s")
_ABBREVIATION_LETTERS = 2
_HAS_WORD = regex.compile(r"\w")


Punctuation = Literal["comma", "sentence", ""]


class Token(NamedTuple):
    """One word of a passage."""

    key: str
    """The word, folded."""
    first: int
    last: int
    """Its place in the passage's text, as a slice."""
    start: float
    end: float
    confidence: float
    after: Punctuation


@dataclass(frozen=True)
class Passage:
    kind: TextKind
    text: str
    tokens: Sequence[Token]
    box: Box | None = None
    is_secret: bool = False
    """Whether it stands beside a label such as "Password"."""

    def is_private(self, token: Token) -> bool:
        """Whether the token is part of an e-mail address, a telephone number, a key or the like."""
        return self.is_secret or token.first in self._private_places or token.last - 1 in self._private_places

    def spelling(self, token: Token) -> str:
        return self.text[token.first : token.last]

    @cached_property
    def _private_places(self) -> set[int]:
        return {place for places in private_ranges(self.text) for place in places}


def passages(kind: TextKind, lines: Sequence[Line]) -> Iterator[Passage]:
    """Speech runs on until a pause. Each written line is a passage alone, and with each that continues it."""
    lines = [line for line in lines if _HAS_WORD.search(line.text)]
    if kind == "said":
        for run in _between_pauses(lines):
            yield _passage(kind, [word for line in run for word in _spoken_words(line)])
        return
    secrets = secret_lines(lines)
    for line in lines:
        yield _passage(kind, [_as_word(line)], line.box, line in secrets)
    for line, following in _continued(lines):
        box = around(line.box, following.box) if line.box and following.box else None
        yield _passage(kind, [_as_word(line), _as_word(following)], box, bool({line, following} & secrets))


def secret_lines(lines: Sequence[Line]) -> set[Line]:
    """The written lines that stand after or just under a label such as "Password"."""
    labels = [line for line in lines if is_secret_label(line.text)]
    return {line for label in labels for line in lines if _is_value_of(label, line)}


def _is_value_of(label: Line, line: Line) -> bool:
    if not (line.start < label.end and label.start < line.end and label.box and line.box):
        return False
    left, top, right, bottom = label.box
    is_after = line.box[0] > left and top < (line.box[1] + line.box[3]) / 2 < bottom
    is_under = top < line.box[1] < bottom + 2 * (bottom - top) and line.box[0] < right and left < line.box[2]
    return is_after or is_under


def _passage(
    kind: TextKind, words: Sequence[Word], box: Box | None = None, is_secret: bool = False
) -> Passage:
    text = "".join(word.text for word in words)
    owners = [word for word in words for _ in word.text]
    tokens: list[Token] = []
    for match in WORD.finditer(text):
        key, (first, last) = fold(match[0]), match.span()
        after = _punctuation(tokens[-1], text[tokens[-1].last : first]) if tokens else ""
        opening, closing = owners[first], owners[last - 1]
        confidence = min(opening.confidence, closing.confidence)
        tokens.append(Token(key, first, last, opening.start, closing.end, confidence, after))
    return Passage(kind, text, tokens, box, is_secret)


def _punctuation(previous: Token, between: str) -> Punctuation:
    is_abbreviation = between.startswith(".") and len(previous.key) <= _ABBREVIATION_LETTERS
    if _SENTENCE_END.search(between) and not is_abbreviation:
        return "sentence"
    return "comma" if _COMMA.search(between) else ""


def _as_word(line: Line) -> Word:
    return Word(f" {line.text}", line.start, line.end, line.confidence)


def _between_pauses(lines: Sequence[Line]) -> Iterator[list[Line]]:
    run: list[Line] = []
    for line in lines:
        if run and line.start - run[-1].end > LONGEST_PAUSE:
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def _spoken_words(line: Line) -> list[Word]:
    """The line's words with their times, which are spread evenly over its letters if it has none."""
    words = list(line.words)
    if not words:
        seconds = (line.end - line.start) / len(line.text)
        ends = [match.end() for match in WORD.finditer(line.text)]
        for first, last in zip([0, *ends[:-1]], [*ends[:-1], len(line.text)], strict=True):
            start, end = line.start + first * seconds, line.start + last * seconds
            words.append(Word(line.text[first:last], start, end, line.confidence))
    if not is_unspaced(opening := words[0].text.lstrip()):
        words[0] = replace(words[0], text=f" {opening}")
    return words


def _continued(lines: Sequence[Line]) -> Iterator[tuple[Line, Line]]:
    """Each pair of lines that read as one, with the times at which they do."""
    recent: list[Line] = []
    for line in lines:
        recent = [earlier for earlier in recent if earlier.end >= line.start - REPLACED_WITHIN]
        for earlier in recent:
            if not (earlier.box and line.box):
                continue
            start, end = line.start, min(earlier.end, line.end)
            if end > start:
                for first, second in ((earlier, line), (line, earlier)):
                    if first.box and second.box and reads_on(first.box, second.box):
                        yield replace(first, start=start, end=end), replace(second, start=start, end=end)
            elif overlap(earlier.box, line.box) and _is_brief(earlier) and _is_brief(line):
                yield earlier, line
        recent.append(line)


def _is_brief(line: Line) -> bool:
    return line.end - line.start <= 2 * LONGEST_PAUSE


def reads_on(first: Box, second: Box) -> bool:
    """Whether the second line is of like size, and just under the first or just after it in its row."""
    left, top, right, bottom = first
    next_left, next_top, next_right, next_bottom = second
    smaller, larger = sorted([bottom - top, next_bottom - next_top])
    if larger > 2 * smaller:
        return False
    if abs(next_top - top) < smaller / 2:
        return left < next_left and next_left - right < smaller
    is_under = top < next_top < bottom + smaller
    return is_under and next_left < right and left < next_right


def overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def around(one: Box, other: Box) -> Box:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])

"""The screen as a viewer reads it: captions, headings and other text, without the furniture."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

from rapidfuzz.distance import Indel

from vidtag.core.geometry import Box
from vidtag.core.tags import tag_key
from vidtag.core.timed_text import Line
from vidtag.scoring.matching.passages import around, overlap, reads_on, secret_lines
from vidtag.scoring.matching.words import is_unspaced, split_words
from vidtag.scoring.phrases.word_lists import word_list
from vidtag.support.private_strings import is_private, is_secret_label

SMALL = 0.06
"""A line's height, as a share of the frame's shorter side. Programs write their labels smaller than this."""
SMALLEST_HEADING = 0.048
CROWD = 10
"""So many lines at once are a program, a web page or a table."""
CAPTION_SECONDS = 7.0
"""Text that gives way to other text sooner than this is read along with, like speech."""
LONGEST_HEADING = 12
"""Words, or twice as many characters in a script without spaces."""

_SAME_MOMENT = 1.5
_SIGN_SECONDS = 4.0
"""One word that goes sooner is likelier to be a sign or a brand in the scene than a heading."""
_LABEL_SHOWINGS = 3
"""Text that comes up so often labels a kind of insert, and heads no section."""
_SAME_TEXT = 0.85
_MUCH_LARGER = 1.4
_FRAME_EDGE = 0.006
_LONGEST_LABEL = 5
_CODE = re.compile(r"[={}\\]|\w\(|\w_\w|[<>]\w|\);|\w\.(?:mp4|mov|jpe?g|png|pdf|docx?|txt|py|exe)\b", re.I)
_BULLET = re.compile(r"\s*[*•·▪►>–-]\s*")
_NUMBERING = re.compile(r"\W?(?:[^\W\d]+ ?)?#?\d{1,2}(?:-?[a-z]{2} \w+)?\]?[.:)]\s*(?=[^\W\d])|#\d{1,2} ")
_SENTENCE_END = re.compile(r"[^.]\.$|[,;:。，]$")

Role = Literal["caption", "heading", "text"]


@dataclass(frozen=True)
class TextBlock:
    """Lines that read as one, for as long as they stay."""

    text: str
    start: float
    end: float
    confidence: float
    box: Box
    size: float
    """The height of its lines, as a share of the frame's shorter side."""
    role: Role = "text"

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def numbering(self) -> str:
        """What it opens with if it is one of a list: "3. " or "Step 2: "."""
        return match[0] if (match := _NUMBERING.match(self.text)) else ""

    @property
    def word_count(self) -> float:
        return sum(len(word) / 2 if is_unspaced(word) else 1 for word in split_words(self.text))


def read_screen(lines: Sequence[Line], duration: float, aspect: float) -> list[TextBlock]:
    """The blocks of text that are the video's content, in time order. `aspect` is width over height."""
    secrets = secret_lines(lines)
    placed = [
        TextBlock(line.text, line.start, line.end, line.confidence, box, (box[3] - box[1]) / min(aspect, 1))
        for line in sorted(lines, key=lambda line: line.start)
        if (box := line.box) and line not in secrets
    ]
    steady = _without_rereadings(placed)
    starts, ends = [line.start for line in steady], sorted(line.end for line in steady)

    def crowd(line: TextBlock) -> int:
        middle = (line.start + line.end) / 2
        return bisect_right(starts, middle) - bisect_right(ends, middle)

    content = [line for line in steady if not _is_furniture(line, crowd(line), duration)]
    blocks = [block for block in _paragraphs(content) if _is_content(block.text)]
    blocks = [replace(block, text=_without_bullet(block.text)) for block in blocks]
    showings = Counter(tag_key(block.text) for block in blocks)
    return [
        replace(block, role=_role(block, near, showings[tag_key(block.text)]))
        for block, near in _with_neighbours(blocks)
    ]


def _without_rereadings(lines: Sequence[TextBlock]) -> list[TextBlock]:
    """Each line once, though it was read again as it was typed, faded in or passed over by a pointer."""
    groups: list[list[TextBlock]] = []
    recent: list[list[TextBlock]] = []
    for line in lines:
        recent = [group for group in recent if _last_to_end(group).end >= line.start - 2 * _SAME_MOMENT]
        if same := next((group for group in recent if _is_rereading(_last_to_end(group), line)), None):
            same.append(line)
        else:
            groups.append([line])
            recent.append(groups[-1])
    return [_best_reading(group) for group in groups]


def _last_to_end(readings: Sequence[TextBlock]) -> TextBlock:
    return max(readings[-5:], key=lambda line: line.end)


def _is_rereading(one: TextBlock, other: TextBlock) -> bool:
    if not overlap(one.box, other.box):
        return False
    shorter, longer = sorted([one, other], key=lambda line: len(line.text))
    part, whole = tag_key(shorter.text), tag_key(longer.text)
    if part in whole and shorter.seconds < 2 * _SAME_MOMENT:
        return True
    has_same_numbers = re.findall(r"\d+", part) == re.findall(r"\d+", whole)
    return has_same_numbers and Indel.normalized_similarity(part, whole) >= _SAME_TEXT


def _best_reading(readings: Sequence[TextBlock]) -> TextBlock:
    """Of the readings that are about complete, the one that lasted longest, with the times of them all."""
    most_letters = max(len(line.text) for line in readings)
    complete = [line for line in readings if len(line.text) >= 0.9 * most_letters]
    best = max(complete, key=lambda line: line.seconds * line.confidence**10)
    return replace(best, start=readings[0].start, end=max(line.end for line in readings))


def _is_furniture(line: TextBlock, crowd: int, duration: float) -> bool:
    """Whether it is a label of a program, a watermark, a counter, source code, or cut off by the frame."""
    left, top, right, bottom = line.box
    if _CODE.search(line.text) or left < _FRAME_EDGE or right > 1 - _FRAME_EDGE:
        return True
    is_in_corner = (right < 0.35 or left > 0.65) and (bottom < 0.25 or top > 0.7)
    is_label = line.word_count <= _LONGEST_LABEL
    if is_in_corner and is_label and (line.size < SMALLEST_HEADING or line.seconds > duration / 2):
        return True
    return crowd >= CROWD and line.size < SMALL and not line.numbering


def _is_content(text: str) -> bool:
    words = [word for word in split_words(text) if not word[0].isdecimal()]
    return not (
        word_list("screen", "furniture").issuperset(words) or is_private(text) or is_secret_label(text)
    )


def _paragraphs(lines: Sequence[TextBlock]) -> Iterator[TextBlock]:
    """The lines, with those that wrap joined to the line before them."""
    following: dict[TextBlock, TextBlock] = {}
    continuing: set[TextBlock] = set()
    for line, near in _with_neighbours(lines):
        rest = [other for other in near if other not in continuing and _wraps_to(line, other)]
        if rest:
            following[line] = min(rest, key=lambda other: other.box[1])
            continuing.add(following[line])
    for line in lines:
        if line not in continuing:
            paragraph = [line]
            while paragraph[-1] in following:
                paragraph.append(following.pop(paragraph[-1]))
            yield reduce(_joined, paragraph)


def _joined(block: TextBlock, line: TextBlock) -> TextBlock:
    text = block.text + ("" if is_unspaced(line.text) else " ") + line.text
    confidence = min(block.confidence, line.confidence)
    return replace(block, text=text, box=around(block.box, line.box), confidence=confidence)


def _wraps_to(line: TextBlock, other: TextBlock) -> bool:
    are_together = max(abs(line.start - other.start), abs(line.end - other.end)) <= _SAME_MOMENT
    if not (are_together and reads_on(line.box, other.box)) or _BULLET.match(other.text) or other.numbering:
        return False
    changes_case = line.text.isupper() != other.text.isupper()
    if line.text.endswith(":") or changes_case or _share_most_of_a_place(line.box, other.box):
        return False
    is_unfinished = line.text.endswith(",") or line.text.count("(") > line.text.count(")")
    if other.text[0].islower() or is_unfinished:
        return True
    # The items of a list start with capitals too, but they are small, and one may be far wider than the last.
    fills_its_row = line.box[2] - line.box[0] >= 0.7 * (other.box[2] - other.box[0])
    return fills_its_row and _are_alike(line, other) and (line.size >= 1.5 * SMALL or line.word_count >= 4)


def _share_most_of_a_place(one: Box, other: Box) -> bool:
    left, top, right, bottom = one
    return left < (other[0] + other[2]) / 2 < right and top < (other[1] + other[3]) / 2 < bottom


def _without_bullet(text: str) -> str:
    return text[bullet.end() :] if (bullet := _BULLET.match(text)) else text


def _with_neighbours(blocks: Sequence[TextBlock]) -> Iterator[tuple[TextBlock, list[TextBlock]]]:
    """Each block, with the others that are on screen at about the time when it appears or goes."""
    starts = [block.start for block in blocks]
    earlier: list[TextBlock] = []
    for row, block in enumerate(blocks):
        earlier = [other for other in earlier if other.end >= block.start - _SAME_MOMENT]
        with_it = range(row + 1, bisect_right(starts, block.start + _SAME_MOMENT))
        after_it = range(*(bisect_right(starts, block.end + by) for by in (-_SAME_MOMENT, _SAME_MOMENT)))
        yield block, [*earlier, *(blocks[other] for other in sorted({*with_it, *after_it} - {row}))]
        earlier.append(block)


def _role(block: TextBlock, near: Sequence[TextBlock], showings: int) -> Role:
    middle = min(block.start + _SAME_MOMENT, (block.start + block.end) / 2)
    shown_with = [other for other in near if other.start <= middle <= other.end]
    if block.numbering:
        is_in_a_list = any(_is_listed_with(block, other) for other in shown_with if other.numbering)
        return "text" if is_in_a_list or block.word_count > 2 * LONGEST_HEADING else "heading"
    is_sentence = bool(_SENTENCE_END.search(block.text))
    is_in_a_stream = any(_take_turns(block, other) for other in near if other not in shown_with)
    if block.seconds < CAPTION_SECONDS and (is_in_a_stream or is_sentence):
        return "caption"
    is_title = block.size >= SMALLEST_HEADING and block.word_count <= LONGEST_HEADING and not is_sentence
    if block.word_count <= 1 and (block.seconds < _SIGN_SECONDS or block.text[0].islower()):
        return "text"
    if showings >= _LABEL_SHOWINGS:
        return "text"
    return "heading" if is_title and not any(_outranks(other, block) for other in shown_with) else "text"


def _is_listed_with(block: TextBlock, other: TextBlock) -> bool:
    """Whether the other numbered block is above it, or numbered in the same way."""
    one_style, other_style = (re.sub(r"[\d\s]", "", each.numbering) for each in (block, other))
    return other.box[1] < block.box[1] or one_style == other_style


def _take_turns(block: TextBlock, other: TextBlock) -> bool:
    return overlap(block.box, other.box) and other.seconds < CAPTION_SECONDS and _are_alike(block, other)


def _outranks(block: TextBlock, other: TextBlock) -> bool:
    """Of two blocks, the upper one leads unless the lower is much larger."""
    is_above = block.box[1] < other.box[1]
    return block.size * _MUCH_LARGER > other.size if is_above else block.size > _MUCH_LARGER * other.size


def _are_alike(block: TextBlock, other: TextBlock) -> bool:
    return max(block.size, other.size) <= _MUCH_LARGER * min(block.size, other.size)

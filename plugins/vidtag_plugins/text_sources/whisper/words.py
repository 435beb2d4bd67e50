"""Groups tokens into words, and words into lines."""

import codecs
import unicodedata
from collections.abc import Iterator, Sequence
from statistics import fmean

from vidtag import Line, Word
from vidtag_plugins.text_sources.whisper.model import Token

UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "MYANMAR", "KHMER", "TIBETAN")
SENTENCE_ENDS = (".", "?", "!", "…", "。", "？", "！", "؟", "।")
CLAUSE_ENDS = (",", ";", ":", "，", "、", "،")
LINE_PAUSE = 1.0
LONG_LINE, LONGEST_LINE = 6.0, 12.0
"""Seconds. A long line ends at its next comma."""


def group_words(tokens: Sequence[Token]) -> list[Word]:
    """Words with their punctuation, timed in seconds into the window."""
    groups: list[list[Word]] = []
    for part in _whole_characters(tokens):
        if groups and not _starts_word(part.text, after=groups[-1][-1].text):
            groups[-1].append(part)
        else:
            groups.append([part])
    return [_join_word(group) for group in groups]


def group_lines(words: Sequence[Word]) -> list[Line]:
    """Lines that end with a sentence, at a pause, or when they grow long."""
    groups: list[list[Word]] = []
    for word in words:
        if groups and not _ends_line(groups[-1], following=word):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [_join_line(group) for group in groups]


def has_letters(text: str) -> bool:
    return any(unicodedata.category(character)[0] in "LNM" for character in text)


def _whole_characters(tokens: Sequence[Token]) -> Iterator[Word]:
    """The tokens as text. Those that hold only some of a character's bytes are joined."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
    held: list[Token] = []
    text = ""
    for token in tokens:
        held.append(token)
        text += decoder.decode(token.piece)
        pending_bytes, _ = decoder.getstate()
        if text and not pending_bytes:
            yield Word(text, held[0].start, token.end, fmean(part.probability for part in held))
            held, text = [], ""


def _starts_word(text: str, after: str) -> bool:
    """In scripts without spaces, each token counts as a word."""
    if text[0].isspace():
        return True
    is_letter = unicodedata.category(text[0])[0] in "LN"
    return is_letter and (_is_unspaced(text[0]) or _is_unspaced(after[-1]))


def _is_unspaced(character: str) -> bool:
    return unicodedata.name(character, "").startswith((*UNSPACED_SCRIPTS, "IDEOGRAPHIC", "FULLWIDTH"))


def _join_word(parts: list[Word]) -> Word:
    # Punctuation is aligned with the pause after a word, and its probability says nothing of the word.
    spoken = [part for part in parts if has_letters(part.text)] or parts
    # A word is aligned with the pause before it too, so it is kept to the time that it can take to say.
    longest = 0.5 + 0.25 * len(spoken)
    end = spoken[-1].end
    start = max(spoken[0].start, end - longest)
    return Word("".join(part.text for part in parts), start, end, fmean(part.confidence for part in spoken))


def _ends_line(line: list[Word], following: Word) -> bool:
    last = line[-1]
    seconds = last.end - line[0].start
    if last.text.endswith(SENTENCE_ENDS) or following.start - last.end > LINE_PAUSE:
        return True
    return seconds > (LONG_LINE if last.text.endswith(CLAUSE_ENDS) else LONGEST_LINE)


def _join_line(words: list[Word]) -> Line:
    return Line(
        text="".join(word.text for word in words).strip(),
        start=words[0].start,
        end=max(word.end for word in words),
        confidence=round(fmean(word.confidence for word in words), 3),
        words=tuple(words),
    )

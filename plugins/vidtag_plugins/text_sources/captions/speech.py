"""The words that are said in cues, without speaker labels, sound descriptions and credits."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from vidtag import Line, Word
from vidtag_plugins.text_sources.captions.cues import Cue, WordTime

# A cue stays on screen through a pause, so its end says little about the end of its last word.
_MAX_WORD_SECONDS = 1.5

_BRACKETS = re.compile(r"(?<![A-Za-z0-9_])\[[^\[\]]*\]|【[^【】]*】|［[^［］]*］")  # but not a[i]
_PARENTHESES = re.compile(r"(?<![A-Za-z0-9_])[(（][^()（）]*[)）]")  # but not f(x)
_ASTERISKS = re.compile(r"^[ -]*\*[^*\n]+\* *$", re.MULTILINE)
_SOUND = re.compile(
    r"\b(laugh|chuckl|applau|music|sigh|cough|gasp|cheer|groan|inaudible|indistinct|clears throat|笑|拍手)",
    re.IGNORECASE,
)
_SYMBOLS = re.compile(r"[♩♪♫♬🎵🎶]|(?<!\S)>>+|^ *[-‐–—](?!\d)", re.MULTILINE)
_LABEL = re.compile(r"^ *([^\W\d][\w.'’#-]{0,20}(?: [\w.'’#-]{1,20}){0,2}) *(?::(?=\s|$)|：)", re.MULTILINE)
_CREDIT = re.compile(
    r"\W*(((subtitle[sd]|subs|caption(s|ed|ing)|transcribed|translated|sync(ed)?)( [\w&]+){0,2} by\b)"
    r"|(transcriber|translator|reviewer):)",
    re.IGNORECASE,
)
_SENTENCE_ENDS = (*'.?!…"”。？！',)
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "THAI", "LAO", "KHMER")


def spoken_lines(cues: Sequence[Cue]) -> list[Line]:
    """A line for each cue in which something is said."""
    # What is not speech is replaced by as many spaces, so that the offsets of word times stay right.
    texts = [_blank_descriptions(cue.text) for cue in cues]
    speakers = _recurring_labels(texts)
    has_word_times = any(cue.word_times for cue in cues)
    lines = []
    for cue, text in zip(cues, texts, strict=True):
        text = _blank_labels(text, speakers)
        if is_credit(cue) or not any(map(str.isalnum, text)):
            continue
        # A row of one word has no timestamp, as it starts with its cue.
        if cue.word_times or (has_word_times and len(text.split()) == 1):
            words = _timed_words(cue, text)
            said = "".join(word.text for word in words).strip()
            lines.append(Line(said, words[0].start, words[-1].end, words=words))
        else:
            lines.append(Line(_join_rows(text), cue.start, cue.end))
    return sorted(lines, key=lambda line: line.start)


def is_credit(cue: Cue) -> bool:
    """Whether the cue names who made the subtitles."""
    return bool(_CREDIT.match(cue.text))


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def _blank_descriptions(text: str) -> str:
    for pattern in (_ASTERISKS, _SYMBOLS, _BRACKETS):
        text = pattern.sub(_blank, text)
    return _PARENTHESES.sub(lambda match: _blank(match) if _is_description(match) else match[0], text)


def _is_description(parentheses: re.Match[str]) -> bool:
    """Parentheses in the middle of a sentence usually hold words that are said."""
    before = parentheses.string[: parentheses.start()].rpartition("\n")[2].strip()
    inside = parentheses[0]
    return not before or before.endswith(_SENTENCE_ENDS) or inside.isupper() or bool(_SOUND.search(inside))


def _recurring_labels(texts: Sequence[str]) -> set[str]:
    """The names that start more than one sentence, followed by a colon."""
    counts: Counter[str] = Counter()
    starts_sentence = True
    for row in filter(str.strip, "\n".join(texts).split("\n")):
        label = _LABEL.match(row)
        if label and starts_sentence and not any(word.islower() for word in label[1].split()):
            counts[label[1]] += 1
        starts_sentence = row.rstrip().endswith(_SENTENCE_ENDS)
    return {name for name, count in counts.items() if count > 1}


def _blank_labels(text: str, speakers: set[str]) -> str:
    """A label is in capitals, or it recurs. So "Star Wars: A New Hope" stays whole."""

    def blank_if_speaker(label: re.Match[str]) -> str:
        return _blank(label) if label[1].isupper() or label[1] in speakers else label[0]

    return _LABEL.sub(blank_if_speaker, text)


def _timed_words(cue: Cue, text: str) -> tuple[Word, ...]:
    """The words of `text`. Those between the same two timestamps share their times."""
    starts = [WordTime(0, cue.start), *cue.word_times]
    ends = [*cue.word_times, WordTime(len(text), cue.end)]
    words: list[Word] = []
    start = cue.start
    for first, last in zip(starts, ends, strict=True):
        start = min(max(start, first.seconds), cue.end)
        matches = list(re.compile(r"\S+").finditer(text, first.offset, last.offset))
        end = max(start, min(last.seconds, cue.end, start + _MAX_WORD_SECONDS * len(matches)))
        for match in matches:
            spaced = text[match.start() - 1].isspace() if words else not _is_unspaced(match[0][0])
            words.append(Word(f" {match[0]}" if spaced else match[0], start, end))
    return tuple(words)


def _join_rows(text: str) -> str:
    """One line. In a script without spaces, a row may end in the middle of a word."""
    joined = ""
    for row in filter(str.strip, text.split("\n")):
        row = " ".join(row.split())
        if joined and not (_is_unspaced(joined[-1]) and _is_unspaced(row[0])):
            joined += " "
        joined += row
    return joined


def _is_unspaced(character: str) -> bool:
    return unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)

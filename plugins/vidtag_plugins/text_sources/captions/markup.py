"""Turning the marked-up text of one subtitle into a cue of plain text."""

import html
import re

from vidtag_plugins.text_sources.captions.cues import Cue, WordTime

TIMESTAMP = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,9})?"

_INLINE_TIMESTAMP = re.compile(rf"<({TIMESTAMP})>")
# Only known tags are removed, as SRT has no escapes and "vector<int>" is text.
_TAG = re.compile(r"</?(b|i|u|s|c|v|p|em|strong|font|lang|ruby|span|div)([ .][^<>]*)?>", re.IGNORECASE)
_RUBY_READING = re.compile(r"<rt>[^<]*(</rt>)?", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br ?/?>|\\N", re.IGNORECASE)
_OVERRIDE_IN_SRT = re.compile(r"\{\\[^{}]*\}")
_ENTITY = re.compile(r"&#?\w{1,32};")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_ASS_OVERRIDE = re.compile(r"(\{[^{}]*\})")
_ASS_DRAWING_MODE = re.compile(r"\\p(\d)")
_ASS_SIGN_STYLE = re.compile(r"(?<![a-z])(signs?|typeset\w*|on.?screen)(?![a-z])", re.IGNORECASE)


def parse_timestamp(timestamp: str) -> float:
    """The seconds of a timestamp that matches `TIMESTAMP`."""
    seconds = 0.0
    for part in timestamp.replace(",", ".").split(":"):
        seconds = seconds * 60 + float(part)
    return round(seconds, 3)


def cue_from_html(start: float, end: float, marked_up: str) -> Cue:
    """A cue from the text of an SRT or WebVTT subtitle. Its inline timestamps become word times."""
    first, *rest = _INLINE_TIMESTAMP.split(marked_up)
    text = _without_tags(first)
    word_times = []
    for timestamp, part in zip(rest[::2], rest[1::2], strict=True):
        word_times.append(WordTime(len(text), parse_timestamp(timestamp)))
        text += _without_tags(part)
    return Cue(start, end, text, tuple(word_times))


def cue_from_ass(start: float, end: float, marked_up: str, style: str) -> Cue:
    """A cue from the text of an ASS event. Drawings and signs are not speech, so they give no text."""
    if _ASS_SIGN_STYLE.search(style):
        return Cue(start, end, "")
    text = ""
    drawing = False
    for part in _ASS_OVERRIDE.split(marked_up):
        if _ASS_OVERRIDE.fullmatch(part):
            if modes := _ASS_DRAWING_MODE.findall(part):
                drawing = modes[-1] != "0"
        elif not drawing:
            text += part
    return Cue(start, end, _without_tags(text))


def _without_tags(text: str) -> str:
    text = _LINE_BREAK.sub("\n", text).replace(r"\h", " ")
    for pattern in (_RUBY_READING, _TAG, _OVERRIDE_IN_SRT):
        text = pattern.sub("", text)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return _INVISIBLE.sub("", text)

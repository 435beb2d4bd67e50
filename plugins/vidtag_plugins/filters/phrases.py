"""The parts of a search phrase: "best cute koala videos 2019" is an opinion, a subject, and so on."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import dropwhile
from typing import Literal, NamedTuple

from vidtag import tag_key
from vidtag_plugins.filters.lists import entries, keys

Role = Literal["subject", "number", "stopword", "date", "upload", "opinion", "channel"]
FILLERS: tuple[Role, ...] = ("channel", "upload", "date", "opinion")

_LONGEST_ENTRY = 4  # words
_YEAR, _DAY = r"(?:19|20)\d\d", r"[0-3]?\d"
_DATE = re.compile(
    rf"{_YEAR}(?:'?s|-{_YEAR}|[-/.]{_DAY}(?:[-/.]{_DAY})?|[01]\d[0-3]\d)?|'?\d0'?s|18\d\ds?"
    rf"|{_DAY}[-/.]{_DAY}[-/.](?:{_YEAR}|\d\d)|{_DAY}[-/.]{_YEAR}|(?:\d+[年月日년월일])+"
)
_ORDINAL = re.compile(rf"{_DAY}[a-z]{{0,2}}[.,]?")
_NUMBER = re.compile(r"\W*\d[\d\W]*(?:st|nd|rd|th|er)?")
_UPLOAD = re.compile(
    r"(?:240|360|480|576|720|1080|1440|2160)[pi]\d*|[248]k|\d+fps|\d{3,4}x\d{3,4}|[hx]26[45]|s\d+e\d+"
    r"|(?:top|part|pt|ep|episode|season|vol|partie|parte|teil|folge)\d+|\d+(?:hours?|minutes?|mins?)"
)
_UNSPACED_WORDS = "|".join(sorted(entries("rules")["upload_unspaced"], key=len, reverse=True))
_UNSPACED = re.compile(rf"([の的]?)({_UNSPACED_WORDS}|(?:\d+[年月日])+)([の的]?)")
_MISSING_SPACE = re.compile(
    rf"(?<=[a-z]{{3}})(?=[A-Z][a-z]{{2}}|(?:{_YEAR}|videos?|compilation|tutorial|trailer|vlog)$)"
)
_LISTS: dict[str, Role] = {
    "things": "subject",
    "upload": "upload",
    "upload_unspaced": "upload",
    "opinions": "opinion",
    "dates": "date",
    "stopwords": "stopword",
}


class Part(NamedTuple):
    text: str
    role: Role


def words(text: str) -> list[str]:
    """The words of a tag, also of #WildHorses, wild_horses and catvideos, without emoji or stray marks."""
    text = unicodedata.normalize("NFKC", text)
    if " " not in text and _role(text, ()) is None:
        text = _MISSING_SPACE.sub(" ", text)
    text = "".join(" " if c in '_#|()[]【】「」!?"' or unicodedata.category(c) == "So" else c for c in text)
    return [word for word in _UNSPACED.sub(r" \1 \2 \3 ", text).split() if re.search(r"\w|^&$", word)]


def parse(text: str, channels: Collection[str] = ()) -> list[Part]:
    """The tag's parts, in order. `channels` are the keys of the uploader's names."""
    parts = list(_longest_matches(words(text), channels))
    for place in reversed(range(len(parts))):
        word, before, after = parts[place].text, parts[:place][-1:], parts[place + 1 :]
        numbered = any(part.text[0].isdigit() for part in [*before, *after[:2]])
        if numbered and tag_key(word) in keys("rules", "short_dates"):
            parts[place] = Part(word, "date")
        elif all(part.role != "subject" for part in after):
            if tag_key(word) in keys("rules", "upload_last"):
                parts[place] = Part(word, "upload")
            elif tag_key(word) in keys("rules", "genres_last"):
                parts[place] = Part(word, "opinion")
    return _with_days(parts)


def core(parts: Sequence[Part]) -> str:
    """What is left without the fillers, and without the stopwords that tied them on."""
    for _ in ("start", "end"):
        if parts[0].role in FILLERS:
            parts = list(dropwhile(lambda part: part.role in (*FILLERS, "stopword"), parts))
        parts = parts[::-1]
    return " ".join(part.text for part in parts if part.role not in FILLERS)


def _with_days(parts: list[Part]) -> list[Part]:
    """A small number beside a month is part of the date."""
    months = {place for place, part in enumerate(parts) if part.role == "date" and part.text.isalpha()}
    return [
        Part(part.text, "date") if {place - 1, place + 1} & months and _ORDINAL.fullmatch(part.text) else part
        for place, part in enumerate(parts)
    ]


def _longest_matches(rest: list[str], channels: Collection[str]) -> Iterator[Part]:
    while rest:
        for length in range(min(_LONGEST_ENTRY, len(rest)), 0, -1):
            text = " ".join(rest[:length])
            if role := _role(text, channels):
                break
        yield Part(text, role or "subject")
        rest = rest[length:]


def _role(text: str, channels: Collection[str]) -> Role | None:
    key = tag_key(text)
    if key in channels:
        return "channel"
    if _DATE.fullmatch(text.lower().rstrip(",.")):
        return "date"
    if _NUMBER.fullmatch(text.lower()) and " " not in text:
        return "number"
    if _UPLOAD.fullmatch(key) and not (" " in text and _DATE.fullmatch(text.split()[-1])):
        return "upload"
    return next((role for name, role in _LISTS.items() if key in keys("rules", name)), None)

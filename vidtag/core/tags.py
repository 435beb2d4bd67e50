"""A tag, and how two spellings of one are recognised."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from vidtag.support import limits

Origin = Literal["video", "suggested"]

CANNOT_BE_JUDGED = "cannot be judged"
"""The reason of a tag that no picture can confirm. It is still looked for in what is said and written."""

_SEPARATORS = re.compile(r"[,;|\t\n，；｜、،؛•]|(?:^|(?<=\s))[#＃]|(?<=\w)[#＃](?=\w)")
_NOT_TAGS = re.compile(r"[\ufeff\u200b]|^ *(?:[-*]|\d+[.)]) ", re.MULTILINE)  # invisible marks, bullets
_DOUBLE_QUOTES = '"“”„«»'
_IN_SINGLE_QUOTES = re.compile(r"['‘](.*)['’]")


@dataclass(frozen=True)
class Tag:
    """A tag on its way through the filters."""

    text: str
    """As its author spelled it."""
    origin: Origin = "video"
    core: str | None = None
    """The part that a picture can show, where that is less than the whole text."""
    reason: str | None = None
    """Why the tag is not looked for in pictures, if it is not."""
    source: str | None = None
    """Where a suggestion came from: "vocabulary", "photos", "wikipedia: Koala"."""
    general: bool = False
    """Whether it describes the video as a whole, as "funny" does, so that its absence proves nothing."""

    @property
    def query(self) -> str:
        """The words to look for."""
        return self.core or self.text

    @property
    def is_dropped(self) -> bool:
        """Whether it is looked for nowhere: not in pictures, and not in speech or writing either."""
        if self.reason is None:
            return False
        if self.general:  # nobody needs "funny" to be suggested
            return self.origin != "video"
        return self.reason != CANNOT_BE_JUDGED

    def filtered(self, reason: str) -> "Tag":
        """The tag dropped for this reason or, for `CANNOT_BE_JUDGED`, left to speech and writing."""
        return replace(self, reason=reason, general=False)

    def as_general(self, reason: str = CANNOT_BE_JUDGED) -> "Tag":
        """The tag left to speech and writing. If it is in neither, it counts as filtered for this reason."""
        return replace(self, reason=reason, general=True)


@lru_cache(maxsize=1 << 17)
def tag_key(text: str) -> str:
    """The form in which tags are compared. As on Flickr, "Wild Horses" is "wildhorses"."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] in "LMN") or folded.strip()


def visual_queries(tags: Iterable[Tag]) -> list[str]:
    """The words to look for in pictures: those of each tag that passed the filters."""
    return [tag.query for tag in tags if tag.reason is None]


def distinct(tags: Iterable[str]) -> list[str]:
    """The first spelling of each tag, in order."""
    first: dict[str, str] = {}
    for tag in tags:
        first.setdefault(tag_key(tag), tag)
    return list(first.values())


def split_tags(pasted: str) -> list[str]:
    """The tags in a list as people paste it: with commas, semicolons, bars, lines, hashtags or quotes."""
    text = _NOT_TAGS.sub("", "\n".join(pasted.splitlines())).strip()
    if text.startswith("[") and text.endswith("]"):  # as JSON, Python and yt-dlp print a list
        text = text[1:-1]
    parts = (piece for part in _SEPARATORS.split(text) for piece in _unquoted(part.strip()))
    return [tag for part in parts if (tag := " ".join(part.split()))]


def _unquoted(part: str) -> list[str]:
    """On Flickr, `"wild horses" koala` is two tags. A quote inside a phrase is only punctuation."""
    if part != part.strip(_DOUBLE_QUOTES):
        return re.split(f"[{_DOUBLE_QUOTES}]", part)
    return [match[1] if (match := _IN_SINGLE_QUOTES.fullmatch(part)) else part]


def require_short(tags: Iterable[str]) -> None:
    for tag in tags:
        limits.require_at_most(
            limits.TAG_CHARACTERS, len(tag), f"Length of the tag {tag[:30]!r}", "Separate tags with commas."
        )

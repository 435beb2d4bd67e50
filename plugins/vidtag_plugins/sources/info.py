"""A video's description, from metadata in yt-dlp's format."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

from vidtag import Video, distinct, split_tags

WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_AFTER_HASH = re.compile(r"[#＃]([^\s#＃]{1,100})")
_LINK = re.compile(r"(?:https?://|www\.)\S+|&#\w+;")
_MOST_HASHTAGS = 60  # YouTube's own limit


def video_from_info(info: Mapping[str, Any], source: str, path: Path, public: bool) -> Video:
    """Any field may be missing or null. With no tags, the hashtags of the title and description serve."""
    title, url = _text(info, "title", "fulltitle"), _text(info, "webpage_url")
    tags = _texts(info.get("tags")) or _hashtags(f"{title}\n{_text(info, 'description')}")
    categories = info.get("categories")
    return Video(
        source=source,
        path=path,
        title=title,
        tags=tuple(tags),
        category=next(iter(_texts(categories if isinstance(categories, list) else [categories])), None),
        language=_text(info, "language") or None,
        channel=_text(info, "channel", "uploader") or None,
        url=url if WEB_ADDRESS.match(url) else None,
        public=public,
    )


def _text(info: Mapping[str, Any], *fields: str) -> str:
    """The first of the fields that holds text."""
    return next(iter(_texts([info.get(field) for field in fields])), "")


def _texts(value: object) -> list[str]:
    items = split_tags(value) if isinstance(value, str) else value if isinstance(value, list) else []
    # JSON can hold half of an emoji, which no file or terminal accepts.
    texts = (str(item).encode(errors="ignore").decode() for item in items if type(item) in (str, int, float))
    return [line for text in texts if (line := " ".join(text.split()))]


def _hashtags(text: str) -> list[str]:
    return distinct(_hashed_words(text))[:_MOST_HASHTAGS]


def _hashed_words(text: str) -> Iterator[str]:
    for rest in _AFTER_HASH.findall(_LINK.sub(" ", text)):
        word = "".join(takewhile(lambda c: c == "_" or unicodedata.category(c)[0] in "LMN", rest))
        if any(map(str.isalpha, word)):  # "Episode #12" holds no hashtag
            yield word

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
        language=language_of(info),
        channel=_text(info, "channel", "uploader") or None,
        url=url if WEB_ADDRESS.match(url) else None,
        public=public,
    )


def language_of(info: Mapping[str, Any]) -> str | None:
    """The video's language. yt-dlp gives it only for formats with sound, so a silent one needs the others."""
    return _text(info, "language") or _sound_language(info) or _caption_language(info)


def _sound_language(info: Mapping[str, Any]) -> str | None:
    """The language of the sound track that yt-dlp ranks first: the original, if there are dubs."""
    formats = info.get("formats")
    languages_by_rank: dict[float, set[str]] = {}
    for stream in formats if isinstance(formats, list) else ():
        if isinstance(stream, dict) and (language := _text(stream, "language")):
            rank = stream.get("language_preference")
            languages_by_rank.setdefault(rank if isinstance(rank, int | float) else -1, set()).add(language)
    if not languages_by_rank:
        return None
    best = languages_by_rank[max(languages_by_rank)]
    return best.pop() if len(best) == 1 else None


def _caption_language(info: Mapping[str, Any]) -> str | None:
    """YouTube's automatic captions in the spoken language have a code such as "de-orig"."""
    captions = info.get("automatic_captions")
    codes = captions if isinstance(captions, dict) else ()
    return next((code.removesuffix("-orig") for code in codes if code.endswith("-orig")), None)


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

"""Filtering by the spelling of a tag alone."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from vidtag import CANNOT_BE_JUDGED, Tag, Video, everyday_words, tag_key
from vidtag_plugins.filters import phrases
from vidtag_plugins.filters.lists import keys

_REASONS: dict[phrases.Role, str] = {
    "channel": "the channel's name",
    "upload": "about the upload, not the picture",
    "date": "a date",
    "opinion": CANNOT_BE_JUDGED,
    "number": "a number",
    "stopword": "a stopword",
}
_MAY_BE_MENTIONED = ("channel", "upload", "opinion")
"""A video may be about such a word, as a talk may be about CLIP, so speech and writing are still searched."""
_CONTROL_WORD = re.compile(r"yt:.*|\w+:\w+=.*", re.IGNORECASE)
_CODE = re.compile(r"[a-z]+\d+", re.IGNORECASE)  # photographers' cameras and clubs: d80, topf25
_ADDRESS = re.compile(r"(?:https?://|www\.|@)\S+|\S+\.(?:com|org|net|tv|io)(?:/\S*)?", re.IGNORECASE)
_MODEL_NUMBER = re.compile(r"(?!123|360|\d00)[1-9]\d\d")  # a 747, a 911


@dataclass
class Rules:
    """Drops stopwords, dates, numbers, duplicates and words about the upload; finds a phrase's core."""

    def filter(self, tags: Sequence[Tag], video: Video | None) -> list[Tag]:
        channels = _channel_keys(video)
        met: set[str] = set()
        judged = []
        for tag in tags:
            key = tag_key(tag.text)
            judged.append(tag.filtered("a duplicate") if key in met else _judged(tag, channels))
            met.add(key)
        return judged


def _judged(tag: Tag, channels: Collection[str]) -> Tag:
    text = tag.query
    if _CONTROL_WORD.fullmatch(text) or (tag.origin == "suggested" and _CODE.fullmatch(text)):
        return tag.filtered("a control word")
    if _ADDRESS.fullmatch(text):
        return tag.filtered("an address")
    if tag_key(text) in channels:
        return tag.as_general(_REASONS["channel"])
    if tag_key(text) in keys("rules", "upload_alone"):
        return tag.as_general(_REASONS["upload"])
    parts = phrases.parse(text, channels) or phrases.parse(_emoji_name(text))
    if not parts:
        return tag.filtered("not a word")
    roles = {part.role for part in parts}
    numbers = [part.text for part in parts if part.role == "number"]
    names_a_model = tag.origin == "video" and any(map(_MODEL_NUMBER.fullmatch, numbers))
    if "subject" not in roles and not names_a_model:
        role = next(role for role in _REASONS if role in roles)
        return tag.as_general(_REASONS[role]) if role in _MAY_BE_MENTIONED else tag.filtered(_REASONS[role])
    core = phrases.core(parts)
    return tag if core == text else replace(tag, core=core)


def _channel_keys(video: Video | None) -> set[str]:
    """A channel that is called Koala may well show one."""
    if video is None or not video.channel:
        return set()
    things = {tag_key(word) + plural for word in everyday_words() for plural in ("", "s")}
    return {tag_key(video.channel)} - things


def _emoji_name(text: str) -> str:
    name = next((unicodedata.name(c, "").lower() for c in text if unicodedata.category(c) == "So"), "")
    return "flag" if name.startswith("regional indicator") else name

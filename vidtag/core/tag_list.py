"""The improved tag list: the video's tags that stand, then the best suggestions, within YouTube's limit."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from vidtag.core.tags import CANNOT_BE_JUDGED, tag_key
from vidtag.support.text import printable

if TYPE_CHECKING:
    from vidtag.core.result import Result, TagResult, Verdict

YOUTUBE_CHARACTERS = 500
MOST_ADDED = 10
LEAST_USEFULNESS = 0.2
"""A suggestion below this may be true, but nobody would search for the video by it."""

Action = Literal["kept", "dropped", "added", "no room"]

_REFUSED_BY_YOUTUBE = re.compile(r"[,<>]")
_YOUTUBE_CONTROL_WORD = "yt:"


@dataclass(frozen=True)
class TagRule:
    """When one tag belongs in the list. It holds at every threshold, so a page can apply it again."""

    tag: TagResult
    text: str
    """The tag as it is pasted, without the characters that YouTube refuses."""
    key: str
    """Two tags with one key are the same tag, and only the first is listed."""
    characters: int
    """What YouTube counts for it, without the comma between two tags."""
    wanted_when: tuple[Verdict, ...]


@dataclass(frozen=True)
class TagDecision:
    """What became of one tag, and why."""

    text: str
    action: Action
    reason: str


@dataclass(frozen=True)
class TagList:
    """A result's improved tags. `str` gives them ready to paste.

    The rules are taken in order. A tag is listed if its verdict is one that it is wanted for, its key is
    new, it fits within `limit`, and fewer than `most_added` suggestions were listed before it.
    """

    rules: tuple[TagRule, ...]
    """The video's own tags in their order, then the suggestions and near misses, best first."""
    limit: int = YOUTUBE_CHARACTERS
    most_added: int = MOST_ADDED

    @classmethod
    def of(cls, result: Result, limit: int = YOUTUBE_CHARACTERS, most_added: int = MOST_ADDED) -> TagList:
        own = [tag for tag in result.tags if tag.origin == "video"]
        others = sorted([*result.suggested, *result.near_misses], key=suggestion_order)
        return cls(tuple(_rule(tag, result.partial) for tag in (*own, *others)), limit, most_added)

    def __str__(self) -> str:
        return ",".join(self.tags)

    @property
    def tags(self) -> list[str]:
        return [each.text for each in self.decisions if each.action in ("kept", "added")]

    @property
    def characters(self) -> int:
        """How much of the limit the list takes."""
        return max(0, sum(_characters(text) + len(",") for text in self.tags) - len(","))

    @property
    def decisions(self) -> list[TagDecision]:
        """One for each of the video's own tags, and for each suggestion that was wanted."""
        return list(self._decide())

    def _decide(self) -> Iterator[TagDecision]:
        listed: set[str] = set()
        used = added = 0
        for rule in self.rules:
            tag, is_own = rule.tag, rule.tag.origin == "video"
            needed = rule.characters + (len(",") if listed else 0)
            if tag.verdict not in rule.wanted_when or rule.key in listed:
                if is_own:
                    reason = "a duplicate" if rule.key in listed else _evidence(tag)
                    yield TagDecision(rule.text or tag.tag, "dropped", reason)
            elif not is_own and added >= self.most_added:
                return
            elif used + needed > self.limit:
                yield TagDecision(rule.text, "no room", _evidence(tag))
            else:
                listed.add(rule.key)
                used += needed
                added += not is_own
                yield TagDecision(rule.text, "kept" if is_own else "added", _evidence(tag))


def suggestion_order(tag: TagResult) -> tuple[float, float, str]:
    """Sorts the most useful suggestion first. One that was never rated goes by its confidence."""
    confidence = max((place.score for place in tag.places), default=tag.best_score or 0)
    return -(confidence if tag.usefulness is None else tag.usefulness), -confidence, tag.tag


def _rule(tag: TagResult, is_partial: bool) -> TagRule:
    text = " ".join(_REFUSED_BY_YOUTUBE.sub(" ", printable(tag.tag)).split())
    wanted_when = _wanted_when(tag, is_partial) if text else ()
    return TagRule(tag, text, tag_key(text), _characters(text), wanted_when)


def _wanted_when(tag: TagResult, is_partial: bool) -> tuple[Verdict, ...]:
    if tag.origin != "video":
        is_useful = tag.usefulness is None or tag.usefulness >= LEAST_USEFULNESS
        return ("seen", "mentioned") if is_useful else ()
    verdicts: list[Verdict] = ["seen", "mentioned", "unsure"]
    if tag.general or tag.reason in (None, CANNOT_BE_JUDGED) or tag.tag.startswith(_YOUTUBE_CONTROL_WORD):
        verdicts.append("filtered")
    if is_partial:  # it may be in the part that was not read
        verdicts.append("not-seen")
    return tuple(verdicts)


def _characters(text: str) -> int:
    """YouTube puts quotes around a tag with a space, and counts an emoji as two."""
    return len(text.encode("utf-16-le")) // 2 + (len('""') if " " in text else 0)


def _evidence(tag: TagResult) -> str:
    """The verdict in a few words, such as "seen and said" or "never said or written"."""
    if tag.places:
        kinds = ["seen"] * bool(tag.spans) + sorted({mention.kind for mention in tag.mentions})
        return _listed(kinds, "and")
    if tag.verdict == "not-seen":
        return f"never {_listed(list(tag.checked) or ['found'], 'or')}"
    return tag.reason or tag.verdict


def _listed(words: list[str], conjunction: str) -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last

"""Filtering by the spelling of a tag alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidtag import Tag, Video, tag_key


@dataclass
class Rules:
    """Drops numbers, control words and duplicates."""

    def filter(self, tags: Sequence[Tag], video: Video | None) -> list[Tag]:
        first: dict[str, int] = {}
        judged = []
        for row, tag in enumerate(tags):
            if first.setdefault(tag_key(tag.text), row) != row:
                tag = tag.filtered("a duplicate")
            elif tag.text.isdigit():
                tag = tag.filtered("a number")
            elif tag.text.startswith("yt:"):
                tag = tag.filtered("a control word")
            judged.append(tag)
        return judged

"""Keeps guesses about people out of the suggestions."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidtag import Tag, Video, tag_key

_WORDS = {"asian", "christian", "gay", "jewish", "muslim", "naked", "nude", "sexy"}


@dataclass
class Sensitive:
    """Drops suggestions that guess at who somebody is."""

    def filter(self, tags: Sequence[Tag], video: Video | None) -> list[Tag]:
        return [
            tag.filtered("sensitive") if tag.origin == "suggested" and tag_key(tag.text) in _WORDS else tag
            for tag in tags
        ]

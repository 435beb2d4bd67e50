"""Tags that no picture can confirm."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidtag import Tag, Video, tag_key

_WORDS = {"funny", "music", "news", "comedy", "education"}


@dataclass
class Visual:
    """Drops tags that no picture can confirm."""

    def filter(self, tags: Sequence[Tag], video: Video | None) -> list[Tag]:
        return [tag.filtered("cannot be judged") if tag_key(tag.query) in _WORDS else tag for tag in tags]

"""Which of a video's own tags fetch photos, within a service's quota."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidtag.core.media import Video
from vidtag.core.tags import CANNOT_BE_JUDGED, Tag, distinct, tag_key
from vidtag.plugins.checked import CheckedPhotoSource

OWN_TAGS_SEARCHED = 40
UNKNOWN_TAGS_SEARCHED = (5, 10)
"""The fewest and the most. Only photos can show them, so a few come before any tag that words can."""


@dataclass(frozen=True)
class OwnSearches:
    """The words to search for."""

    known: Sequence[str]
    """Those that passed the filters. Their photos vote."""
    unknown: Sequence[str]
    """Those that pictures cannot judge by their words. Their photos serve only as examples."""

    @classmethod
    def within_quota(
        cls, known: Sequence[str], unknown: Sequence[str], source: CheckedPhotoSource | None
    ) -> "OwnSearches":
        if not (source and source.online):
            return cls(known, unknown)
        fewest, most = UNKNOWN_TAGS_SEARCHED
        room = min(OWN_TAGS_SEARCHED, source.searches_a_minute) - len(known)
        unknown = unknown[: int(min(max(room, fewest), most))]
        return cls(known[: OWN_TAGS_SEARCHED - len(unknown)], unknown)

    @property
    def all(self) -> list[str]:
        return [*self.unknown, *self.known]


def unknown_queries(tags: Sequence[Tag], video: Video) -> list[str]:
    """The words of the tags that only photos could show, the most promising first.

    Names come before words about the whole video. Among each, those in the title lead, and phrases trail.
    """
    known = {tag_key(tag.query) for tag in tags if tag.reason is None}
    unknown = [tag for tag in tags if tag.reason == CANNOT_BE_JUDGED and tag_key(tag.query) not in known]
    title = tag_key(video.title)
    unknown.sort(key=lambda tag: (tag.general, tag_key(tag.query) not in title, len(tag.query.split()) > 3))
    return distinct(tag.query for tag in unknown)

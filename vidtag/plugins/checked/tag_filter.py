"""The wrapper around a tag filter."""

from collections.abc import Iterable, Sequence

from vidtag.core.media import Video
from vidtag.core.protocols import TagFilter
from vidtag.core.tags import Tag
from vidtag.plugins.guard import Guarded


class CheckedFilter(Guarded):
    def filter(self, tags: Sequence[Tag], video: Video | None) -> list[Tag]:
        answer = self.plugin_as(TagFilter).filter(list(tags), video)
        judged = list(answer) if isinstance(answer, Iterable) else [answer]
        returned_texts = [tag.text if isinstance(tag, Tag) else None for tag in judged]
        if returned_texts != [tag.text for tag in tags]:
            raise self.misbehaved("did not return each tag that it was given, in order")
        return judged

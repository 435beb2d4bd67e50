"""The wrapper around a tag expander."""

from collections.abc import Iterable, Sequence

from vidtag.core.media import Video
from vidtag.core.protocols import TagExpander
from vidtag.core.tags import Tag
from vidtag.plugins.guard import Guarded


class CheckedExpander(Guarded):
    @property
    def online(self) -> bool:
        return self._optional("online", True)

    def expand(self, tags: Sequence[str], video: Video) -> Iterable[Tag]:
        answer = self.plugin_as(TagExpander).expand(list(tags), video) or []
        if not isinstance(answer, Iterable):
            raise self.misbehaved(f"returned {type(answer).__name__} from expand, not a list of Tags")
        checked = map(self._checked_tag, answer)
        # A generator stays lazy, as each further tag may cost a request.
        return list(checked) if isinstance(answer, Sequence) else checked

    def _checked_tag(self, tag: object) -> Tag:
        if not isinstance(tag, Tag):
            raise self.misbehaved("returned from expand what is not a Tag")
        return tag

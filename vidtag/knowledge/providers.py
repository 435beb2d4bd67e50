"""Which expanders and which photo source may see a video's tags."""

from collections.abc import Sequence

from vidtag.core.media import Video
from vidtag.core.tags import distinct
from vidtag.knowledge.job_queue import Provider
from vidtag.knowledge.lookup import KnowledgeLookup
from vidtag.knowledge.photo_sources import build_photo_source
from vidtag.plugins.engine import Engine
from vidtag.support.errors import VidtagError
from vidtag.support.progress import log

MAX_PHOTOS_PER_TAG = 500
_NO_PHOTOS = "This method needs photos. Add --photos FOLDER, or --online to send the tags to a photo service."


class KnowledgeProviders:
    """Builds the chosen plugins once, for any number of videos. Building contacts nothing."""

    def __init__(self, engine: Engine, needs_photos: bool) -> None:
        settings = engine.settings
        if not settings.wait >= 0:
            raise VidtagError(f"The wait is {settings.wait}. Give a number of seconds, 0 or more.")
        if not 1 <= settings.photos_per_tag <= MAX_PHOTOS_PER_TAG:
            raise VidtagError(f"The number of photos a tag is wrong. Give 1 to {MAX_PHOTOS_PER_TAG}.")
        self.engine = engine
        self.needs_photos = needs_photos
        expander_names = dict.fromkeys(engine.choices.expanders or ())
        self.expanders = [engine.build("expander", name) for name in expander_names]
        self.source = build_photo_source(engine)
        if needs_photos and settings.online is False and self.source.online:
            raise VidtagError(_NO_PHOTOS)

    def start(self, video: Video, queries: Sequence[str], unknown: Sequence[str] = ()) -> KnowledgeLookup:
        """A lookup to use in a `with` block. `queries` are the video's tags that passed the filters.

        `unknown` are those that only their photos could show, the most promising first.
        """
        expanders = [expander for expander in self.expanders if self._may_use(expander, video)]
        source = self.source if self._may_use(self.source, video) else None
        if self.needs_photos and source is None:
            raise VidtagError(_NO_PHOTOS)
        if self.needs_photos and not queries and not expanders:
            raise VidtagError("This method needs photos, and there is no tag to find them by. Add --tags.")
        queries = distinct(queries)
        return KnowledgeLookup(self.engine, video, queries, unknown, expanders, source, self.needs_photos)

    def _may_use(self, plugin: Provider, video: Video) -> bool:
        """The privacy rule: a local file's tags leave the machine only when the user says so."""
        settings, name = self.engine.settings, plugin.plugin_info.name
        may_send_tags = video.public if settings.online is None else settings.online
        if may_send_tags or not plugin.online:
            return True
        if settings.online is None and name in (settings.photo_source, *(settings.expanders or ())):
            log.warning(f"{name!r} is not used, as it would send a local file's tags away. Add --online.")
        return False

"""One video's expansion and photos, gathered while it decodes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from threading import Lock
from typing import Self

from vidtag.core.collection import Collection
from vidtag.core.media import Photo, Video
from vidtag.core.tags import Tag, distinct, tag_key
from vidtag.knowledge.job_queue import JobGroup, JobQueue, Provider
from vidtag.knowledge.retrieval import Retrieval
from vidtag.plugins.checked import CheckedExpander, CheckedPhotoSource
from vidtag.plugins.engine import Engine
from vidtag.support import limits
from vidtag.support.errors import VidtagError
from vidtag.support.progress import progress

# With these, a video makes at most 50 searches: a quarter of Openverse's daily quota.
OWN_TAGS_SEARCHED = 40
ADDED_TAGS_SEARCHED = 10
TAGS_PER_EXPANDER = 30
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Knowledge:
    collection: Collection = field(default_factory=Collection.empty)
    photos: tuple[Photo, ...] = ()
    """The collection's photos, in its order."""
    tags: tuple[Tag, ...] = ()
    """What the expanders added and the filters let through."""
    lacking: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


@dataclass
class KnowledgeLookup:
    """The work starts when the `with` block does, and whatever is left is abandoned when it ends."""

    engine: Engine
    video: Video
    queries: Sequence[str]
    expanders: Sequence[CheckedExpander]
    source: CheckedPhotoSource | None
    needs_photos: bool

    def __enter__(self) -> Self:
        self._jobs = JobQueue()
        self._added: dict[CheckedExpander, list[Tag]] = {}
        self._filtering = Lock()
        self._over = False
        self._own = self.queries[: OWN_TAGS_SEARCHED if self.source and self.source.online else None]
        self._retrieval = Retrieval(self.engine, self.source, self._jobs) if self.source else None
        if self._retrieval:
            self._retrieval.request(self._own, tier=0)
        for expander in self.expanders:
            self._jobs.add(JobGroup(expander), partial(self._expand, expander))
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def finish(self) -> Knowledge:
        """All that is known once the services have answered, or the wait for them is over."""
        lacks = self._wait()
        added = [self._added.get(expander, []) for expander in self.expanders]
        queries = [*self._own, *chain.from_iterable(map(self._searched, added))]
        collection, photos = self._retrieval.collect(queries) if self._retrieval else (Collection.empty(), ())
        if self.needs_photos and not photos:
            assert self.source
            cause = lacks.get(self.source, "None was found for these tags. Try other tags, or other photos.")
            raise VidtagError(f"This method needs photos, and has none. {cause}")
        first_of_each: dict[str, Tag] = {}
        for tag in chain.from_iterable(added):
            first_of_each.setdefault(tag_key(tag.query), tag)
        lacking = tuple(plugin.plugin_info.name for plugin in lacks)
        notices = (*lacks.values(), *self._photo_notices(photos))
        return Knowledge(collection, photos, tuple(first_of_each.values()), lacking, notices)

    def _wait(self) -> dict[Provider, str]:
        """Returns what went wrong, for each plugin that did not do all its work."""
        jobs, seconds = self._jobs, self.engine.settings.wait
        if not self.needs_photos:
            jobs.deadline.limit(seconds)
        with progress("Waiting for photos and related tags"):
            while busy := jobs.busy_lanes(_POLL_SECONDS):
                if jobs.deadline.spent and all(lane.plugin.online for lane in busy):
                    break
                if self._retrieval:
                    self._retrieval.describe_arrivals()
        late = f"had not finished after {seconds:g} s. Run again to get the rest, or raise --wait."
        lacks = {lane.plugin: f"The plugin {lane.plugin.plugin_info.name!r} {late}" for lane in busy}
        if self.source and self._retrieval and (download_fault := self._retrieval.download_fault()):
            lacks[self.source] = str(download_fault)
        lacks |= {lane.plugin: str(fault) for lane, fault in dict(jobs.faults).items()}
        self._stop()
        in_order: list[Provider | None] = [*self.expanders, self.source]
        return {plugin: lacks[plugin] for plugin in in_order if plugin and plugin in lacks}

    def _stop(self) -> None:
        self._jobs.dismiss()
        with self._filtering:  # A filter may be inside a model, and a thread that exits there crashes.
            self._over = True

    def _expand(self, expander: CheckedExpander) -> None:
        proposed: list[Tag] = []
        try:
            proposed.extend(islice(self._new_tags(expander), TAGS_PER_EXPANDER))
        finally:  # What it proposed before a fault still counts.
            with self._filtering:
                if not self._over:
                    judged = self.engine.filter_tags(proposed, self.video)
                    self._added[expander] = [tag for tag in judged if tag.reason is None]
            if self._retrieval:
                self._retrieval.request(self._searched(self._added.get(expander, [])), tier=1)

    def _new_tags(self, expander: CheckedExpander) -> Iterator[Tag]:
        known = set(map(tag_key, [*self.queries, *self.video.tags]))
        for tag in expander.expand(self.queries, self.video):
            if 0 < len(tag.text) <= limits.TAG_CHARACTERS and tag_key(tag.text) not in known:
                known.add(tag_key(tag.text))
                yield replace(tag, origin="suggested", source=tag.source or expander.plugin_info.name)

    def _searched(self, added: Sequence[Tag]) -> list[str]:
        """Which of an expander's tags fetch photos. Its share is fixed, so that it waits for no other."""
        own = set(map(tag_key, self.queries))
        new = distinct(tag.query for tag in added if tag_key(tag.query) not in own)
        # A run with a deadline asks for no more than the service will answer at once.
        room = self.source.searches_a_minute if self.source and not self.needs_photos else math.inf
        spare = min(max(room - len(self._own), 0), ADDED_TAGS_SEARCHED)
        return new[: int(spare) // len(self.expanders)]

    def _photo_notices(self, photos: Sequence[Photo]) -> Iterator[str]:
        if len(self._own) < len(self.queries):
            yield f"Only the first {len(self._own)} tags fetched photos, to stay within the service's quota."
        if photos and self.source and self.source.notice:
            yield self.source.notice

"""Looks up one video's related tags and photos in the background, while the video decodes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from threading import Lock
from typing import Self

from vidtag.core.collection import Collection
from vidtag.core.media import Photo, Video
from vidtag.core.tags import Tag, distinct, tag_key, visual_queries
from vidtag.knowledge.job_queue import JobGroup, JobQueue, Provider
from vidtag.knowledge.photo_collector import PhotoCollector
from vidtag.knowledge.searches import OwnSearches
from vidtag.plugins.checked import CheckedExpander, CheckedPhotoSource
from vidtag.plugins.engine import Engine
from vidtag.support import limits
from vidtag.support.errors import VidtagError
from vidtag.support.progress import progress

# With its own tags', a video makes at most 50 searches: a quarter of Openverse's daily quota.
ADDED_TAGS_SEARCHED = 10
TAGS_PER_EXPANDER = 30
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Knowledge:
    """What a lookup found."""

    collection: Collection = field(default_factory=Collection.empty)
    photos: tuple[Photo, ...] = ()
    """The collection's photos in its order, and then the other examples."""
    tags: tuple[Tag, ...] = ()
    """What the expanders added and the filters let through."""
    lacking: tuple[str, ...] = ()
    """The names of the plugins that failed or ran out of time."""
    notices: tuple[str, ...] = ()
    examples: Collection = field(default_factory=Collection.empty)
    """The photos that may teach the video's own tags. Each carries only the tags that found it."""


@dataclass
class KnowledgeLookup:
    """Runs the expanders and photo searches during a `with` block, and cancels the rest at its end."""

    engine: Engine
    video: Video
    queries: Sequence[str]
    unknown: Sequence[str]
    expanders: Sequence[CheckedExpander]
    source: CheckedPhotoSource | None
    needs_photos: bool

    def __enter__(self) -> Self:
        self._jobs = JobQueue()
        self._added: dict[CheckedExpander, list[Tag]] = {}
        self._filter_lock = Lock()
        self._stopped = False
        self._own = OwnSearches.within_quota(self.queries, self.unknown, self.source)
        self._collector = PhotoCollector(self.engine, self.source, self._jobs) if self.source else None
        if self._collector:
            self._collector.request(self._own.all, tier=0)
        for expander in self.expanders:
            self._jobs.add(JobGroup(expander), partial(self._expand, expander))
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def finish(self) -> Knowledge:
        """Wait for the services, at most until the deadline, and return what they found."""
        problems = self._wait()
        added = [self._added.get(expander, []) for expander in self.expanders]
        queries = [*self._own.known, *chain.from_iterable(map(self._queries_to_search, added))]
        collection, photos = self._collector.collect(queries) if self._collector else (Collection.empty(), ())
        if self.needs_photos and not photos:
            assert self.source
            cause = problems.get(
                self.source, "None was found for these tags. Try other tags, or other photos."
            )
            raise VidtagError(f"This method needs photos, and has none. {cause}")
        added_by_key: dict[str, Tag] = {}
        for tag in chain.from_iterable(added):
            added_by_key.setdefault(tag_key(tag.query), tag)
        lacking = tuple(plugin.plugin_info.name for plugin in problems)
        examples = Collection.empty()
        if self._collector and not self.needs_photos:
            examples, teaching = self._collector.examples(self._own.all)
            voters = set(collection.ids)
            photos += tuple(photo for photo in teaching if photo.id not in voters)
        notices = (*problems.values(), *self._photo_notices(photos))
        return Knowledge(collection, photos, tuple(added_by_key.values()), lacking, notices, examples)

    def _wait(self) -> dict[Provider, str]:
        """Wait for the jobs. Returns what went wrong, for each plugin that did not do all its work."""
        jobs, seconds = self._jobs, self.engine.settings.wait
        if not self.needs_photos:
            jobs.deadline.limit(seconds)
        with progress("Waiting for photos and related tags"):
            while busy := jobs.busy_groups(_POLL_SECONDS):
                if jobs.deadline.expired and all(group.plugin.online for group in busy):
                    break
                if self._collector:
                    self._collector.embed_downloaded()
        late = f"had not finished after {seconds:g} s. Run again to get the rest, or raise --wait."
        problems = {group.plugin: f"The plugin {group.plugin.plugin_info.name!r} {late}" for group in busy}
        if self.source and self._collector and (download_fault := self._collector.download_fault()):
            problems[self.source] = str(download_fault)
        problems |= {group.plugin: str(fault) for group, fault in dict(jobs.faults).items()}
        self._stop()
        in_order: list[Provider | None] = [*self.expanders, self.source]
        return {plugin: problems[plugin] for plugin in in_order if plugin and plugin in problems}

    def _stop(self) -> None:
        self._jobs.cancel()
        with self._filter_lock:  # A filter may be inside a model, and a thread that exits there crashes.
            self._stopped = True

    def _expand(self, expander: CheckedExpander) -> None:
        proposed: list[Tag] = []
        try:
            proposed.extend(islice(self._new_tags(expander), TAGS_PER_EXPANDER))
        finally:  # What it proposed before a fault still counts.
            with self._filter_lock:
                if not self._stopped:
                    judged = self.engine.filter_tags(proposed, self.video)
                    self._added[expander] = [tag for tag in judged if not tag.is_dropped]
            if self._collector:
                self._collector.request(self._queries_to_search(self._added.get(expander, [])), tier=1)

    def _new_tags(self, expander: CheckedExpander) -> Iterator[Tag]:
        known = set(map(tag_key, [*self.queries, *self.video.tags]))
        for tag in expander.expand(self.queries, self.video):
            if 0 < len(tag.text) <= limits.TAG_CHARACTERS and tag_key(tag.text) not in known:
                known.add(tag_key(tag.text))
                yield replace(tag, origin="suggested", source=tag.source or expander.plugin_info.name)

    def _queries_to_search(self, added: Sequence[Tag]) -> list[str]:
        """Which of an expander's tags fetch photos. Each expander has a fixed share, so none waits."""
        own = set(map(tag_key, self.queries))
        new = distinct(query for query in visual_queries(added) if tag_key(query) not in own)
        # A run with a deadline asks for no more than the service will answer at once.
        search_limit = self.source.searches_a_minute if self.source and not self.needs_photos else math.inf
        searches_left = min(max(search_limit - len(self._own.all), 0), ADDED_TAGS_SEARCHED)
        return new[: int(searches_left) // len(self.expanders)]

    def _photo_notices(self, photos: Sequence[Photo]) -> Iterator[str]:
        if len(self._own.known) < len(self.queries):
            searched = len(self._own.known)
            yield f"Only the first {searched} tags fetched photos, to stay within the service's quota."
        if photos and self.source and self.source.notice:
            yield self.source.notice

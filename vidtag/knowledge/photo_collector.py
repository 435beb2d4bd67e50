"""Searches for each tag's photos, downloads them, and embeds them as a `Collection`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from vidtag.core.collection import Collection
from vidtag.core.media import Photo
from vidtag.core.tags import distinct
from vidtag.knowledge.job_queue import JobGroup, JobQueue
from vidtag.knowledge.photo_embedder import PhotoEmbedder
from vidtag.knowledge.photo_fetcher import OnlinePhotoFetcher, PhotoFetcher
from vidtag.plugins.checked import CheckedPhotoSource
from vidtag.plugins.engine import Engine
from vidtag.support.errors import ServiceError

DOWNLOADS_AT_ONCE = 4
EXAMPLES_PER_OWNER = 3
"""Of a service's photos for one tag. One person's photos of one day agree, whatever the tag."""
FEWEST_EXAMPLES = 5
"""A service that has fewer photos for a tag does not know it."""


class PhotoCollector:
    """Collects one video's photos. They arrive in any order, and `collect` sorts them by their tags."""

    def __init__(self, engine: Engine, source: CheckedPhotoSource, jobs: JobQueue) -> None:
        fresh = engine.settings.fresh
        self._fetcher = OnlinePhotoFetcher(source, fresh) if source.online else PhotoFetcher(source)
        self._embedder = PhotoEmbedder(
            engine.extractors, self._fetcher.load, self._fetcher.keep_seconds, fresh
        )
        self._count = engine.settings.photos_per_tag
        self._jobs = jobs
        self._searches, self._downloads = JobGroup(source), JobGroup(source, DOWNLOADS_AT_ONCE)
        self._found: dict[str, list[Photo]] = {}
        self._embedded: list[Collection] = []
        self._attempted_ids: set[str] = set()

    def request(self, queries: Sequence[str], tier: int) -> None:
        """Start to fetch these tags' photos, after those of any lower tier."""
        for query in queries:
            self._jobs.add(self._searches, partial(self._search, query, tier), tier)

    def download_fault(self) -> ServiceError | None:
        """Why downloads failed, if the service is to blame and not the photos."""
        return self._fetcher.download_fault()

    def embed_downloaded(self) -> None:
        """Embed the photos that have arrived, unless an extractor must first learn from all of them."""
        if not any(extractor.learns for extractor in self._embedder.extractors):
            self._embed(self._downloaded(list(self._found)))

    def collect(self, queries: Sequence[str]) -> tuple[Collection, tuple[Photo, ...]]:
        """The usable photos that have arrived for these tags, each also carrying the tags that found it."""
        photos = self._downloaded(queries)
        self._embedder.fit(photos)
        return self._collection(photos)

    def examples(self, queries: Sequence[str]) -> tuple[Collection, tuple[Photo, ...]]:
        """After `collect`: the photos that may teach these tags, each with only the tags that found it."""
        photos: dict[str, Photo] = {}
        for query in queries:
            found = self._downloaded([query])
            for photo in _of_several_owners(found) if self._fetcher.source.online else found:
                earlier = photos[photo.id].tags if photo.id in photos else ()
                photos[photo.id] = replace(photo, tags=(*earlier, query))
        return self._collection(list(photos.values()))

    def _collection(self, photos: Sequence[Photo]) -> tuple[Collection, tuple[Photo, ...]]:
        self._embed(photos)
        embedded = Collection.joined(self._embedded)
        rows = {photo_id: row for row, photo_id in enumerate(embedded.ids)}
        photos = [photo for photo in photos if photo.id in rows]
        owners = [photo.owner for photo in photos]
        ordered = embedded.take([rows[photo.id] for photo in photos])
        tags = [photo.tags for photo in photos]
        return replace(ordered, tags=tags, owners=owners if any(owners) else None), tuple(photos)

    def _search(self, query: str, tier: int) -> None:
        if query in self._found:
            return
        self._found[query] = self._fetcher.search(query, self._count)
        for rank, photo in enumerate(self._found[query]):
            if not self._fetcher.has(photo):
                # Every tag's best photos come first, so that a run cut short has some for each.
                priority = tier * self._count + rank
                self._jobs.add(self._downloads, partial(self._fetcher.download, photo), priority)

    def _downloaded(self, queries: Sequence[str]) -> list[Photo]:
        photos: dict[str, Photo] = {}
        for query in queries:
            for photo in filter(self._fetcher.has, self._found.get(query, ())):
                first = photos.get(photo.id, photo)
                photos[photo.id] = replace(first, tags=tuple(distinct([*first.tags, query])))
        return list(photos.values())

    def _embed(self, photos: Sequence[Photo]) -> None:
        if new := [photo for photo in photos if photo.id not in self._attempted_ids]:
            self._attempted_ids.update(photo.id for photo in new)
            self._embedded.append(self._embedder.collect(new))


def _of_several_owners(photos: Sequence[Photo]) -> list[Photo]:
    """Each owner's first few photos, or none if that leaves too few."""
    counts: Counter[str] = Counter()
    kept = []
    for photo in photos:
        owner = photo.owner or photo.id
        counts[owner] += 1
        if counts[owner] <= EXAMPLES_PER_OWNER:
            kept.append(photo)
    return kept if len(kept) >= FEWEST_EXAMPLES else []

"""Chooses the expanders and the photo source, and sets them to work on each video."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from vidtag.collection import Collection
from vidtag.engine import Engine
from vidtag.errors import VidtagError
from vidtag.media import Photo, Video
from vidtag.photo_features import PhotoEmbedder
from vidtag.tags import Tag, distinct


@dataclass(frozen=True)
class Knowledge:
    collection: Collection = field(default_factory=Collection.empty)
    photos: tuple[Photo, ...] = ()
    tags: tuple[Tag, ...] = ()
    lacking: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


class Gatherer:
    def __init__(self, engine: Engine, needs_photos: bool) -> None:
        self.engine = engine
        folder = engine.settings.photos
        self.source = engine.build("photo-source", "folder", path=folder) if folder else None
        if needs_photos and not folder:
            raise VidtagError("This method needs photos. Add --photos DIR.")

    @contextmanager
    def start(self, video: Video, queries: Sequence[str]) -> Iterator["Gathering"]:
        yield Gathering(self, queries)


@dataclass
class Gathering:
    gatherer: Gatherer
    queries: Sequence[str]

    def finish(self) -> Knowledge:
        found: dict[str, Photo] = {}
        for query in self.queries if self.gatherer.source else ():
            for photo in self.gatherer.source.search(query, 15):
                known = found.get(photo.id, photo)
                found[photo.id] = replace(known, tags=tuple(distinct([*known.tags, query])))
        if not (photos := tuple(found.values())):
            return Knowledge()
        embedder = PhotoEmbedder(self.gatherer.engine.extractors)
        embedder.fit(photos)
        return Knowledge(embedder.collect(photos), photos)

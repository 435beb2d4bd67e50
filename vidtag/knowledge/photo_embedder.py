"""From photos to a collection, on every core, with each photo's vectors cached."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vidtag.core.collection import Collection
from vidtag.core.media import Photo
from vidtag.inputs.photos import load_image
from vidtag.plugins.checked import CheckedExtractor
from vidtag.support.cache import Cache
from vidtag.support.errors import VidtagError
from vidtag.support.parallel import batches, in_parallel
from vidtag.support.progress import log, progress

_FIT_SAMPLE = 200
_PHOTOS_PER_TASK = 16


def _read_file(photo: Photo) -> Path:
    return Path(photo.location)


@dataclass(frozen=True)
class PhotoEmbedder:
    """Turns photos into a collection. A photo is loaded only if one of its vectors is not cached."""

    extractors: Sequence[CheckedExtractor]
    load: Callable[[Photo], Path | bytes] = _read_file
    keep_seconds: float | None = None
    fresh: bool = False

    def fit(self, photos: Sequence[Photo]) -> None:
        """Let the extractors that learn do so, from an even sample of the photos."""
        if learners := [extractor for extractor in self.extractors if extractor.learns]:
            images = []
            for photo in photos[:: -(-len(photos) // _FIT_SAMPLE) or 1]:
                with suppress(VidtagError):  # `collect` reports it
                    images.append(load_image(self.load(photo)))
            for extractor in learners if images else ():
                extractor.learn_from(images)

    def collect(self, photos: Sequence[Photo]) -> Collection:
        """The photos that can be read, in order. The others are reported and left out."""
        ids = [photo.id for photo in photos]
        rows = {e.name: {} if self.fresh else self._cache(e).get_many(ids) for e in self.extractors}
        missing = [photo for photo in photos if any(photo.id not in found for found in rows.values())]
        groups = batches(missing, _PHOTOS_PER_TASK)
        with progress("Describing photos", len(missing)) as advance:
            for group, added in zip(groups, in_parallel(lambda g: self._embed(g, rows), groups), strict=True):
                for extractor in self.extractors:
                    self._cache(extractor).put_many(added[extractor.name], self.keep_seconds)
                    rows[extractor.name] |= added[extractor.name]
                advance(len(group))
        kept = [photo for photo in photos if all(photo.id in found for found in rows.values())]
        if not kept:
            return Collection.empty()
        blocks = {
            e.name: e.block(np.stack([np.frombuffer(rows[e.name][photo.id], np.float32) for photo in kept]))
            for e in self.extractors
        }
        owners = [photo.owner for photo in kept]
        return Collection(
            [p.id for p in kept], blocks, [p.tags for p in kept], owners if any(owners) else None
        )

    def _embed(
        self, photos: Sequence[Photo], known: dict[str, dict[str, bytes]]
    ) -> dict[str, dict[str, bytes]]:
        images = {}
        for photo in photos:
            try:
                images[photo.id] = load_image(self.load(photo))
            except VidtagError as error:
                log.warning("Skipped %s. %s", photo.title or photo.location, error)
        added: dict[str, dict[str, bytes]] = {extractor.name: {} for extractor in self.extractors}
        for extractor in self.extractors:
            if ids := [photo_id for photo_id in images if photo_id not in known[extractor.name]]:
                vectors = extractor.embed_images([images[photo_id] for photo_id in ids])
                added[extractor.name] = {i: vector.tobytes() for i, vector in zip(ids, vectors, strict=True)}
        return added

    @staticmethod
    def _cache(extractor: CheckedExtractor) -> Cache:
        return Cache(f"photo-vectors:{extractor.key}")

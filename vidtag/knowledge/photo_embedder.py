"""Embeds photos in parallel, and caches each photo's vectors."""

import math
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

_Vectors = dict[str, dict[str, bytes]]
"""Each vector's float32 bytes, by the extractor's name and then the photo's id."""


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
        learners = [extractor for extractor in self.extractors if extractor.learns]
        if not learners or not photos:
            return
        step = math.ceil(len(photos) / _FIT_SAMPLE)
        images = []
        for photo in photos[::step]:
            with suppress(VidtagError):  # `collect` reports it
                images.append(load_image(self.load(photo)))
        if images:
            for extractor in learners:
                extractor.learn_from(images)

    def collect(self, photos: Sequence[Photo]) -> Collection:
        """The photos that can be read, in order. The others are reported and left out."""
        ids = [photo.id for photo in photos]
        vectors: _Vectors = {}
        for extractor in self.extractors:
            vectors[extractor.name] = {} if self.fresh else self._cache(extractor).get_many(ids)

        def has_vectors(photo: Photo) -> bool:
            return all(photo.id in by_id for by_id in vectors.values())

        missing = [photo for photo in photos if not has_vectors(photo)]
        groups = batches(missing, _PHOTOS_PER_TASK)
        with progress("Describing photos", len(missing)) as advance:
            answers = in_parallel(lambda group: self._embed(group, vectors), groups)
            for group, added in zip(groups, answers, strict=True):
                for extractor in self.extractors:
                    self._cache(extractor).put_many(added[extractor.name], self.keep_seconds)
                    vectors[extractor.name] |= added[extractor.name]
                advance(len(group))
        return self._collection(list(filter(has_vectors, photos)), vectors)

    def _collection(self, photos: Sequence[Photo], vectors: _Vectors) -> Collection:
        if not photos:
            return Collection.empty()
        blocks = {}
        for extractor in self.extractors:
            rows = [np.frombuffer(vectors[extractor.name][photo.id], np.float32) for photo in photos]
            blocks[extractor.name] = extractor.block(np.stack(rows))
        ids = [photo.id for photo in photos]
        tags = [photo.tags for photo in photos]
        owners = [photo.owner for photo in photos]
        return Collection(ids, blocks, tags, owners if any(owners) else None)

    def _embed(self, photos: Sequence[Photo], known: _Vectors) -> _Vectors:
        """The photos' vectors that are not yet `known`."""
        images = {}
        for photo in photos:
            try:
                images[photo.id] = load_image(self.load(photo))
            except VidtagError as error:
                log.warning("Skipped %s. %s", photo.title or photo.location, error)
        added: _Vectors = {extractor.name: {} for extractor in self.extractors}
        for extractor in self.extractors:
            if ids := [photo_id for photo_id in images if photo_id not in known[extractor.name]]:
                vectors = extractor.embed_images([images[photo_id] for photo_id in ids])
                added[extractor.name] = {i: vector.tobytes() for i, vector in zip(ids, vectors, strict=True)}
        return added

    @staticmethod
    def _cache(extractor: CheckedExtractor) -> Cache:
        return Cache(f"photo-vectors:{extractor.key}")

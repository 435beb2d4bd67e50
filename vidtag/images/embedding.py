"""Turns photos into a `Collection` of feature vectors."""

from collections.abc import Sequence

from vidtag.core.collection import Collection
from vidtag.core.media import Photo
from vidtag.knowledge.photo_embedder import PhotoEmbedder
from vidtag.plugins.engine import Engine
from vidtag.support import cache
from vidtag.support.errors import VidtagError


def embed_photos(engine: Engine, photos: Sequence[Photo], *, learn: bool = True) -> Collection:
    """The photos that can be read, with their vectors. With `learn`, the extractors are first fitted."""
    cache.trim()
    embedder = PhotoEmbedder(engine.extractors, fresh=engine.settings.fresh)
    if learn:
        embedder.fit(photos)
    if not len(collection := embedder.collect(photos)):
        raise VidtagError("None of the photos can be read. Give JPEG, PNG, WebP, AVIF or TIFF files.")
    return collection

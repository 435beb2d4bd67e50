"""What every photo command starts with: a collection, and the tags that may be given to it."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import get_args

from vidtag.core.collection import Collection
from vidtag.core.media import Photo
from vidtag.core.tags import Origin, Tag, tag_key
from vidtag.inputs.vocabulary import checked_words, read_vocabulary
from vidtag.knowledge.photo_embedder import PhotoEmbedder
from vidtag.plugins.engine import Engine
from vidtag.support import cache, limits
from vidtag.support.errors import VidtagError

DEFAULT_METHOD = "photos"
MIN_USES = 50
PHOTOS_PER_USE = 500
"""The survey asks for 50 uses among 25,000 photos. A smaller collection is asked for the same share."""


def collect(engine: Engine, photos: Sequence[Photo], *, learn: bool = True) -> Collection:
    """The photos that can be read. With `learn`, extractors that learn do so from these photos."""
    cache.trim()
    embedder = PhotoEmbedder(engine.extractors, fresh=engine.settings.fresh)
    if learn:
        embedder.fit(photos)
    if not len(collection := embedder.collect(photos)):
        raise VidtagError("None of the photos can be read. Give JPEG, PNG, WebP, AVIF or TIFF files.")
    return collection


def closed_vocabulary(engine: Engine) -> list[str] | None:
    """The only words that may be suggested, if the user gave them."""
    words = engine.settings.vocabulary
    if isinstance(words, str | Path):
        return read_vocabulary(Path(words))
    return None if words is None else checked_words(words, "the vocabulary")


def usual_min_uses(photos: int) -> int:
    return min(MIN_USES, ceil(photos / PHOTOS_PER_USE))


def common_tags(photos: Collection, min_uses: int = 1) -> list[str]:
    """The tags that at least `min_uses` photos carry, commonest first, each as first spelled."""
    spelling = {tag_key(tag): tag for tags in reversed(photos.tags) for tag in tags}
    return [spelling[key] for key, count in photos.tag_counts().most_common() if count >= min_uses]


def filtered_vocabulary(engine: Engine, photos: Collection, min_uses: int | None = None) -> list[str]:
    """The common tags that pass the engine's filters, and `wordnet` too unless the user named the filters."""
    words = common_tags(photos, usual_min_uses(len(photos)) if min_uses is None else min_uses)
    if engine.settings.filters is None:
        words = _passed(engine.build("filter", "wordnet").filter([Tag(word) for word in words], None))
    # A word must be fit to suggest, and fit to keep once a photo has it.
    for origin in get_args(Origin):
        words = _passed(engine.filter_tags([Tag(word, origin) for word in words]))
    limits.require_at_most(limits.VOCABULARY_WORDS, len(words), "Tags in the vocabulary", "Raise --min-uses.")
    return words


def _passed(tags: Sequence[Tag]) -> list[str]:
    return [tag.text for tag in tags if tag.reason is None]

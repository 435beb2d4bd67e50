"""The words that may be given to photos: the user's list, or a collection's common tags."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import get_args

from vidtag.core.collection import Collection
from vidtag.core.tags import Origin, Tag, tag_key
from vidtag.inputs.vocabulary import checked_words, read_vocabulary
from vidtag.plugins.engine import Engine
from vidtag.plugins.roles import roles
from vidtag.support import limits

MIN_USES = 50
PHOTOS_PER_USE = 500
"""The survey asks for 50 uses among 25,000 photos. A smaller collection is asked for the same share."""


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
    """The common tags that pass the engine's filters, and the word filters unless the user chose filters."""
    words = common_tags(photos, usual_min_uses(len(photos)) if min_uses is None else min_uses)
    if engine.settings.filters is None:
        for name in roles().vocabulary_filters:
            words = _passed(engine.build("filter", name).filter([Tag(word) for word in words], None))
    # Filters treat own and suggested tags differently, and a word must pass as both.
    for origin in get_args(Origin):
        words = _passed(engine.filter_tags([Tag(word, origin) for word in words]))
    limits.require_at_most(limits.VOCABULARY_WORDS, len(words), "Tags in the vocabulary", "Raise --min-uses.")
    return words


def _passed(tags: Sequence[Tag]) -> list[str]:
    return [tag.text for tag in tags if tag.reason is None]

"""Ordering the library's videos by how likely each is to hold a query, without scoring any in full."""

from collections.abc import Set
from itertools import chain, zip_longest

import numpy as np
from sqlite_utils import Database

from vidtag.library import transcripts, vectors
from vidtag.library.queries import Query
from vidtag.support.progress import log


def likeliest_first(db: Database, query: Query, videos: Set[str]) -> list[str]:
    """The videos that are worth scoring: the corrected ones, then the best by picture and by text in turn."""
    pairs = zip_longest(_by_picture(db, query, videos), _by_text(db, query, videos))
    ranked = filter(None, chain.from_iterable(pairs))
    return list(dict.fromkeys([*sorted(query.corrected_videos & videos), *ranked]))


def _by_picture(db: Database, query: Query, videos: Set[str]) -> list[str]:
    """By each video's best whole-frame match."""
    if not len(query.vectors):
        return []
    cosines = vectors.scan(db, query.extractor.model, query.vectors, videos)
    if left_out := len(videos) - len(cosines):
        log.warning(
            f"Left out the pictures of {left_out:,} of {len(videos):,} videos, which were indexed with "
            "another model. Index them again, or search with the same --features."
        )
    if not cosines:
        return []
    # Words and pictures reach different cosines, so each vector's are put in standard deviations.
    everywhere = np.concatenate(list(cosines.values()))
    mean, deviation = everywhere.mean(axis=0), np.maximum(everywhere.std(axis=0), 1e-6)
    best = {video: ((own.max(axis=0) - mean) / deviation).max() for video, own in cosines.items()}
    return sorted(best, key=lambda video: -best[video])


def _by_text(db: Database, query: Query, videos: Set[str]) -> list[str]:
    """By each video's best line, and then the others that have text, as a name may be badly misheard."""
    if not query.words:
        return []
    with_text = sorted(transcripts.videos_with_text(db) & videos)
    if not with_text:
        return []
    return list(dict.fromkeys([*transcripts.likeliest_videos(db, query.words, with_text), *with_text]))

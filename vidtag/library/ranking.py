"""Ordering the library's videos by how likely each is to show a query, from whole-frame vectors alone."""

from collections.abc import Collection

import numpy as np
from sqlite_utils import Database

from vidtag.library import vectors
from vidtag.library.queries import Query
from vidtag.support.progress import log


def likeliest_first(db: Database, query: Query, videos: Collection[str]) -> list[str]:
    """The videos that are worth scoring: the corrected ones, then the others by their best keyframe."""
    comparable = vectors.videos_with(db, query.extractor.model).intersection(videos)
    if left_out := len(videos) - len(comparable):
        log.warning(
            f"Left out {left_out:,} of {len(videos):,} videos, which were indexed with "
            "another model. Index them again, or search with the same --features."
        )
    corrected = sorted(query.corrected_videos & comparable)
    others = comparable - query.corrected_videos
    if not (others and len(query.vectors)):
        return corrected
    cosines = vectors.scan(db, query.extractor.model, query.vectors, others)
    # Words and pictures reach different cosines, so each vector's are put in standard deviations.
    everywhere = np.concatenate(list(cosines.values()))
    mean, deviation = everywhere.mean(axis=0), np.maximum(everywhere.std(axis=0), 1e-6)
    best = {video: ((own.max(axis=0) - mean) / deviation).max() for video, own in cosines.items()}
    return corrected + sorted(best, key=lambda video: -best[video])

"""Scoring a query across the library: scan every keyframe's vector, then score a shortlist in full."""

from collections.abc import Collection as Among
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlite_utils import Database

from vidtag.collection import Collection
from vidtag.library import vectors
from vidtag.library.queries import Query
from vidtag.library.shortlist import shortlist
from vidtag.reporting import log
from vidtag.result import Box, Keyframe, Scale


@dataclass(frozen=True)
class Scored:
    """One video's part of a ranking. The mappings are by keyframe, and leave out those not shortlisted."""

    keyframes: Sequence[Keyframe]
    scores: dict[int, float]
    regions: dict[int, Box]


@dataclass(frozen=True)
class Ranking:
    videos: dict[str, Scored]
    scale: Scale = "probability"
    threshold: float = 0.5


def rank(db: Database, query: Query, videos: Among[str], budget: int) -> Ranking:
    """Scores for about `budget` of the videos' keyframes, and for every video that has a correction."""
    cosines = vectors.scan(db, query.extractor.model, query.cues(db), videos)
    if len(cosines) < len(videos):
        log.warning(
            f"Left out {len(videos) - len(cosines):,} of {len(videos):,} videos, which were indexed with "
            "another model. Index them again, or search with the same --features."
        )
    if not cosines:
        return Ranking({})
    stand_ins = shortlist(cosines, budget)
    corrected = {correction.video for correction in query.lessons.corrections} & cosines.keys()
    scored = {video: Scored(vectors.keyframes(db, video), {}, {}) for video in {*stand_ins, *corrected}}
    numbers = {video: np.unique(taken[taken >= 0]).tolist() for video, taken in stand_ins.items()}
    keyframes = Collection.joined(
        [collection_of(db, query, video, scored[video].keyframes, own) for video, own in numbers.items()]
    )
    scores, boxes = query.score(keyframes), keyframes.blocks[query.extractor.name].boxes
    rows = {pair: row for row, pair in enumerate((video, n) for video, own in numbers.items() for n in own)}
    for video, taken in stand_ins.items():
        for number in np.flatnonzero(taken >= 0).tolist():
            row = rows[video, taken[number]]
            scored[video].scores[number] = round(float(scores.values[row, 0]), 4)
            if boxes and scores.regions is not None:
                scored[video].regions[number] = boxes[scores.regions[row, 0]]
    return Ranking(scored, scores.scale, scores.threshold or 0)


def collection_of(
    db: Database, query: Query, video: str, keyframes: Sequence[Keyframe], numbers: Sequence[int]
) -> Collection:
    """Some of a video's keyframes, carrying its own tags as they do in `localize`."""
    sql = "select tag, ifnull(core, tag) from tags where video = ? and origin = 'video' and reason is null"
    tags = sorted({spelling for spellings in db.execute(sql, [video]) for spelling in spellings})
    analysis = vectors.excerpt(db, video, keyframes, numbers)
    blocks = {query.extractor.name: analysis.blocks[query.extractor.model]}
    return replace(analysis, blocks=blocks).collection(tags)

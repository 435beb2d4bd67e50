"""Finding time ranges: scan every keyframe's vector, score a shortlist in full, and join what passes."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sqlite_utils import Database

from vidtag.analysis import Analysis, Timeline
from vidtag.arrays import Ints
from vidtag.collection import Collection
from vidtag.library import catalog, vectors
from vidtag.library.overrides import overridden
from vidtag.library.queries import Query
from vidtag.library.shortlist import CONTEXT, shortlist
from vidtag.reporting import log
from vidtag.result import Box, Keyframe, Result, Scale, Span, TagResult, VideoFacts
from vidtag.spans import find_spans
from vidtag.tags import tag_key

SHORTLIST = 600
"""The fewest keyframes that are scored in full."""
GAP_SECONDS = 1.0
"""Hits this close are one hit."""


@dataclass(frozen=True)
class Hit:
    source: str
    start: float
    end: float
    score: float
    time: float
    """The moment that matched best."""
    video: VideoFacts
    scale: Scale = "probability"
    region: Box | None = None
    corrected: bool = False

    def to_dict(self) -> dict[str, Any]:
        about = {name: getattr(self.video, name) for name in ("title", "category", "path", "url")}
        return {name: value for name, value in vars(self).items() if name != "video"} | about


def search(
    db: Database,
    query: Query,
    folders: Sequence[str] = (),
    categories: Sequence[str] = (),
    limit: int = 20,
    threshold: float | None = None,
) -> list[Hit]:
    wanted = _selected(db, folders, categories)
    cosines = vectors.scan(db, query.extractor.model, query.cues(db), wanted)
    if others := len(wanted) - len(cosines):
        log.warning(
            "Left out %d of %d videos, which were indexed with another model. "
            "Index them again, or search with the same --features.",
            *(others, len(wanted)),
        )
    if not cosines:
        return []
    stand_ins = shortlist(cosines, max(SHORTLIST, limit * (2 * CONTEXT + 1)))
    corrections = [c for c in query.lessons.corrections if c.video in cosines]
    keyframes = {
        video: vectors.keyframes(db, video) for video in {*stand_ins, *(c.video for c in corrections)}
    }
    scale, found = _scored(db, query, stand_ins, keyframes, threshold)
    for correction in corrections:
        before = found.get(correction.video, TagResult("", "video", "not-seen"))
        found[correction.video] = overridden(before, correction, keyframes[correction.video])
    ranked = [(video, span) for video, tag in found.items() for span in _merged(tag.spans, 0)]
    ranked.sort(key=lambda pair: (-pair[1].score, pair[0], pair[1].start))
    places = [folder.rstrip(os.sep) + os.sep for folder in folders]
    return [
        _hit(catalog.facts(db, video, places), span, keyframes[video], scale)
        for video, span in ranked[:limit]
    ]


def as_results(db: Database, hits: Sequence[Hit], label: str) -> list[Result]:
    """The hits as exporters take them: a result for each video, with `label` as its one tag."""
    by_video: dict[str, list[Hit]] = {}
    for hit in hits:
        by_video.setdefault(str(hit.video.fingerprint), []).append(hit)
    results = []
    for video, own in by_video.items():
        times = {hit.time for hit in own}
        shown = {
            n: keyframe for n, keyframe in enumerate(vectors.keyframes(db, video)) if keyframe.time in times
        }
        rows = {keyframe.time: row for row, keyframe in enumerate(shown.values())}
        spans = tuple(
            Span(hit.start, hit.end, hit.score, rows.get(hit.time), hit.region, corrected=hit.corrected)
            for hit in sorted(own, key=lambda hit: hit.start)
        )
        scores = {span.keyframe: span.score for span in spans if span.keyframe is not None}
        least = min(hit.score for hit in hits)
        results.append(
            Result(
                video=own[0].video,
                shots=(),
                tags=(TagResult(label, "video", "seen", spans, scores=scores),),
                keyframes=tuple(shown.values()),
                scale=own[0].scale,
                threshold=least,
                suggestion_threshold=least,
                thumbnails=vectors.thumbnails(db, video, list(shown)),
            )
        )
    return results


def _selected(db: Database, folders: Sequence[str], categories: Sequence[str]) -> set[str]:
    videos = dict(db.execute("select id, category from videos").fetchall())
    if not videos:
        log.warning("The library is empty. Add videos with `vidtag index`.")
        return set()
    selected = set(videos)
    if folders:
        selected = {video for folder in folders for _, video in catalog.under(db, folder)}
        if not selected:
            log.warning("No indexed video is under %s.", " or ".join(folders))
    if keys := set(map(tag_key, categories)):
        fitting = {video for video, category in videos.items() if category and tag_key(category) in keys}
        if not fitting:
            known = ", ".join(sorted(set(filter(None, videos.values())))) or "none"
            log.warning("No indexed video has that category. The library has: %s.", known)
        selected &= fitting
    return selected


def _scored(
    db: Database,
    query: Query,
    stand_ins: Mapping[str, Ints],
    keyframes: Mapping[str, Sequence[Keyframe]],
    threshold: float | None,
) -> tuple[Scale, dict[str, TagResult]]:
    """The scores' scale, and each shortlisted video's spans."""
    numbers = {video: np.unique(taken[taken >= 0]).tolist() for video, taken in stand_ins.items()}
    parts = [_collection(db, query, video, keyframes[video], rows) for video, rows in numbers.items()]
    scored = Collection.joined(parts)
    scores = query.score(scored)
    least = next(value for value in (threshold, scores.threshold) if value is not None)
    boxes = scored.blocks[query.extractor.name].boxes
    found, first = {}, 0
    for video, taken in stand_ins.items():
        rows = {
            int(n): first + int(np.searchsorted(numbers[video], taken[n])) for n in np.flatnonzero(taken >= 0)
        }
        values = {number: round(float(scores.values[row, 0]), 4) for number, row in rows.items()}
        spans = list(_merged(find_spans(values, keyframes[video], least), GAP_SECONDS))
        if boxes and scores.regions is not None:
            spans = [replace(s, region=boxes[scores.regions[rows[s.keyframe or 0], 0]]) for s in spans]
        found[video] = TagResult("", "video", "seen", tuple(spans), scores=values)
        first += len(numbers[video])
    return scores.scale, found


def _collection(
    db: Database, query: Query, video: str, keyframes: Sequence[Keyframe], rows: Sequence[int]
) -> Collection:
    """Some of a video's keyframes, carrying its own tags as they do in `localize`."""
    sql = "select tag, ifnull(core, tag) from tags where video = ? and origin = 'video' and reason is null"
    tags = [spelling for spellings in db.execute(sql, [video]) for spelling in set(spellings)]
    block = vectors.block(db, video, query.extractor.model, rows)
    timeline = Timeline(keyframes[-1].end, (), tuple(keyframes[row] for row in rows))
    return Analysis(video, timeline, {query.extractor.name: block}, ()).collection(sorted(tags))


def _merged(spans: Sequence[Span], gap: float) -> Iterator[Span]:
    if not spans:
        return
    current = spans[0]
    for span in spans[1:]:
        if span.start - current.end > gap:
            yield current
            current = span
        else:
            current = replace(max(current, span, key=lambda s: s.score), start=current.start, end=span.end)
    yield current


def _hit(facts: VideoFacts, span: Span, keyframes: Sequence[Keyframe], scale: Scale) -> Hit:
    time = keyframes[span.keyframe or 0].time
    return Hit(
        facts.source, span.start, span.end, span.score, time, facts, scale, span.region, span.corrected
    )

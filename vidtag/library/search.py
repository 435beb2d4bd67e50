"""Search's answers: time ranges, best first."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlite_utils import Database

from vidtag.library import catalog, vectors
from vidtag.library.overrides import Correction, overridden
from vidtag.library.queries import Query
from vidtag.library.ranking import Scored, rank
from vidtag.library.shortlist import CONTEXT
from vidtag.reporting import log
from vidtag.result import Box, Result, Scale, Span, TagResult, VideoFacts, require_on_scale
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
    ranking = rank(db, query, _selected(db, folders, categories), max(SHORTLIST, limit * (2 * CONTEXT + 1)))
    require_on_scale(ranking.scale, threshold)
    least = ranking.threshold if threshold is None else threshold
    found = [
        (video, span)
        for video, scored in ranking.videos.items()
        for span in _spans(scored, least, [c for c in query.lessons.corrections if c.video == video])
    ]
    found.sort(key=lambda pair: (-pair[1].score, not pair[1].corrected, pair[0], pair[1].start))
    hits = []
    for video, span in found[:limit]:
        facts = catalog.facts(db, video, [folder.rstrip(os.sep) + os.sep for folder in folders])
        scored, best = ranking.videos[video], span.keyframe or 0
        evidence = (ranking.scale, scored.regions.get(best), span.corrected)
        hits.append(
            Hit(facts.source, span.start, span.end, span.score, scored.keyframes[best].time, facts, *evidence)
        )
    return hits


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


def _spans(scored: Scored, threshold: float, corrections: Iterable[Correction]) -> list[Span]:
    spans = _merged(find_spans(scored.scores, scored.keyframes, threshold), GAP_SECONDS)
    tag = TagResult("", "video", "seen", tuple(spans), scores=scored.scores)
    for correction in corrections:
        tag = overridden(tag, correction, scored.keyframes)
    return _merged(tag.spans, 0)  # no gap is bridged now, as a correction may have made it


def _merged(spans: Iterable[Span], gap: float) -> list[Span]:
    merged: list[Span] = []
    for span in spans:
        if merged and span.start - merged[-1].end <= gap:
            best = max(merged[-1], span, key=lambda s: (s.score, s.corrected))
            merged[-1] = replace(best, start=merged[-1].start, end=span.end)
        else:
            merged.append(span)
    return merged

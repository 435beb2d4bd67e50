"""Search's answers: time ranges, best first."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlite_utils import Database

from vidtag.library import catalog, locations, vectors
from vidtag.library.ids import video_id
from vidtag.library.overrides import Correction, overridden
from vidtag.library.queries import Query
from vidtag.library.ranking import Scored, rank
from vidtag.library.shortlist import CONTEXT
from vidtag.reporting import log
from vidtag.result import Box, Keyframe, Result, Scale, Span, TagResult, VideoFacts, require_on_scale
from vidtag.spans import find_spans
from vidtag.tags import tag_key
from vidtag.video.clock import shifted, shifted_keyframes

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
    missing: bool = False
    """Whether the video's file is no longer at `source`: deleted, displaced or on an absent drive."""

    def on_players_clock(self, picture_start: float) -> Hit:
        """A hit whose times count from the first frame, moved to the player's clock."""
        duration = shifted(self.video.duration, picture_start)
        video = replace(self.video, duration=duration, picture_start=picture_start)
        start, end, time = (shifted(time, picture_start) for time in (self.start, self.end, self.time))
        return replace(self, start=start, end=end, time=time, video=video)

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
        missing = catalog.is_missing(db, video, facts.source)
        evidence = (ranking.scale, scored.regions.get(best), span.corrected, missing)
        hits.append(
            Hit(facts.source, span.start, span.end, span.score, scored.keyframes[best].time, facts, *evidence)
        )
    return hits


def as_results(db: Database, hits: Sequence[Hit], label: str) -> list[Result]:
    """The hits as exporters take them: a result for each video, with `label` as its one tag."""
    by_video: dict[str, list[Hit]] = {}
    for hit in hits:
        video = video_id(db, str(hit.video.fingerprint), str(hit.video.sha256))
        by_video.setdefault(video, []).append(hit)
    results = []
    for video, own in by_video.items():
        times = {hit.time for hit in own}
        keyframes = _keyframes_on_clock(db, video, own[0].video.picture_start)
        shown = {n: keyframe for n, keyframe in enumerate(keyframes) if keyframe.time in times}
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


def _keyframes_on_clock(db: Database, video: str, picture_start: float | None) -> Sequence[Keyframe]:
    """In a read-only library, the keyframes may still count from the first frame when the hits do not."""
    keyframes = vectors.keyframes(db, video)
    stored = db.execute("select picture_start from videos where id = ?", [video]).fetchone()
    if stored == (None,) and picture_start is not None:
        return shifted_keyframes(keyframes, picture_start)
    return keyframes


def _selected(db: Database, folders: Sequence[str], categories: Sequence[str]) -> set[str]:
    videos = dict(db.execute("select id, category from videos").fetchall())
    if not videos:
        log.warning("The library is empty. Add videos with `vidtag index`.")
        return set()
    selected = set(videos)
    if folders:
        selected = {video for folder in folders for _, video in locations.under(db, folder)}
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

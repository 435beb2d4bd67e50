"""Searching the library for time ranges."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlite_utils import Database

from vidtag.core.clock import shifted, shifted_keyframes
from vidtag.core.result import Box, Keyframe, Result, Scale, Span, TagResult, VideoFacts
from vidtag.core.tags import tag_key
from vidtag.library import catalog, locations, vectors
from vidtag.library.ids import video_id
from vidtag.library.queries import Query
from vidtag.library.ranking import likeliest_first
from vidtag.support.progress import log

KEYFRAMES_ALWAYS_SCORED = 1_000
FRUITLESS_VIDEOS = 3
"""Past those keyframes, the search ends once so many videos in a row have added nothing to the best hits."""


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
    db: Database, query: Query, folders: Sequence[str] = (), categories: Sequence[str] = (), limit: int = 20
) -> list[Hit]:
    """The best hits. Each video is scored whole, so its hits are the spans that `localize` would give."""
    hits: list[Hit] = []
    scored = fruitless = 0
    for video in likeliest_first(db, query, _selected(db, folders, categories)):
        if scored >= KEYFRAMES_ALWAYS_SCORED and fruitless >= FRUITLESS_VIDEOS:
            break
        facts = catalog.facts(db, video, [folder.rstrip(os.sep) + os.sep for folder in folders])
        result = query.result(facts, vectors.analysis(db, video, query.extractor))
        found = _hits(result, missing=catalog.is_missing(db, video, facts.source))
        best = sorted([*hits, *found], key=lambda hit: (-hit.score, not hit.corrected))[:limit]
        fruitless = fruitless + 1 if best == hits else 0
        scored += len(result.keyframes)
        hits = best
    return hits


def _hits(result: Result, missing: bool) -> list[Hit]:
    return [
        Hit(
            source=result.video.source,
            start=span.start,
            end=span.end,
            score=span.score,
            time=result.keyframes[span.keyframe or 0].time,
            video=result.video,
            scale=result.scale,
            region=span.region,
            corrected=span.corrected,
            missing=missing,
        )
        for span in result.tags[0].spans
    ]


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

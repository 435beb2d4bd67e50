"""Searching the library for time ranges."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any, get_args

from sqlite_utils import Database

from vidtag.core.analysis import Analysis
from vidtag.core.clock import shifted, shifted_keyframes
from vidtag.core.geometry import Box
from vidtag.core.result import (
    Evidence,
    Keyframe,
    Mention,
    Result,
    Scale,
    Span,
    TagResult,
    Verdict,
    VideoFacts,
)
from vidtag.core.tags import tag_key
from vidtag.core.timed_text import TextKind
from vidtag.library import catalog, locations, transcripts, vectors
from vidtag.library.conditions import Condition, cut_to
from vidtag.library.ids import video_id
from vidtag.library.queries import Query
from vidtag.library.ranking import likeliest_first
from vidtag.scoring.spans import keyframes_within
from vidtag.support.progress import log
from vidtag.support.text import counted

KEYFRAMES_ALWAYS_SCORED = 1_000
FRUITLESS_VIDEOS = 4
"""Past those keyframes, the search ends once so many videos in a row have added nothing to the best hits."""
_TEXT_NAMES: dict[TextKind, str] = {"said": "speech", "written": "on-screen text"}


@dataclass(frozen=True)
class Hit:
    """A time range in which the query is seen, said or written."""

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
    kind: Evidence = "seen"
    text: str | None = None
    """The words around what is said or written."""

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
    kinds: Set[Evidence],
    folders: Sequence[str],
    categories: Sequence[str],
    limit: int,
    conditions: Sequence[Condition] = (),
) -> list[Hit]:
    """The best hits. Each video is scored whole, so its hits are those that `localize` would give."""
    hits: list[Hit] = []
    scored = fruitless = 0
    selected = _selected(db, folders, categories)
    if query.words:
        _warn_of_missing_text(db, kinds, selected)
    for video in likeliest_first(db, query, selected):
        if scored >= KEYFRAMES_ALWAYS_SCORED and fruitless >= FRUITLESS_VIDEOS:
            break
        facts = catalog.facts(db, video, [folder.rstrip(os.sep) + os.sep for folder in folders])
        result = query.result(facts, analysis_for(db, video, query))
        missing = catalog.is_missing(db, video, facts.source)
        best = _best(hits, result, kinds, missing, limit)
        # Judged before the conditions, or a few videos that fail them would end the search.
        fruitless = fruitless + 1 if best == hits else 0
        scored += len(result.keyframes)
        if conditions and best != hits:
            best = _best(hits, _under_conditions(db, video, result, conditions), kinds, missing, limit)
        hits = best
    return hits


def _best(hits: Sequence[Hit], result: Result, kinds: Set[Evidence], missing: bool, limit: int) -> list[Hit]:
    """The best of the hits so far and those of one more video."""
    found = [replace(hit, missing=missing) for hit in _hits(result) if hit.kind in kinds]
    return sorted([*hits, *found], key=lambda hit: (-hit.score, not hit.corrected))[:limit]


def _under_conditions(db: Database, video: str, result: Result, conditions: Sequence[Condition]) -> Result:
    for condition in conditions:
        if not result.tags[0].places:
            break
        analysis = analysis_for(db, video, condition.query)
        if not analysis.blocks:
            log.warning(
                f"Could not check the pictures of {result.video.source} for {condition.query.tag.text!r}, "
                "as it was indexed with another model. Index it again."
            )
        result = cut_to(result, condition.times(condition.query.result(result.video, analysis)))
    return result


def _warn_of_missing_text(db: Database, kinds: Set[Evidence], videos: Set[str]) -> None:
    """Without this, finding nothing would seem to mean that the words are never said or written."""
    gaps = [
        f"the {name} in {len(unread):,} of {counted(len(videos), 'video')}"
        for kind, name in _TEXT_NAMES.items()
        if kind in kinds and (unread := videos - transcripts.videos_read_in_full(db, kind))
    ]
    if gaps:
        log.warning(
            f"The library lacks some or all of {' and '.join(gaps)}, so hits may be missing. "
            "Index them again with text sources, or add --only seen."
        )


def analysis_for(db: Database, video: str, query: Query) -> Analysis:
    """The video's stored analysis, with the vectors of the query's model if it has them."""
    analysis = vectors.analysis(db, video)
    block = analysis.blocks.get(query.extractor.model)
    texts = transcripts.read(db, video)
    # The pictures serve a second look, and tell a thing from its printed name.
    rows = range(len(analysis.timeline.keyframes) if len(query.vectors) else 0)
    blocks = {query.extractor.name: block} if block else {}
    return replace(analysis, blocks=blocks, transcripts=texts, thumbnails=vectors.thumbnails(db, video, rows))


def _hits(result: Result) -> Iterator[Hit]:
    video, tag = result.video, result.tags[0]
    for place in tag.places:
        hit = Hit(video.source, place.start, place.end, place.score, place.start, video)
        hit = replace(hit, region=place.region, corrected=place.corrected)
        if isinstance(place, Mention):
            yield replace(hit, kind=place.kind, text=place.text)
        else:
            yield replace(hit, time=result.keyframes[place.keyframe or 0].time, scale=result.scale)


def as_results(db: Database, hits: Sequence[Hit], label: str) -> list[Result]:
    """The hits as exporters take them: a result for each video, with `label` as its one tag."""
    by_video: dict[str, list[Hit]] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        video = video_id(db, str(hit.video.fingerprint), str(hit.video.sha256))
        by_video.setdefault(video, []).append(hit)
    seen = [hit for hit in hits if hit.kind == "seen"] or hits
    lowest = min(seen, key=lambda hit: hit.score, default=None)
    return [_as_result(db, video, own, label, lowest) for video, own in by_video.items() if lowest]


def _as_result(db: Database, video: str, hits: Sequence[Hit], label: str, lowest: Hit) -> Result:
    """One video's hits, with only their own keyframes. The `lowest` hit of all sets the threshold."""
    facts = hits[0].video
    keyframes = _keyframes_on_clock(db, video, facts.picture_start)
    numbers = {hit: keyframes_within(keyframes, hit.time, hit.time + 1e-3)[0] for hit in hits}
    shown = sorted(set(numbers.values()))
    spans, mentions = [], []
    for hit in sorted(hits, key=lambda hit: hit.start):
        if hit.kind == "seen":
            row = shown.index(numbers[hit])
            spans.append(Span(hit.start, hit.end, hit.score, row, hit.region, corrected=hit.corrected))
        else:
            mentions.append(
                Mention(hit.kind, hit.start, hit.end, hit.score, hit.text or "", hit.region, hit.corrected)
            )
    scores = {span.keyframe: span.score for span in spans if span.keyframe is not None}
    verdict: Verdict = "seen" if spans else "mentioned"
    # The hits do not tell whether the other kinds of evidence were looked through.
    checked = tuple(kind for kind in get_args(Evidence) if any(hit.kind == kind for hit in hits))
    tag = TagResult(
        label, "video", verdict, tuple(spans), scores=scores, mentions=tuple(mentions), checked=checked
    )
    return Result(
        video=facts,
        shots=(),
        tags=(tag,),
        keyframes=tuple(keyframes[number] for number in shown),
        scale=lowest.scale,
        threshold=lowest.score,
        suggestion_threshold=lowest.score,
        thumbnails=vectors.thumbnails(db, video, shown),
        transcripts=transcripts.read(db, video),
    )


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

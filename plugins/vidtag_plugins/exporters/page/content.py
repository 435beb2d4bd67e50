"""A result in the form that the page's scripts read."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from vidtag import (
    CANNOT_BE_JUDGED,
    Footage,
    Keyframe,
    Mention,
    Photo,
    Result,
    Span,
    TagResult,
    VideoFacts,
    VidtagError,
    cache_key,
    without_folders,
)
from vidtag_plugins.exporters.common import address, is_web
from vidtag_plugins.exporters.page.video_paths import video_urls

LEAST_PROBABILITY = 0.05
"""Where the threshold slider starts. Lower scores are left out, as they are most of a long video's."""

_SECOND = "SECOND"
_TIME_PARAMETERS = {"youtube.com": "t", "youtu.be": "t", "bilibili.com": "t", "dailymotion.com": "start"}


def describe(result: Result, folder: Path, excerpt: bool) -> dict[str, Any]:
    """`folder` is where the page will be, and `excerpt` says that the result covers only its evidence."""
    video, (low, high) = result.video, _slider_range(result)
    if excerpt:  # it lacks the keyframes that a lower threshold would find
        low = min(result.threshold, result.suggestion_threshold) if result.suggested else result.threshold
    reachable = [tag for tag in result.near_misses if tag.best_score is not None and tag.best_score >= low]
    mentions = [mention for tag in result.tags for mention in (*tag.mentions, *tag.possible_mentions)]
    return {
        "title": _without_path(video.title) or _name(video),
        "name": _name(video),
        "fetched": is_web(video.source),
        "excerpt": excerpt,
        "category": video.category,
        "duration": video.duration,
        # The sound may go on after the last picture.
        "end": max([video.duration, *(mention.end for mention in mentions)]),
        "shape": video.width / video.height if video.width and video.height else None,
        "upright": (video.height or 0) > (video.width or 0),
        "sources": video_urls(video, folder),
        **_playback(video),
        "link": _link_around_time(without_folders(video.url)) if video.url and is_web(video.url) else None,
        "partial": result.partial,
        "lacking": result.lacking,
        "notices": [without_folders(notice) for notice in result.notices],
        "scale": result.scale,
        "range": {"low": low, "high": high},
        "thresholds": {"video": result.threshold, "suggested": result.suggestion_threshold},
        "unsure": result.unsure_threshold,
        "shots": [vars(shot) for shot in result.shots],
        "keyframes": [vars(keyframe) for keyframe in result.keyframes],
        "tags": [_tag(tag, low, result.keyframes) for tag in (*result.tags, *reachable)],
        "photos": [_photo(photo) for photo in voters(result)],
    }


def voters(result: Result) -> list[Photo]:
    """The photos that voted for a span which the result still has."""
    ids = {photo for tag in result.tags for span in tag.spans for photo in span.photos}
    return [photo for photo in result.photos if photo.id in ids]


def photo_key(photo_id: str) -> str:
    """What stands for a photo in the page. A plugin's ids may be paths."""
    return cache_key(photo_id)[:12]


def best_keyframe(tag: TagResult) -> int | None:
    return max(tag.scores, key=tag.scores.__getitem__) if tag.best_score else None


def keyframe_showing(mention: Mention, keyframes: Sequence[Keyframe]) -> int | None:
    """The middle one of the keyframes that were taken while the words were on screen."""
    if mention.kind != "written":
        return None
    first, past = (bisect_left(keyframes, t, key=attrgetter("time")) for t in (mention.start, mention.end))
    return (first + past - 1) // 2 if first < past else None


def _playback(video: VideoFacts) -> dict[str, Any]:
    """Whether the file is without sound, and what a browser's clock reads as it starts.

    Other players subtract a late first timestamp.
    """
    try:
        footage = Footage.of(video)
    except VidtagError:
        return {"silent": False, "browserStart": 0.0}
    return {"silent": not footage.has_sound, "browserStart": round(max(0.0, footage.start_time), 3)}


def _name(video: VideoFacts) -> str:
    """A fetched video's address, or else its file's name."""
    if is_web(video.source):
        return without_folders(address(video))
    return PureWindowsPath(address(video)).name  # a Windows path may have either slash


def _without_path(title: str | None) -> str | None:
    """A title that is a path, as some programs write, is cut to the file's name."""
    is_path = title and (PureWindowsPath(title).root or title.startswith(("file:", "http:", "https:")))
    return without_folders(title) if title and is_path else title


def _tag(tag: TagResult, lowest: float, keyframes: Sequence[Keyframe]) -> dict[str, Any]:
    """A tag that only a higher threshold would filter has the reason that it would then get."""
    reason = tag.reason or ("no reason given" if tag.verdict == "filtered" else CANNOT_BE_JUDGED)
    best, possible = best_keyframe(tag), tag.possible_mentions if tag.origin == "video" else ()
    return {
        "name": tag.tag,
        "origin": tag.origin,
        "given": tag.verdict,
        "reason": without_folders(reason),
        "checked": tag.checked,
        "general": tag.general,
        "core": tag.core,
        "source": tag.source and without_folders(tag.source),
        "best": tag.best_score,
        "found": [_span(span) for span in tag.spans],
        "mentions": [_mention(mention, keyframes) for mention in tag.mentions],
        "possible": [_mention(mention, keyframes) | {"doubtful": True} for mention in possible],
        "scores": sorted((row, score) for row, score in tag.scores.items() if score >= lowest or row == best),
    }


def _span(span: Span) -> dict[str, Any]:
    return _without_blanks(vars(span) | {"photos": tuple(map(photo_key, span.photos))})


def _mention(mention: Mention, keyframes: Sequence[Keyframe]) -> dict[str, Any]:
    return _without_blanks(vars(mention) | {"keyframe": keyframe_showing(mention, keyframes)})


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, ())}


def _photo(photo: Photo) -> dict[str, Any]:
    return {
        "id": photo_key(photo.id),
        "title": _without_path(photo.title),
        "author": photo.author,
        "licence": photo.licence,
        "page": photo.page if is_web(photo.page) else None,
    }


def _slider_range(result: Result) -> tuple[float, float]:
    values = [result.threshold, result.suggestion_threshold]
    if result.scale == "probability":
        values += [LEAST_PROBABILITY, 1]
    else:
        values += [score for tag in result.tags for score in tag.scores.values() if score]
        values += [span.score for tag in result.tags for span in tag.spans]
    return min(values), max(values)


def _link_around_time(url: str) -> tuple[str, str]:
    """The parts of the address that go before and after a number of seconds."""
    parts = urlsplit(url)
    site = ".".join((parts.hostname or "").split(".")[-2:])
    if name := _TIME_PARAMETERS.get(site):
        query = [(key, value) for key, value in parse_qsl(parts.query) if key != name]
        parts = parts._replace(query=urlencode([*query, (name, _SECOND)]), fragment="")
    else:
        parts = parts._replace(fragment=f"t={_SECOND}s" if site == "vimeo.com" else f"t={_SECOND}")
    before, _, after = parts.geturl().rpartition(_SECOND)
    return before, after

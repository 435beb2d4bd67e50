"""A result in the form that the page's scripts read."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from vidtag import Photo, Result, TagResult
from vidtag_plugins.exporters.common import address, is_web

LEAST_PROBABILITY = 0.05
"""Where the threshold slider starts. Lower scores are left out, as they are most of a long video's."""

_SECOND = "SECOND"
_TIME_PARAMETERS = {"youtube.com": "t", "youtu.be": "t", "bilibili.com": "t", "dailymotion.com": "start"}


def describe(result: Result, folder: Path) -> dict[str, Any]:
    """`folder` is where the page will be."""
    video, (low, high) = result.video, _slider_range(result)
    return {
        "title": video.title or video.source,
        "address": address(video),
        "category": video.category,
        "duration": video.duration,
        "upright": (video.height or 0) > (video.width or 0),
        "sources": _sources(Path(video.path), folder) if video.path else [],
        "link": _link_around_time(video.url) if video.url and is_web(video.url) else None,
        "partial": result.partial,
        "lacking": result.lacking,
        "notices": result.notices,
        "scale": result.scale,
        "range": {"low": low, "high": high},
        "thresholds": {"video": result.threshold, "suggested": result.suggestion_threshold},
        "shots": [vars(shot) for shot in result.shots],
        "keyframes": [vars(keyframe) for keyframe in result.keyframes],
        "tags": [_tag(tag, low) for tag in (*result.tags, *result.near_misses)],
        "photos": [_photo(photo) for photo in result.photos],
    }


def _tag(tag: TagResult, lowest: float) -> dict[str, Any]:
    return {
        "name": tag.tag,
        "origin": tag.origin,
        "filtered": (tag.reason or "no reason given") if tag.verdict == "filtered" else None,
        "core": tag.core,
        "source": tag.source,
        "best": tag.best_score,
        "found": [
            {key: value for key, value in vars(span).items() if value not in (None, ())} for span in tag.spans
        ],
        "scores": sorted((row, score) for row, score in tag.scores.items() if score >= lowest),
    }


def _photo(photo: Photo) -> dict[str, Any]:
    credit = {name: getattr(photo, name) for name in ("id", "title", "author", "licence")}
    return credit | {"page": photo.page if is_web(photo.page) else None}


def _slider_range(result: Result) -> tuple[float, float]:
    values = [result.threshold, result.suggestion_threshold]
    if result.scale == "probability":
        values += [LEAST_PROBABILITY, 1]
    else:
        values += [score for tag in result.tags for score in tag.scores.values() if score]
        values += [span.score for tag in result.tags for span in tag.spans]
    return min(values), max(values)


def _sources(file: Path, folder: Path) -> list[str]:
    """The video is found if it moves with the page, and if the page moves alone."""
    if not os.path.isfile(file):  # noqa: PTH113 - unlike Path's, it is False for a folder that is locked
        return []
    sources = [file.absolute().as_uri()]
    with suppress(ValueError):  # no relative path leads to another drive
        sources.insert(0, quote(os.fsencode(Path(os.path.relpath(file.resolve(), folder)).as_posix())))
    return sources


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

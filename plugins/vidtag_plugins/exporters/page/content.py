"""A result in the form that the result page's scripts read."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

from vidtag import (
    CANNOT_BE_JUDGED,
    Keyframe,
    Mention,
    Photo,
    Result,
    Span,
    TagResult,
    cache_key,
    tag_key,
    without_folders,
)
from vidtag_plugins.exporters.common import is_web
from vidtag_plugins.exporters.page.video import describe_video, find_footage, without_path

LEAST_PROBABILITY = 0.05
"""Where the threshold sliders start. Much lower scores are left out, as they are most of a long video's."""


def describe(result: Result, folder: Path, excerpt: bool) -> dict[str, Any]:
    """`folder` is where the page will be, and `excerpt` says that the result covers only its evidence."""
    video, tag_list, (low, high) = result.video, result.improved_tags, _slider_range(result)
    thresholds = {"video": result.threshold, "suggested": result.suggestion_threshold}
    # An excerpt lacks the keyframes that a lower threshold would find.
    lowest = thresholds if excerpt else dict.fromkeys(thresholds, low)
    tags = [
        _tag(rule.tag, low, result.keyframes)
        | {"listing": {"text": rule.text, "key": rule.key, "size": rule.characters, "when": rule.wanted_when}}
        for rule in tag_list.rules
        if _can_be_shown(rule.tag, low)
    ]
    return describe_video(result, find_footage(video, folder), folder) | {
        "excerpt": excerpt,
        "category": video.category,
        "upright": (video.height or 0) > (video.width or 0),
        "partial": result.partial,
        "lacking": result.lacking,
        "notices": [without_folders(notice) for notice in result.notices],
        "thresholds": thresholds,
        "lowest": lowest,
        "highest": high,
        "unsure": result.unsure_threshold,
        "shots": [vars(shot) for shot in result.shots],
        "sections": [] if excerpt else [vars(section) for section in result.sections],
        "keyframes": [vars(keyframe) for keyframe in result.keyframes],
        "tags": tags,
        "tagList": {"limit": tag_list.limit, "mostAdded": tag_list.most_added},
        "photos": [_photo(photo) for photo in voters(result)],
    }


def voters(result: Result) -> list[Photo]:
    """The photos that voted for a span which the result still has."""
    ids = {photo for tag in result.tags for span in tag.spans for photo in span.photos}
    return [photo for photo in result.photos if photo.id in ids]


def photo_key(photo_id: str) -> str:
    """What stands for a photo in the page. A plugin's ids may be paths."""
    return cache_key(photo_id)[:12]


def best_keyframe(scores: Mapping[int, float]) -> int | None:
    return max(scores, key=scores.__getitem__, default=None)


def keyframe_showing(mention: Mention, keyframes: Sequence[Keyframe]) -> int | None:
    """The middle one of the keyframes that were taken while the words were on screen."""
    if mention.kind != "written":
        return None
    first, past = (bisect_left(keyframes, t, key=attrgetter("time")) for t in (mention.start, mention.end))
    return (first + past - 1) // 2 if first < past else None


def _can_be_shown(tag: TagResult, lowest: float) -> bool:
    """Whether it is the video's own, or is suggested at some place of the slider."""
    is_within_reach = any(score >= lowest for score in tag.model_scores.values())
    return tag.origin == "video" or bool(tag.places) or is_within_reach


def _tag(tag: TagResult, lowest: float, keyframes: Sequence[Keyframe]) -> dict[str, Any]:
    """A tag that only a higher threshold would filter has the reason that it would then get."""
    reason = tag.reason or ("no reason given" if tag.verdict == "filtered" else CANNOT_BE_JUDGED)
    best, possible = best_keyframe(tag.model_scores), tag.possible_mentions if tag.origin == "video" else ()
    least = min(lowest, lowest / 2)  # a score somewhat under the threshold makes a tag unsure
    return {
        "name": tag.tag,
        "keys": [tag_key(tag.tag), tag_key(tag.core or tag.tag)],
        "origin": tag.origin,
        "given": tag.verdict,
        "reason": without_folders(reason),
        "checked": tag.checked,
        "general": tag.general,
        "core": tag.core,
        "source": tag.source and without_folders(tag.source),
        "found": [_span(span) for span in tag.spans],
        "mentions": [_mention(mention, keyframes) for mention in tag.mentions],
        "possible": [_mention(mention, keyframes) | {"doubtful": True} for mention in possible],
        "corrections": [vars(correction) for correction in tag.corrections],
        "scores": {row: score for row, score in tag.model_scores.items() if score >= least or row == best},
    }


def _span(span: Span) -> dict[str, Any]:
    return _without_blanks(vars(span) | {"kind": "seen", "photos": tuple(map(photo_key, span.photos))})


def _mention(mention: Mention, keyframes: Sequence[Keyframe]) -> dict[str, Any]:
    return _without_blanks(vars(mention) | {"keyframe": keyframe_showing(mention, keyframes)})


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, ())}


def _photo(photo: Photo) -> dict[str, Any]:
    return {
        "id": photo_key(photo.id),
        "title": without_path(photo.title),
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

"""The player's clock, which starts with a file's earliest track. The picture may start later than that."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from vidtag.core.result import CorrectedRange, Keyframe, Result, Shot, Span, TagResult

_Range = TypeVar("_Range", Span, CorrectedRange)


def on_players_clock(result: Result, picture_start: float) -> Result:
    """A result whose times count from the first frame, moved to the player's clock.

    A result that records its `picture_start` is on that clock already, and is returned as it is.
    """
    if result.video.picture_start is not None:
        return result
    video = replace(result.video, picture_start=picture_start)
    if not picture_start:
        return replace(result, video=video)
    return replace(
        result,
        video=replace(video, duration=shifted(video.duration, picture_start)),
        shots=shifted_shots(result.shots, picture_start),
        keyframes=shifted_keyframes(result.keyframes, picture_start),
        tags=tuple(_shifted_tag(tag, picture_start) for tag in result.tags),
        near_misses=tuple(_shifted_tag(tag, picture_start) for tag in result.near_misses),
    )


def shifted(time: float, seconds: float) -> float:
    """The time so many seconds later, to the millisecond."""
    return round(time + seconds, 3)


def shifted_shots(shots: Sequence[Shot], seconds: float) -> tuple[Shot, ...]:
    """The shots so many seconds later. The first still starts at 0, so that they tile the video."""
    return tuple(
        Shot(shifted(shot.start, seconds) if shot.start else 0.0, shifted(shot.end, seconds))
        for shot in shots
    )


def shifted_keyframes(keyframes: Sequence[Keyframe], seconds: float) -> tuple[Keyframe, ...]:
    """The keyframes and their stretches so many seconds later."""
    return tuple(
        Keyframe(shifted(k.time, seconds), shifted(k.start, seconds), shifted(k.end, seconds), k.shot)
        for k in keyframes
    )


def _shifted_tag(tag: TagResult, seconds: float) -> TagResult:
    def later(each: _Range) -> _Range:
        return replace(each, start=shifted(each.start, seconds), end=shifted(each.end, seconds))

    return replace(tag, spans=tuple(map(later, tag.spans)), corrections=tuple(map(later, tag.corrections)))

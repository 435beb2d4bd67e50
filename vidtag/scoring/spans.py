"""From scores for each keyframe to time ranges."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from vidtag.core.result import Keyframe, Mention, Span

Place = TypeVar("Place", Span, Mention)


def find_spans(scores: Mapping[int, float], keyframes: Sequence[Keyframe], threshold: float) -> list[Span]:
    """The stretches whose keyframes reach the threshold, joined where they touch."""
    passing = (row for row, score in scores.items() if score >= threshold)
    return merge_spans(Span(keyframes[row].start, keyframes[row].end, scores[row], row) for row in passing)


def merge_spans(spans: Iterable[Place], gap: float = 0) -> list[Place]:
    """The spans or mentions in order, with those at most `gap` seconds apart made one.

    The one that results has the score and the evidence of the best of its parts.
    """
    merged: list[Place] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start - merged[-1].end <= gap:
            earlier = merged.pop()
            best = max(earlier, span, key=lambda each: each.score)
            merged.append(replace(best, start=earlier.start, end=max(earlier.end, span.end)))
        else:
            merged.append(span)
    return merged


def keyframes_within(keyframes: Sequence[Keyframe], start: float, end: float) -> list[int]:
    """The keyframes in the range or, if it falls between them, the one that stands for most of it."""
    if inside := [row for row, keyframe in enumerate(keyframes) if start <= keyframe.time < end]:
        return inside
    overlaps = [min(keyframe.end, end) - max(keyframe.start, start) for keyframe in keyframes]
    return [overlaps.index(max(overlaps))] if overlaps else []

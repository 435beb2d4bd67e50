"""From scores for each keyframe to time ranges."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from vidtag.core.result import Keyframe, Span


def find_spans(scores: Mapping[int, float], keyframes: Sequence[Keyframe], threshold: float) -> list[Span]:
    """The stretches whose keyframes reach the threshold, joined where they touch."""
    passing = (row for row, score in scores.items() if score >= threshold)
    return merge_spans(Span(keyframes[row].start, keyframes[row].end, scores[row], row) for row in passing)


def merge_spans(spans: Iterable[Span], gap: float = 0) -> list[Span]:
    """The spans in order, with those at most `gap` seconds apart made one, on the best one's evidence."""
    merged: list[Span] = []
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

"""From scores for each keyframe to spans and verdicts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from vidtag.result import Keyframe, Result, Span, TagResult


def find_spans(
    scores: Mapping[int, float], keyframes: Sequence[Keyframe], threshold: float
) -> tuple[Span, ...]:
    """The stretches whose keyframes reach the threshold, joined where they touch."""
    spans: list[Span] = []
    for row in sorted(row for row, score in scores.items() if score >= threshold):
        span = Span(keyframes[row].start, keyframes[row].end, scores[row], row)
        if spans and spans[-1].end >= span.start:
            earlier = spans.pop()
            span = replace(max(earlier, span, key=lambda s: s.score), start=earlier.start, end=span.end)
        spans.append(span)
    return tuple(spans)


def at_threshold(result: Result, threshold: float, suggestion_threshold: float | None = None) -> Result:
    """The result as other thresholds would have it, from its scores alone. Evidence is not carried over."""
    thresholds = {
        "video": threshold,
        "suggested": threshold if suggestion_threshold is None else suggestion_threshold,
    }
    tags = [
        tag
        if tag.verdict == "filtered"
        else with_spans(tag, find_spans(tag.scores, result.keyframes, thresholds[tag.origin]))
        for tag in (*result.tags, *result.near_misses)
    ]
    return with_tags(replace(result, threshold=threshold, suggestion_threshold=thresholds["suggested"]), tags)


def with_spans(tag: TagResult, spans: Iterable[Span]) -> TagResult:
    """The tag with these spans, and the verdict that follows from them."""
    spans = tuple(spans)
    return replace(tag, spans=spans, verdict="seen" if spans else "not-seen", reason=None)


def with_tags(result: Result, tags: Sequence[TagResult]) -> Result:
    """The result with these tags, each in its place: own tags, suggestions best first, and near misses."""
    own = [tag for tag in tags if tag.origin == "video"]
    others = sorted(
        (tag for tag in tags if tag.origin != "video"),
        key=lambda tag: (-max((span.score for span in tag.spans), default=tag.best_score or 0), tag.tag),
    )
    return replace(
        result,
        tags=(*own, *(tag for tag in others if tag.spans)),
        near_misses=tuple(tag for tag in others if not tag.spans),
    )

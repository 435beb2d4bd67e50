"""Each tag's verdict, and its place in the result."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from vidtag.core.result import Result, Span, TagResult
from vidtag.scoring.spans import find_spans


def with_spans(tag: TagResult, spans: Iterable[Span]) -> TagResult:
    """The tag with these spans, and the verdict that follows from them."""
    spans = tuple(spans)
    return replace(tag, spans=spans, verdict="seen" if spans else "not-seen", reason=None)


def with_tags(result: Result, tags: Sequence[TagResult]) -> Result:
    """The result with these tags, each in its place: own tags, suggestions best first, and near misses."""
    own = [tag for tag in tags if tag.origin == "video"]
    others = sorted((tag for tag in tags if tag.origin != "video"), key=_rank)
    return replace(
        result,
        tags=(*own, *(tag for tag in others if tag.spans)),
        near_misses=tuple(tag for tag in others if not tag.spans),
    )


def at_threshold(result: Result, threshold: float, suggestion_threshold: float | None = None) -> Result:
    """The result as other thresholds would have it, from its scores alone. Evidence is not carried over."""
    if suggestion_threshold is None:
        suggestion_threshold = threshold
    tags = []
    for tag in (*result.tags, *result.near_misses):
        least = threshold if tag.origin == "video" else suggestion_threshold
        spans = find_spans(tag.scores, result.keyframes, least)
        tags.append(tag if tag.verdict == "filtered" else with_spans(tag, spans))
    return with_tags(replace(result, threshold=threshold, suggestion_threshold=suggestion_threshold), tags)


def _rank(tag: TagResult) -> tuple[float, str]:
    best = max((span.score for span in tag.spans), default=tag.best_score or 0)
    return -best, tag.tag

"""Each tag's verdict, and its place in the result."""

from collections.abc import Sequence
from dataclasses import replace

from vidtag.core.result import Result, TagResult, Verdict
from vidtag.core.tag_list import suggestion_order
from vidtag.core.tags import CANNOT_BE_JUDGED
from vidtag.scoring.corrected_ranges import highest_score, with_spans_at

BORDERLINE = 0.75
"""A probability that reaches this share of the threshold is too near it to call the tag absent."""


def with_tags(result: Result, tags: Sequence[TagResult]) -> Result:
    """The result with these tags, each with the verdict that its evidence gives it.

    Own tags come first, then the suggestions, best first. Suggestions without evidence are near misses.
    """
    decided = [_decided(tag, result) for tag in tags]
    own = [tag for tag in decided if tag.origin == "video"]
    others = sorted((tag for tag in decided if tag.origin != "video"), key=suggestion_order)
    return replace(
        result,
        tags=(*own, *(tag for tag in others if tag.spans or tag.mentions)),
        near_misses=tuple(tag for tag in others if not (tag.spans or tag.mentions)),
    )


def at_threshold(result: Result, threshold: float, suggestion_threshold: float | None = None) -> Result:
    """The result as other thresholds would have it. Spans are found again, without their evidence.

    Mentions and corrections stay as they are.
    """
    if suggestion_threshold is None:
        suggestion_threshold = threshold
    tags, certain = [], highest_score(result)
    for tag in (*result.tags, *result.near_misses):
        least = threshold if tag.origin == "video" else suggestion_threshold
        tags.append(with_spans_at(tag, least, result.keyframes, certain))
    return with_tags(replace(result, threshold=threshold, suggestion_threshold=suggestion_threshold), tags)


def least_unsure(threshold: float, unsure_threshold: float | None) -> float:
    """The probability from which a tag may be there. A refiner's `unsure_threshold` can only lower it."""
    return min(BORDERLINE * threshold, 1 if unsure_threshold is None else unsure_threshold)


def _decided(tag: TagResult, result: Result) -> TagResult:
    verdict = _verdict(tag, result)
    reason = (tag.reason or CANNOT_BE_JUDGED) if verdict == "filtered" else None
    return replace(tag, verdict=verdict, reason=reason)


def _verdict(tag: TagResult, result: Result) -> Verdict:
    if tag.spans:
        return "seen"
    if tag.mentions:
        return "mentioned"
    if tag.possible_mentions or _is_borderline(tag, result):
        return "unsure"
    # A name that is merely not written may well be said.
    absence_counts = ("seen" in tag.checked or "said" in tag.checked) and not tag.general
    return "not-seen" if absence_counts else "filtered"


def _is_borderline(tag: TagResult, result: Result) -> bool:
    if tag.origin != "video" or result.scale != "probability" or not tag.best_score:
        return False
    return least_unsure(result.threshold, result.unsure_threshold) <= tag.best_score < result.threshold

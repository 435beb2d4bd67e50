"""One tag's spans, mentions and scores, under the ranges that a user has corrected."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from vidtag.core.result import CorrectedRange, Keyframe, Mention, Result, Span, TagResult
from vidtag.core.timed_text import TextKind
from vidtag.scoring.spans import Place, find_spans, keyframes_within, merge_spans

_SLIVER = 0.051
"""Times are shown to a tenth of a second, so a range that was copied from them may leave this much."""


def with_correction(
    tag: TagResult, correction: CorrectedRange, keyframes: Sequence[Keyframe], certain: float
) -> TagResult:
    """The tag with one more correction, which it records. `certain` is the score of a span that it adds."""
    earlier = (each for each in tag.corrections if each != correction)
    tag = replace(tag, corrections=(*earlier, correction))
    if correction.kind == "seen":
        return _with_corrected_spans(tag, correction, keyframes, certain)
    return _with_corrected_mentions(tag, correction, correction.kind)


def with_spans_at(
    tag: TagResult, threshold: float, keyframes: Sequence[Keyframe], certain: float
) -> TagResult:
    """The tag with the spans that the scorer's scores give, and then its corrections."""
    tag = replace(
        tag, spans=tuple(find_spans(tag.model_scores, keyframes, threshold)), scores=tag.model_scores
    )
    for correction in tag.corrections:
        if correction.kind == "seen":
            tag = _with_corrected_spans(tag, correction, keyframes, certain)
    return tag


def highest_score(result: Result) -> float:
    """The score that stands for certainty on the result's scale."""
    if result.scale == "probability":
        return 1.0
    scores = (tag.best_score or 0 for tag in (*result.tags, *result.near_misses))
    return max(result.threshold, result.suggestion_threshold, *scores)


def _with_corrected_spans(
    tag: TagResult, correction: CorrectedRange, keyframes: Sequence[Keyframe], certain: float
) -> TagResult:
    """The tag as the correction has it within its range, and as it was elsewhere."""
    remains = (part for span in tag.spans for part in _outside(span, correction))
    spans = [_with_own_keyframe(span, tag, keyframes) for span in remains]
    rows = keyframes_within(keyframes, correction.start, correction.end)
    if correction.present:
        middle = rows[len(rows) // 2] if rows else None
        spans.append(Span(correction.start, correction.end, certain, middle, corrected=True))
    inside = [row for row in rows if correction.start <= keyframes[row].time < correction.end]
    scores = dict(tag.scores)
    if correction.present or scores:
        scores |= dict.fromkeys(inside, certain if correction.present else 0.0)
    # A span that the user gave stays apart from the scorer's, so that each says whose it is.
    given = merge_spans(span for span in spans if span.corrected)
    found = [span for span in spans if not span.corrected]
    in_order = sorted([*given, *found], key=lambda span: span.start)
    scores = dict(sorted(scores.items()))
    return replace(tag, spans=tuple(in_order), scores=scores, uncorrected_scores=tag.model_scores)


def _with_corrected_mentions(tag: TagResult, correction: CorrectedRange, kind: TextKind) -> TagResult:
    """The tag with its mentions of this kind as the correction has them within its range."""

    def remains(mentions: Iterable[Mention]) -> list[Mention]:
        return [
            part
            for each in mentions
            for part in (_outside(each, correction) if each.kind == kind else [each])
        ]

    mentions = remains(tag.mentions)
    if correction.present:
        # To confirm a mention keeps its words.
        touched = (each for each in (*tag.mentions, *tag.possible_mentions) if each.kind == kind)
        quotes = (
            each.text for each in touched if each.start < correction.end and correction.start < each.end
        )
        mentions.append(
            Mention(kind, correction.start, correction.end, 1.0, next(quotes, ""), corrected=True)
        )
    mentions.sort(key=lambda mention: mention.start)
    possible = [] if mentions else remains(tag.possible_mentions)
    return replace(tag, mentions=tuple(mentions), possible_mentions=tuple(possible))


def _outside(span: Place, correction: CorrectedRange) -> Iterator[Place]:
    """The parts of the span or mention before and after the correction's range."""
    before = replace(span, end=min(span.end, correction.start))
    after = replace(span, start=max(span.start, correction.end))
    return (part for part in (before, after) if part == span or part.end - part.start > _SLIVER)


def _with_own_keyframe(span: Span, tag: TagResult, keyframes: Sequence[Keyframe]) -> Span:
    """What is left of a span must not rest on a keyframe that was cut from it."""
    if span.keyframe is None or span.start <= keyframes[span.keyframe].time <= span.end:
        return span
    best = max(keyframes_within(keyframes, span.start, span.end), key=lambda row: tag.scores.get(row, 0))
    score = span.score if span.corrected else tag.scores.get(best) or span.score
    return Span(span.start, span.end, score, best, corrected=span.corrected)

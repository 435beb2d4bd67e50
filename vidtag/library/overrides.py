"""What a correction is, and how it overrides the scorer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from vidtag.library.ids import fingerprint_of
from vidtag.result import Keyframe, Result, Span, TagResult, VideoFacts
from vidtag.spans import with_spans, with_tags
from vidtag.tags import tag_key
from vidtag.video.clock import shifted

_SLIVER = 0.051
"""Times are shown to a tenth of a second, so a range that was copied from them may leave this much."""


@dataclass(frozen=True)
class Correction:
    """A user's word that a tag is, or is not, on screen from `start` to `end`."""

    id: int
    video: str
    """The video's id: its fingerprint, with a suffix if another file has the same one."""
    source: str
    tag: str
    start: float
    end: float
    present: bool
    sha256: str | None = None
    """Of the corrected file. None in an older correction, until its file is next opened."""
    picture_start: float | None = None
    """When the file's first frame shows in a player. None if the times count from that frame instead."""

    def is_for(self, video: VideoFacts) -> bool:
        if "://" in video.source and self.source == video.source:  # each download may be another file
            return True
        if self.sha256 and video.sha256:
            return self.sha256 == video.sha256
        return fingerprint_of(self.video) == video.fingerprint

    def on_clock(self, picture_start: float | None) -> Correction:
        """The correction of the same pictures, in a file whose first frame shows at `picture_start`."""
        if picture_start is None or picture_start == self.picture_start:
            return self
        delay = picture_start - (self.picture_start or 0)
        start, end = (max(0.0, shifted(time, delay)) if delay else time for time in (self.start, self.end))
        return replace(self, start=start, end=end, picture_start=picture_start)


def corrected(result: Result, corrections: Iterable[Correction]) -> Result:
    """The result with its video's corrections laid over it, in order."""
    own = [c.on_clock(result.video.picture_start) for c in corrections if c.is_for(result.video)]
    if not own:
        return result
    tags = [*result.tags, *result.near_misses]
    certain = 1.0
    if result.scale != "probability":
        certain = max(result.threshold, result.suggestion_threshold, *(tag.best_score or 0 for tag in tags))
    for correction in own:
        key = tag_key(correction.tag)
        rows = [
            row for row, tag in enumerate(tags) if key in (tag_key(tag.tag), tag_key(tag.core or tag.tag))
        ]
        if not rows and correction.present:
            rows = [len(tags)]
            tags.append(TagResult(correction.tag, "suggested", "not-seen", source="correction"))
        for row in rows:
            if correction.present or tags[row].verdict != "filtered":
                tags[row] = overridden(tags[row], correction, result.keyframes, certain)
    return with_tags(result, tags)


def overridden(
    tag: TagResult, correction: Correction, keyframes: Sequence[Keyframe], certain: float = 1.0
) -> TagResult:
    """The tag as the correction has it within its range, and as it was elsewhere."""
    rows = keyframes_within(keyframes, correction.start, correction.end)
    spans = [
        _with_own_keyframe(replace(span, start=start, end=end), tag, keyframes)
        for span in tag.spans
        for start, end in (
            (span.start, min(span.end, correction.start)),
            (max(span.start, correction.end), span.end),
        )
        if end - start > _SLIVER or (start, end) == (span.start, span.end)
    ]
    if correction.present:
        middle = rows[len(rows) // 2] if rows else None
        spans.append(Span(correction.start, correction.end, certain, middle, corrected=True))
    inside = [row for row in rows if correction.start <= keyframes[row].time < correction.end]
    scores = {**tag.scores, **dict.fromkeys(inside, certain if correction.present else 0.0)}
    return with_spans(replace(tag, scores=dict(sorted(scores.items()))), _joined(spans))


def keyframes_within(keyframes: Sequence[Keyframe], start: float, end: float) -> list[int]:
    """The keyframes in the range or, if it falls between them, the one that stands for most of it."""
    if inside := [row for row, keyframe in enumerate(keyframes) if start <= keyframe.time < end]:
        return inside
    overlaps = [min(keyframe.end, end) - max(keyframe.start, start) for keyframe in keyframes]
    return [overlaps.index(max(overlaps))] if overlaps else []


def _with_own_keyframe(span: Span, tag: TagResult, keyframes: Sequence[Keyframe]) -> Span:
    """What is left of a span must not rest on a keyframe that was cut from it."""
    if span.keyframe is None or span.start <= keyframes[span.keyframe].time <= span.end:
        return span
    best = max(keyframes_within(keyframes, span.start, span.end), key=lambda row: tag.scores.get(row, 0))
    score = span.score if span.corrected else tag.scores.get(best) or span.score
    return Span(span.start, span.end, score, best, corrected=span.corrected)


def _joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with corrected spans that touch made one."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if joined and joined[-1].corrected and span.corrected and joined[-1].end >= span.start:
            joined[-1] = replace(joined[-1], end=span.end)
        else:
            joined.append(span)
    return joined

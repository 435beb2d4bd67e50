"""Keeping a search's hits to the times when other tags are seen, or are not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from vidtag.core.corrections import CorrectionSet
from vidtag.core.result import Mention, Result, Span
from vidtag.core.tags import split_tags
from vidtag.library.queries import TextQuery
from vidtag.plugins.engine import Engine
from vidtag.scoring.spans import Place, keyframes_within, merge_spans
from vidtag.scoring.verdicts import least_unsure
from vidtag.support.errors import VidtagError

_SLIVER_SECONDS = {Span: 0.051, Mention: 0.5}
"""Corrections are typed to a tenth of a second, and text may overrun a cut by half a second."""


@dataclass(frozen=True)
class Condition:
    """A tag that must be in the picture during a hit or, if not `present`, must be out of it."""

    query: TextQuery
    present: bool

    def times(self, result: Result) -> list[Span]:
        """When it is met, in order, given the result of its own query on a video."""
        tag = result.tags[0]
        if self.present:
            return merge_spans(tag.spans)
        limit = result.threshold
        if result.scale == "probability":
            limit = least_unsure(result.threshold, result.unsure_threshold)
        # A keyframe that has no score was not looked at, so it proves no absence.
        clear = (result.keyframes[row] for row, score in tag.scores.items() if score < limit)
        times = merge_spans(Span(keyframe.start, keyframe.end, 0) for keyframe in clear)
        # A correction can put the tag between two keyframes.
        edges = [0, *(edge for span in merge_spans(tag.spans) for edge in (span.start, span.end))]
        gaps = [Span(*gap, 0) for gap in zip(edges[::2], [*edges[1::2], float("inf")], strict=True)]
        return [part for time in times for part in _parts(time, gaps)]


def conditions_of(
    engine: Engine, corrections: CorrectionSet, with_tags: Sequence[str], without_tags: Sequence[str]
) -> list[Condition]:
    """The conditions, each scored just as a search for it alone would be."""
    conditions = []
    for option, lists, present in (("--with", with_tags, True), ("--without", without_tags, False)):
        if not all(map(split_tags, lists)):
            raise VidtagError(f"{option} is empty. Give it something that can be seen, such as cars.")
        for text in (text for each in lists for text in split_tags(each)):
            query = TextQuery(engine, text, corrections, {"seen"})
            # Marks say when a person is seen, but not that they are absent at other times.
            if query.tag.reason and not (present and query.corrected_videos):
                raise VidtagError(
                    f"{option} is checked in the pictures, and {text!r} is kept from them "
                    f'({query.tag.reason}). Name something that can be seen, or add --filters "".'
                )
            conditions.append(Condition(query, present))
    return conditions


def cut_to(result: Result, times: Sequence[Span]) -> Result:
    """The result with only those parts of its first tag's spans and mentions that lie within `times`."""
    tag = result.tags[0]
    spans = (_rescored(part, result) for span in tag.spans for part in _parts(span, times))
    mentions = (part for mention in tag.mentions for part in _parts(mention, times))
    return replace(result, tags=(replace(tag, spans=tuple(spans), mentions=tuple(mentions)),))


def _parts(place: Place, times: Sequence[Span]) -> Iterator[Place]:
    """What is left of the place within each of the times. A sliver counts only if it is most of the place."""
    least = min(_SLIVER_SECONDS[type(place)], (place.end - place.start) / 2)
    for time in times:
        start, end = max(place.start, time.start), min(place.end, time.end)
        if end - start >= least:
            yield replace(place, start=start, end=end)


def _rescored(part: Span, result: Result) -> Span:
    """A part of a span must not owe its score, time or region to a keyframe that was cut from it."""
    rows, scores = keyframes_within(result.keyframes, part.start, part.end), result.tags[0].scores
    if part.keyframe in rows or not rows:
        return part
    best = max(rows, key=lambda row: scores.get(row, 0))
    score = part.score if part.corrected else scores.get(best) or part.score
    return Span(part.start, part.end, score, best, corrected=part.corrected)

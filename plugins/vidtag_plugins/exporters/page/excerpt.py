"""A result cut down to its spans and mentions, for a page that must show nothing else of the video."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from vidtag import Result, TagResult, merge_spans
from vidtag_plugins.exporters.page.content import best_keyframe, keyframe_showing


def only_places(result: Result) -> Result:
    """The result without the shots, keyframes, pictures and scores that lie outside every span.

    The keyframes that are evidence for a written mention or an unsure tag stay.
    """
    spans = [span for tag in result.tags for span in tag.spans]
    starts, ends = np.reshape([(span.start, span.end) for span in merge_spans(spans)], (-1, 2)).T
    mentions = [mention for tag in result.tags for mention in (*tag.mentions, *tag.possible_mentions)]
    best = {span.keyframe for span in spans}
    best |= {keyframe_showing(mention, result.keyframes) for mention in mentions}
    best |= {best_keyframe(tag.scores) for tag in result.unsure if not tag.possible_mentions}
    kept = [
        row
        for row, keyframe in enumerate(result.keyframes)
        if row in best or ((starts <= keyframe.time) & (keyframe.time < ends)).any()
    ]
    new_rows = {old: new for new, old in enumerate(kept)}
    pictured = {result.keyframes[row].shot for row in kept}
    shots = [
        shot
        for number, shot in enumerate(result.shots)
        if number in pictured or ((starts < shot.end) & (shot.start < ends)).any()
    ]
    return replace(
        result,
        shots=tuple(shots),
        keyframes=tuple(result.keyframes[row] for row in kept),
        thumbnails=[result.thumbnails[row] for row in kept] if result.thumbnails else (),
        tags=tuple(_renumbered(tag, new_rows) for tag in result.tags),
        near_misses=(),
    )


def _renumbered(tag: TagResult, new_rows: Mapping[int, int]) -> TagResult:
    spans = [
        span if span.keyframe is None else replace(span, keyframe=new_rows[span.keyframe])
        for span in tag.spans
    ]
    scores, uncorrected = (
        {new_rows[row]: score for row, score in by_row.items() if row in new_rows}
        for by_row in (tag.scores, tag.model_scores)
    )
    return replace(tag, spans=tuple(spans), scores=scores, uncorrected_scores=uncorrected)

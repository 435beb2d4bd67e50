"""A video's result beside its labels, moment by moment."""

from collections.abc import Sequence

import numpy as np

from vidtag.core.arrays import Floats, Ints, Mask
from vidtag.core.labels import Labels
from vidtag.core.result import Result, TagResult
from vidtag.core.trial import Trial
from vidtag.support.errors import VidtagError

_key = Labels.key


def video_trial(name: str, labels: Labels, result: Result) -> Trial:
    times = _times(labels, result.video.duration)
    own = {_key(tag) for tag in labels.tags}
    answers = [
        tag
        for tag in (*result.tags, *result.near_misses)
        if (tag.origin == "video") == (_key(tag.tag) in own)
    ]
    mentioned = [
        *labels.tags,
        *(tag for moment in labels.moments for tag in moment.visible),
        *labels.spans,
        *(verdict.tag for verdict in labels.verdicts),
        *(answer.tag for answer in answers),
    ]
    columns = {tag: column for column, tag in enumerate(dict.fromkeys(map(_key, mentioned)))}
    given = np.tile(np.array([tag in own for tag in columns], dtype=bool), (len(times), 1))
    truth, judged = _ground_truth(labels, times, columns, given)
    scores, chosen = _answers(answers, keyframes_at(result, times), len(result.keyframes), times, columns)
    return Trial(name, list(columns), scores, truth, judged, chosen, given, times, result, labels)


def require_labels_fit(labels: Labels, result: Result) -> None:
    """Labels well past the end belong to another video, or were mangled. Rounding up is forgiven."""
    if labels.last_time > (duration := result.video.duration) * 1.02 + 2:
        raise VidtagError(
            f"Its labels run to {labels.last_time:g} s, but it {'breaks' if result.partial else 'ends'} at "
            f"{duration:.1f} s. Check the file and the times: a spreadsheet takes 1:05 for hours and minutes."
        )


def keyframes_at(result: Result, times: Floats) -> Ints:
    """The keyframe that stands for each time, or -1."""
    rows = np.full(len(times), -1)
    for row, keyframe in enumerate(result.keyframes):
        rows[between(times, keyframe.start, keyframe.end)] = row
    return rows


def between(times: Floats, start: float, end: float) -> slice:
    """The sorted `times` from `start` up to, but without, `end`."""
    return slice(times.searchsorted(start), times.searchsorted(end))


def _times(labels: Labels, duration: float) -> Floats:
    """The labelled moments, or else the middle of each second, and of each span that falls between those."""
    if labels.moments:
        return np.sort([moment.time for moment in labels.moments])
    grid = np.arange(min(0.5, duration / 2), duration)
    spans = [(a, min(b, duration)) for spans in labels.spans.values() for a, b in spans if a < duration]
    return np.union1d(grid, [(a + b) / 2 for a, b in spans if not grid[between(grid, a, b)].size])


def _ground_truth(labels: Labels, times: Floats, columns: dict[str, int], given: Mask) -> tuple[Mask, Mask]:
    truth = np.zeros_like(given)
    judged = (given | labels.exhaustive) & labels.labelled
    for row, moment in enumerate(sorted(labels.moments, key=lambda moment: moment.time)):
        truth[row, [columns[_key(tag)] for tag in moment.visible]] = True
        judged[row, [columns[key] for key in map(_key, moment.unsure) if key in columns]] = False
    for tag, spans in labels.spans.items():
        judged[:, columns[_key(tag)]] |= not spans
        for start, end in spans:
            truth[between(times, start, end), columns[_key(tag)]] = True
    judged |= truth
    settled = truth | (given & judged)
    for verdict in labels.verdicts:
        cells = between(times, verdict.start, verdict.end), columns[_key(verdict.tag)]
        truth[cells] = np.where(settled[cells], truth[cells], verdict.right)
        judged[cells] = True
    return truth, judged


def _answers(
    answers: Sequence[TagResult], keyframes: Ints, count: int, times: Floats, columns: dict[str, int]
) -> tuple[Floats, Mask]:
    by_keyframe = np.full((count + 1, len(columns)), -np.inf)  # the last row serves the keyframe -1
    chosen = np.zeros((len(times), len(columns)), dtype=bool)
    for answer in answers:
        column = columns[_key(answer.tag)]
        by_keyframe[list(answer.scores), column] = list(answer.scores.values())
        for span in answer.spans:
            chosen[between(times, span.start, span.end), column] = True
    return by_keyframe[keyframes], chosen

"""Lines up a video's result with its labels, as a `Trial` of sample times x tags."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from vidtag.core.arrays import Floats, Ints, Mask
from vidtag.core.labels import Labels
from vidtag.core.result import Result, TagResult
from vidtag.core.trial import Trial
from vidtag.support.errors import VidtagError


class _Known(NamedTuple):
    """The fields of a `Trial` that come from labels and verdicts."""

    truth: Mask
    judged: Mask
    unsure: Mask
    by_verdict: Mask


def video_trial(name: str, labels: Labels, result: Result) -> Trial:
    times = _sample_times(labels, result.video.duration)
    own = {Labels.key(tag) for tag in labels.tags}
    # A tag's origin must agree with the labels: an input tag cannot be credited as a suggestion.
    tag_results = [
        tag
        for tag in (*result.tags, *result.near_misses)
        if (tag.origin == "video") == (Labels.key(tag.tag) in own)
    ]
    columns = _columns(labels, [tag_result.tag for tag_result in tag_results])
    given = _given(labels, times, columns)
    known = _ground_truth(labels, times, columns, given)
    scores, chosen = _predictions(
        tag_results, keyframes_at(result, times), len(result.keyframes), times, columns
    )
    return Trial(
        name,
        list(columns),
        scores,
        chosen=chosen,
        given=given,
        times=times,
        result=result,
        labels=labels,
        **known._asdict(),
    )


def tag_trials(trial: Trial) -> Iterator[tuple[str, Trial]]:
    """Each own tag of a video, with the trial as it would be if there were no other tag."""
    assert trial.labels and trial.result
    arrays = {field.name: getattr(trial, field.name) for field in fields(trial)}
    grids = {name: array for name, array in arrays.items() if getattr(array, "ndim", 0) == 2}
    own_results = [tag for tag in trial.result.tags if tag.origin == "video"]
    for key, tag in {Labels.key(tag): tag for tag in reversed(trial.labels.tags) if tag.strip()}.items():
        column = trial.tags.index(key)
        results = tuple(each for each in own_results if Labels.key(each.tag) == key)
        narrowed = replace(
            trial,
            tags=[key],
            labels=_labels_of_tag(trial.labels, key),
            result=replace(trial.result, tags=results, near_misses=()),
            **{name: grid[:, [column]] for name, grid in grids.items()},
        )
        yield tag, narrowed


def _labels_of_tag(labels: Labels, key: str) -> Labels:
    def kept(tags: Iterable[str]) -> tuple[str, ...]:
        return tuple(tag for tag in tags if Labels.key(tag) == key)

    evidence = labels.evidence
    return replace(
        labels,
        tags=kept(labels.tags),
        decoys=kept(labels.decoys),
        nonvisual=kept(labels.nonvisual),
        general=kept(labels.general),
        spans={tag: labels.spans[tag] for tag in kept(labels.spans)},
        evidence=None if evidence is None else {tag: evidence[tag] for tag in kept(evidence)},
    )


def ground_truth(labels: Labels, duration: float, tags: Sequence[str]) -> tuple[Floats, Mask, Mask]:
    """The labelled times; and as times x `tags`, whether each is visible, and whether that is known."""
    times = _sample_times(labels, duration)
    columns = _columns(labels, tags)
    known = _ground_truth(labels, times, columns, _given(labels, times, columns))
    wanted = [columns[Labels.key(tag)] for tag in tags]
    return times, known.truth[:, wanted], known.judged[:, wanted]


def require_labels_fit(labels: Labels, result: Result) -> None:
    """Refuse labels that run well past the video's end. A little is allowed, for rounding."""
    if labels.last_time > (duration := result.video.duration) * 1.02 + 2:
        raise VidtagError(
            f"Its labels run to {labels.last_time:g} s, but it {'breaks' if result.partial else 'ends'} at "
            f"{duration:.1f} s. Check the file and the times: a spreadsheet takes 1:05 for hours and minutes."
        )


def keyframes_at(result: Result, times: Floats) -> Ints:
    """The index of the keyframe that covers each time, or -1."""
    rows = np.full(len(times), -1)
    for row, keyframe in enumerate(result.keyframes):
        rows[between(times, keyframe.start, keyframe.end)] = row
    return rows


def between(times: Floats, start: float, end: float) -> slice:
    """The slice of the sorted `times` in which start <= time < end."""
    return slice(times.searchsorted(start), times.searchsorted(end))


def _sample_times(labels: Labels, duration: float) -> Floats:
    """The labelled moments, or else the middle of each second, and of each span that falls between those."""
    if labels.moments:
        return np.sort([moment.time for moment in labels.moments])
    grid = np.arange(min(0.5, duration / 2), duration)
    short_span_middles = []
    for start, end in chain.from_iterable(labels.visible_spans.values()):
        end = min(end, duration)
        if start < duration and not grid[between(grid, start, end)].size:
            short_span_middles.append((start + end) / 2)
    return np.union1d(grid, short_span_middles)


def _columns(labels: Labels, others: Sequence[str]) -> dict[str, int]:
    """By key, a column for each tag that the labels mention, and then for the `others`."""
    mentioned = [
        *labels.tags,
        *(tag for moment in labels.moments for tag in moment.visible),
        *labels.spans,
        *(verdict.tag for verdict in labels.verdicts),
        *(verdict.tag for verdict in labels.unsure_verdicts),
        *others,
    ]
    return {tag: column for column, tag in enumerate(dict.fromkeys(map(Labels.key, mentioned)))}


def _given(labels: Labels, times: Floats, columns: dict[str, int]) -> Mask:
    """Times x columns: whether the tag is one of the video's input tags."""
    own = {Labels.key(tag) for tag in labels.tags}
    return np.tile(np.array([tag in own for tag in columns], dtype=bool), (len(times), 1))


def _ground_truth(labels: Labels, times: Floats, columns: dict[str, int], given: Mask) -> _Known:
    """What the labels say of each tag at each time and, only where they say nothing, the verdicts."""
    truth, covered, unsure = _labelled_cells(labels, times, columns, given)
    says_right, decided, undecided = np.zeros((3, *given.shape), dtype=bool)
    for each in labels.unsure_verdicts:
        undecided[between(times, each.start, each.end), columns[Labels.key(each.tag)]] = True
    for verdict in labels.verdicts:
        cells = between(times, verdict.start, verdict.end), columns[Labels.key(verdict.tag)]
        says_right[cells], decided[cells] = verdict.right, True
    return _Known(
        truth=np.where(covered, truth, says_right),
        judged=np.where(covered, ~unsure, decided),
        unsure=np.where(covered, unsure, undecided & ~decided),
        by_verdict=~covered & (decided | undecided),
    )


def _labelled_cells(
    labels: Labels, times: Floats, columns: dict[str, int], given: Mask
) -> tuple[Mask, Mask, Mask]:
    """Whether the labels call each tag visible at each time, say anything of it, and leave it unscored."""
    truth, unsure = np.zeros((2, *given.shape), dtype=bool)
    covered = (given | labels.exhaustive) & labels.labelled
    for row, moment in enumerate(sorted(labels.moments, key=lambda moment: moment.time)):
        truth[row, [columns[Labels.key(tag)] for tag in moment.visible]] = True
        unsure[row, [columns[key] for key in map(Labels.key, moment.unsure) if key in columns]] = True
    for tag, spans in labels.visible_spans.items():
        covered[:, columns[Labels.key(tag)]] |= not spans  # a tag listed without spans is never visible
        for start, end in spans:
            truth[between(times, start, end), columns[Labels.key(tag)]] = True
    if labels.evidence is not None:
        scored = set(map(Labels.key, labels.visible_spans))
        unsure |= given & np.array([tag not in scored for tag in columns], dtype=bool)
        for tag, labelled in labels.evidence.items():
            for start, end in labelled.get("unsure", ()):
                unsure[between(times, start, end), columns[Labels.key(tag)]] = True
    return truth, covered | truth | unsure, unsure & ~truth


def _predictions(
    tag_results: Sequence[TagResult],
    keyframes: Ints,
    keyframe_count: int,
    times: Floats,
    columns: dict[str, int],
) -> tuple[Floats, Mask]:
    """Each tag's score at each time, and whether one of its spans covers that time."""
    by_keyframe = np.full((keyframe_count + 1, len(columns)), -np.inf)  # the last row serves the keyframe -1
    chosen = np.zeros((len(times), len(columns)), dtype=bool)
    for tag_result in tag_results:
        column = columns[Labels.key(tag_result.tag)]
        by_keyframe[list(tag_result.scores), column] = list(tag_result.scores.values())
        for span in tag_result.spans:
            chosen[between(times, span.start, span.end), column] = True
    return by_keyframe[keyframes], chosen

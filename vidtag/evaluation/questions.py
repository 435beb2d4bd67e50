"""Chooses what a person must judge before the figures of suggestions can be given."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from vidtag.core.arrays import Mask
from vidtag.core.labels import Labels
from vidtag.core.result import Result
from vidtag.core.trial import Trial
from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.report import Question, Questionnaire
from vidtag.evaluation.thresholds import trial_at
from vidtag.evaluation.trials import keyframes_at
from vidtag.evaluation.verdict_record import verdict_rows
from vidtag.evaluation.video_dataset import VideoDataset

Stages = dict[tuple[str, float], int]
"""By a tag's key and a scored time: 0 if a method's own threshold needs it judged, 1 if the highest
threshold of its table does, 2 for the next, and so on."""


def questionnaire(
    dataset: VideoDataset, methods: Iterable[MethodEvaluation], most_pictures: int | None = None
) -> Questionnaire:
    """The unjudged suggestions of every method and threshold, each once, and the most needed first."""
    methods = list(methods)
    staged: list[tuple[int, Question]] = []
    for trials in zip(*(method.trials for method in methods), strict=True):
        staged += _questions_on_video(trials, [method.thresholds for method in methods])
    staged.sort(key=lambda pair: (pair[0], pair[1].video, pair[1].time, pair[1].tag))
    questions = [question for _, question in staged]
    return Questionnaire(
        _first_questions(questions, most_pictures),
        total=len(questions),
        for_main_figures=sum(stage == 0 for stage, _ in staged),
        earlier=[row for video, labels in dataset.labels.items() for row in verdict_rows(video, labels)],
    )


def _first_questions(questions: Sequence[Question], most_pictures: int | None) -> Sequence[Question]:
    pictures = set()
    for number, question in enumerate(questions):
        pictures.add(question.jpeg)
        if most_pictures is not None and len(pictures) > most_pictures:
            return questions[:number]
    return questions


def _questions_on_video(
    trials: Sequence[Trial], thresholds: Sequence[Sequence[float]]
) -> Iterator[tuple[int, Question]]:
    """Each question with its stage. Both arguments have an item for each method."""
    by_method = list(map(_stages, trials, thresholds))
    # Each time is asked about once, at the earliest stage at which any method needs it.
    unasked: Stages = {}
    for stages in by_method:
        unasked |= {cell: min(stage, unasked.get(cell, stage)) for cell, stage in stages.items()}
    # The method that suggests least goes first, so that another's long span does not stand for its short one.
    for trial, stages in sorted(zip(trials, by_method, strict=True), key=lambda pair: len(pair[1])):
        yield from _questions(trial, {cell: unasked.pop(cell) for cell in stages if cell in unasked})


def _stages(trial: Trial, thresholds: Sequence[float]) -> Stages:
    assert trial.labels and trial.result
    stages: Stages = {}
    if (trial.labels.exhaustive and trial.labels.labelled) or not trial.result.thumbnails:
        return stages
    for stage, threshold in enumerate([None, *sorted(thresholds, reverse=True)]):
        remade = trial if threshold is None else trial_at(trial, threshold)
        assert remade.times is not None
        for row, column in np.argwhere(_to_judge(remade)).tolist():
            stages.setdefault((remade.tags[column], float(remade.times[row])), stage)
    return stages


def _to_judge(trial: Trial) -> Mask:
    """The unjudged suggestions, but for those that are known to be right elsewhere in their shot."""
    assert trial.labels and trial.result and trial.times is not None
    cells = trial.chosen & trial.unjudged & ~trial.given
    if not trial.labels.moments:
        shots = np.searchsorted([shot.start for shot in trial.result.shots], trial.times, side="right")
        is_right = np.zeros((len(trial.result.shots) + 1, len(trial.tags)), dtype=bool)
        rows, columns = trial.right.nonzero()
        is_right[shots[rows], columns] = True
        cells &= ~is_right[shots]
    return cells


def _questions(trial: Trial, stages: Stages) -> Iterator[tuple[int, Question]]:
    """A question for each run of keyframes on which a tag is to be judged, shown by the best of them."""
    result, times = trial.result, trial.times
    assert trial.labels and result and times is not None
    keyframe_at = dict(zip(times.tolist(), keyframes_at(result, times).tolist(), strict=True))
    by_tag: dict[str, dict[int, int]] = {}
    for (key, time), stage in stages.items():
        by_keyframe, row = by_tag.setdefault(key, {}), keyframe_at[time]
        by_keyframe[row] = min(stage, by_keyframe.get(row, stage))
    tags = {Labels.key(tag.tag): tag for tag in (*result.near_misses, *result.suggested)}
    for key, by_keyframe in by_tag.items():
        # Labelled moments are scored one by one, and other times by the shot.
        runs = [[row] for row in by_keyframe] if trial.labels.moments else _runs(result, sorted(by_keyframe))
        for rows in runs:
            best = max(rows, key=lambda row: tags[key].scores.get(row, -np.inf))
            question = Question(
                trial.name,
                tags[key].tag,
                start=result.keyframes[rows[0]].start,
                end=result.keyframes[rows[-1]].end,
                time=result.keyframes[best].time,
                jpeg=result.thumbnails[best],
                fingerprint=result.video.fingerprint or trial.name,
            )
            yield min(by_keyframe[row] for row in rows), question


def _runs(result: Result, rows: Sequence[int]) -> list[list[int]]:
    """The sorted keyframes, split at each gap and each cut."""
    runs = groupby(enumerate(rows), key=lambda pair: (pair[1] - pair[0], result.keyframes[pair[1]].shot))
    return [[row for _, row in run] for _, run in runs]

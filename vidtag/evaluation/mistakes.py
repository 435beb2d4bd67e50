"""Galleries of a method's most confident mistakes, each with the labelled frame and the scored keyframe."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from vidtag.core.arrays import Mask
from vidtag.core.labels import Labels
from vidtag.core.result import Result, TagResult
from vidtag.core.trial import Trial
from vidtag.evaluation.report import Card, Gallery, Picture
from vidtag.evaluation.trials import keyframes_at
from vidtag.inputs.photos import to_jpeg
from vidtag.support.errors import VidtagError
from vidtag.support.text import clock
from vidtag.video.footage import Footage

SHOWN = 12
SHOWN_OF_A_VIDEO = 3
PICTURE_SIDE = 640

_WHOLE_PICTURE = (0, 0, 1, 1)
_KINDS: dict[str, Callable[[Trial], Mask]] = {
    "Own tags placed wrongly": lambda trial: trial.wrong & trial.given,
    "Own tags missed": lambda trial: trial.missed & trial.given & trial.labelled,
    "Wrong suggestions": lambda trial: trial.wrong & ~trial.given,
}
_NOTE = (
    "Worst first. Each has the frame that its label is about, and then the keyframe whose score stood for "
    "that time. A box marks the part that matched best, unless that is the whole picture."
)

Frames = Mapping[tuple[str, float], bytes]
"""JPEGs, by the video's name and the time."""


class _Mistake(NamedTuple):
    severity: float
    """The score of a wrong tag, or minus the score of a missed one."""
    video: str
    result: Result
    tag: TagResult
    time: float
    """Of the labelled moment."""
    keyframe: int
    visible: bool
    by_verdict: bool

    @property
    def keyframe_time(self) -> float:
        return self.result.keyframes[self.keyframe].time


def galleries(trials_by_method: Mapping[str, Sequence[Trial]]) -> list[Gallery]:
    """A gallery for each kind of mistake that each method made."""
    shown = {
        f"{kind}: {method}": _worst_of_all(trials, mask_of)
        for method, trials in trials_by_method.items()
        for kind, mask_of in _KINDS.items()
    }
    frames = _frames([mistake for mistakes in shown.values() for mistake in mistakes])
    return [
        Gallery(title, [_card(mistake, frames) for mistake in mistakes], _NOTE)
        for title, mistakes in shown.items()
        if mistakes
    ]


def _worst_of_all(trials: Sequence[Trial], mask_of: Callable[[Trial], Mask]) -> list[_Mistake]:
    most_per_video = max(SHOWN_OF_A_VIDEO, SHOWN // len(trials))
    by_video = (_worst(_mistakes(trial, mask_of(trial)), most_per_video) for trial in trials)
    return _worst((mistake for mistakes in by_video for mistake in mistakes), SHOWN)


def _worst(mistakes: Iterable[_Mistake], count: int) -> list[_Mistake]:
    return nlargest(count, mistakes, key=lambda mistake: mistake.severity)


def _mistakes(trial: Trial, cells: Mask) -> Iterator[_Mistake]:
    """Each tag's worst mistake among the `cells`. Of equals, it is the one nearest to its keyframe."""
    result, times = trial.result, trial.times
    assert result and times is not None
    keyframes = keyframes_at(result, times)
    cells = cells & (keyframes >= 0)[:, None]
    tags = {Labels.key(tag.tag): tag for tag in reversed(result.tags)}
    for column in np.flatnonzero(cells.any(axis=0)).tolist():
        rows = np.flatnonzero(cells[:, column])
        severity = np.where(trial.truth[rows, column], -1, 1) * trial.scores[rows, column]
        distance = np.abs(times[rows] - [result.keyframes[keyframe].time for keyframe in keyframes[rows]])
        worst = np.lexsort((distance, -severity))[0]
        row = rows[worst]
        yield _Mistake(
            severity[worst],
            trial.name,
            result,
            tags.get(trial.tags[column]) or TagResult(trial.tags[column], "video", "not-seen"),
            float(times[row]),
            int(keyframes[row]),
            visible=trial.truth[row, column],
            by_verdict=not trial.labelled[row, column],
        )


def _frames(mistakes: Sequence[_Mistake]) -> Frames:
    """Both frames of each mistake, for the videos that can still be read."""
    frames = {}
    for video, result in {mistake.video: mistake.result for mistake in mistakes}.items():
        in_video = [mistake for mistake in mistakes if mistake.video == video]
        times = sorted({time for mistake in in_video for time in (mistake.time, mistake.keyframe_time)})
        with suppress(VidtagError):
            for time, picture in zip(times, Footage.of(result.video).pictures(times), strict=True):
                frames[video, time] = to_jpeg(picture, PICTURE_SIDE, quality=70)
    return frames


def _card(mistake: _Mistake, frames: Frames) -> Card:
    label = f"{'judged' if mistake.by_verdict else 'labelled'} {'visible' if mistake.visible else 'absent'}"
    labelled = Picture(frames.get((mistake.video, mistake.time)), f"{clock(mistake.time)}, {label}")
    thumbnails = mistake.result.thumbnails
    thumbnail = thumbnails[mistake.keyframe] if thumbnails else None
    region = mistake.tag.regions.get(mistake.keyframe)
    scored = Picture(
        frames.get((mistake.video, mistake.keyframe_time), thumbnail),
        f"{clock(mistake.keyframe_time)}, {_outcome(mistake.tag, mistake.keyframe)}",
        None if region == _WHOLE_PICTURE else region,
    )
    return Card(mistake.tag.tag, mistake.video, [labelled, scored])


def _outcome(tag: TagResult, keyframe: int) -> str:
    if keyframe in tag.scores:
        return f"scored {tag.scores[keyframe]:.2f}"
    if tag.verdict == "filtered":
        return f"filtered ({tag.reason})"
    return "not scored" if "seen" in tag.checked else f"not looked for in pictures ({tag.verdict})"

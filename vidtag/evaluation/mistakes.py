"""Galleries of the keyframes on which a method made its most confident mistakes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from vidtag.core.arrays import Mask
from vidtag.core.labels import Labels
from vidtag.core.result import TagResult
from vidtag.core.trial import Trial
from vidtag.evaluation.report import Gallery, Picture
from vidtag.evaluation.trials import keyframes_at
from vidtag.support.text import clock

SHOWN = 12
SHOWN_OF_A_VIDEO = 3

_KINDS: dict[str, Callable[[Trial], Mask]] = {
    "Own tags placed wrongly": lambda trial: trial.wrong & trial.given,
    "Own tags missed": lambda trial: trial.missed & trial.given,
    "Wrong suggestions": lambda trial: trial.wrong & ~trial.given,
}
_NOTE = "Worst first. Each picture is the keyframe that was scored for that moment."


class _Mistake(NamedTuple):
    severity: float
    """The score of a wrong tag, or minus the score of a missed one."""
    picture: Picture


def galleries(method: str, trials: Sequence[Trial]) -> Iterator[Gallery]:
    """A gallery for each kind of mistake that the method made."""
    most_per_video = max(SHOWN_OF_A_VIDEO, SHOWN // len(trials))
    for title, mask_of in _KINDS.items():
        mistakes = []
        for trial in trials:
            mistakes += _worst(_mistakes(trial, mask_of(trial)), most_per_video)
        if mistakes:
            pictures = [mistake.picture for mistake in _worst(mistakes, SHOWN)]
            yield Gallery(f"{title}: {method}", pictures, _NOTE)


def _worst(mistakes: Iterable[_Mistake], count: int) -> list[_Mistake]:
    return nlargest(count, mistakes, key=lambda mistake: mistake.severity)


def _mistakes(trial: Trial, cells: Mask) -> Iterator[_Mistake]:
    """Each tag's worst mistake among the `cells` that have a picture."""
    assert trial.result and trial.times is not None
    keyframes = keyframes_at(trial.result, trial.times)
    cells = cells & (keyframes >= 0)[:, None] & bool(trial.result.thumbnails)
    reasons = {Labels.key(tag.tag): _why_unscored(tag) for tag in reversed(trial.result.tags)}
    severity = np.where(trial.truth, -trial.scores, trial.scores)
    for column in np.flatnonzero(cells.any(axis=0)).tolist():
        rows = np.flatnonzero(cells[:, column])
        row = rows[severity[rows, column].argmax()]
        tag, score = trial.tags[column], trial.scores[row, column]
        outcome = f"scored {score:.2f}" if np.isfinite(score) else reasons.get(tag, "not scored")
        detail = f"{outcome} at {clock(trial.times[row])} in {trial.name}"
        picture = Picture(trial.result.thumbnails[keyframes[row]], tag, detail)
        yield _Mistake(severity[row, column], picture)


def _why_unscored(tag: TagResult) -> str:
    if tag.verdict == "filtered":
        return f"filtered ({tag.reason})"
    return "not scored" if "seen" in tag.checked else f"not looked for in pictures ({tag.verdict})"

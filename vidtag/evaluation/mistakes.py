"""The mistakes that a method was surest of, as pictures."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import nlargest

import numpy as np

from vidtag.core.arrays import Mask
from vidtag.core.labels import Labels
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


def galleries(method: str, trials: Sequence[Trial]) -> Iterator[Gallery]:
    each = max(SHOWN_OF_A_VIDEO, SHOWN // len(trials))
    for title, mistaken in _KINDS.items():
        worst = [found for trial in trials for found in _worst(_pictured(trial, mistaken(trial)), each)]
        if worst:
            yield Gallery(f"{title}: {method}", [picture for _, picture in _worst(worst, SHOWN)], _NOTE)


def _worst(found: Iterable[tuple[float, Picture]], count: int) -> list[tuple[float, Picture]]:
    return nlargest(count, found, key=lambda item: item[0])


def _pictured(trial: Trial, cells: Mask) -> Iterator[tuple[float, Picture]]:
    """Each tag's worst moment among the `cells`, with how bad it is."""
    assert trial.result and trial.times is not None
    keyframes = keyframes_at(trial.result, trial.times)
    cells = cells & (keyframes >= 0)[:, None] & bool(trial.result.thumbnails)
    reasons = {Labels.key(tag.tag): f"filtered ({tag.reason})" for tag in trial.result.filtered}
    badness = np.where(trial.truth, -trial.scores, trial.scores)
    for column in np.flatnonzero(cells.any(axis=0)).tolist():
        rows = np.flatnonzero(cells[:, column])
        row = rows[badness[rows, column].argmax()]
        tag, score = trial.tags[column], trial.scores[row, column]
        verdict = f"scored {score:.2f}" if np.isfinite(score) else reasons.get(tag, "not scored")
        detail = f"{verdict} at {clock(trial.times[row])} in {trial.name}"
        yield (
            badness[row, column],
            Picture(trial.result.thumbnails[keyframes[row]], tag, detail),
        )

"""The figures of Ballan et al., "Tag suggestion and localization in user-generated videos" (2010)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vidtag import Mask, Trial, ratio
from vidtag_plugins.evaluators._counting import once_a_trial, total


@dataclass
class Accuracy:
    """The paper's accuracy: the share of suggestions that are right, and how many a shot gets."""

    subject = "video"
    meanings: ClassVar = {
        "suggestion_accuracy": "of the judged suggestions, the share that is right",
        "correct_suggestions": "right suggestions a shot, or a labelled moment",
        "suggestions_judged": "suggestions that are known to be right or wrong",
        "suggestions_unjudged": "suggestions on which the labels are silent or unsure",
    }

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        n = total(map(_counts, trials))
        return {
            "suggestion_accuracy": ratio(n["right"], n["judged"]),
            "correct_suggestions": ratio(n["right"], n["shots"]),
            "suggestions_judged": n["judged"],
            "suggestions_unjudged": n["made"] - n["judged"],
        }


@dataclass
class WordRecall:
    """Recall of suggestions, averaged over the words, so that common words do not hide rare ones."""

    subject = "video"
    meanings: ClassVar = {
        "word_recall": "recall of suggestions, averaged over the words",
    }

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        visible = total(_by_word(trial)[0] for trial in trials)
        found = total(_by_word(trial)[1] for trial in trials)
        recalls = [found[word] / count for word, count in visible.items()]
        return {"word_recall": ratio(sum(recalls), len(recalls))}


@once_a_trial
def _counts(trial: Trial) -> dict[str, int]:
    made = trial.chosen & ~trial.given
    cells = {"made": made, "judged": made & trial.judged, "right": made & trial.right}
    shots = {name: _by_shot(trial, mask) for name, mask in cells.items()}
    return {"shots": len(shots["made"])} | {name: int(mask.sum()) for name, mask in shots.items()}


def _by_shot(trial: Trial, cells: Mask) -> Mask:
    """A labelled moment stands for its shot. With labelled spans, a tag counts once in each shot."""
    assert trial.labels and trial.result and trial.times is not None
    if trial.labels.moments:
        return cells
    shots = np.searchsorted([shot.start for shot in trial.result.shots], trial.times, side="right")
    return np.logical_or.reduceat(cells, np.unique(shots, return_index=True)[1])


@once_a_trial
def _by_word(trial: Trial) -> list[dict[str, int]]:
    """How often each word that the video lacks is visible, and how often it is found."""
    counts = [(cells & ~trial.given).sum(axis=0).tolist() for cells in (trial.truth, trial.right)]
    return [{word: n for word, n in zip(trial.tags, row, strict=True) if n} for row in counts]

"""The figures of Ballan et al., "Tag suggestion and localization in user-generated videos" (2010)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vidtag import Mask, Trial, ratio
from vidtag_plugins.evaluators._counting import cached_per_trial, total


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
        counts = total(map(_suggestion_counts, trials))
        return {
            "suggestion_accuracy": ratio(counts["right"], counts["judged"]),
            "correct_suggestions": ratio(counts["right"], counts["shots"]),
            "suggestions_judged": counts["judged"],
            "suggestions_unjudged": counts["made"] - counts["judged"],
        }


@dataclass
class WordRecall:
    """Recall of suggestions, averaged over the words, so that common words do not hide rare ones."""

    subject = "video"
    meanings: ClassVar = {
        "word_recall": "recall of suggestions, averaged over the words",
    }

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        visible = total(_word_counts(trial)[0] for trial in trials)
        found = total(_word_counts(trial)[1] for trial in trials)
        recalls = [found[word] / count for word, count in visible.items()]
        return {"word_recall": ratio(sum(recalls), len(recalls))}


@cached_per_trial
def _suggestion_counts(trial: Trial) -> dict[str, int]:
    made = trial.chosen & ~trial.given
    cells = {"made": made, "judged": made & trial.judged, "right": made & trial.right}
    shots = {name: _by_shot(trial, mask) for name, mask in cells.items()}
    return {"shots": len(shots["made"])} | {name: int(mask.sum()) for name, mask in shots.items()}


def _by_shot(trial: Trial, cells: Mask) -> Mask:
    """The cells merged to one row for each shot. Labelled moments already stand for one shot each."""
    assert trial.labels and trial.result and trial.times is not None
    if trial.labels.moments:
        return cells
    shots = np.searchsorted([shot.start for shot in trial.result.shots], trial.times, side="right")
    return np.logical_or.reduceat(cells, np.unique(shots, return_index=True)[1])


@cached_per_trial
def _word_counts(trial: Trial) -> tuple[dict[str, int], dict[str, int]]:
    """How often each word that the video lacks is visible, and how often it is found."""

    def by_word(cells: Mask) -> dict[str, int]:
        counts = (cells & ~trial.given).sum(axis=0).tolist()
        return {word: count for word, count in zip(trial.tags, counts, strict=True) if count}

    return by_word(trial.truth), by_word(trial.right)

"""The figures of Ballan et al., "Tag suggestion and localization in user-generated videos" (2010)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vidtag import Mask, Trial, ratio
from vidtag_plugins.evaluators._counting import cached_per_trial, total


@dataclass
class Accuracy:
    """The paper's accuracy: the share of suggestions that are right, and how many a shot gets.

    Both are undefined while any suggestion is unjudged, as those that are judged are no fair sample.
    """

    subject = "video"
    meanings: ClassVar = {
        "suggestion_accuracy": "of the suggestions, the share that is right",
        "correct_suggestions": "right suggestions a shot, or a labelled moment",
        "suggestions_judged": "suggestions that are known to be right or wrong",
        "suggestions_unsure": "suggestions that a label or a verdict calls unsure; not scored",
        "suggestions_unjudged": "suggestions that no label or verdict covers",
        "suggestions_only_mentioned": "suggested tags that are only said or written; not scored",
    }
    better: ClassVar = {"suggestion_accuracy": "higher", "correct_suggestions": "higher"}

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        counts = total(map(_suggestion_counts, trials))
        judged = counts["right"] + counts["wrong"]
        is_known = not counts["unjudged"] and (judged or not counts["unsure"])
        return {
            "suggestion_accuracy": ratio(counts["right"], judged) if is_known else None,
            "correct_suggestions": ratio(counts["right"], counts["shots"]) if is_known else None,
            "suggestions_judged": judged,
            "suggestions_unsure": counts["unsure"],
            "suggestions_unjudged": counts["unjudged"],
            "suggestions_only_mentioned": counts["only mentioned"],
        }


@dataclass
class WordRecall:
    """Recall of suggestions, averaged over the words, so that common words do not hide rare ones."""

    subject = "video"
    meanings: ClassVar = {
        "word_recall": "recall of suggestions, averaged over the labelled words",
    }
    better: ClassVar = {"word_recall": "higher"}

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        visible = total(_word_counts(trial)[0] for trial in trials)
        found = total(_word_counts(trial)[1] for trial in trials)
        recalls = [found[word] / count for word, count in visible.items()]
        return {"word_recall": ratio(sum(recalls), len(recalls))}


@cached_per_trial
def _suggestion_counts(trial: Trial) -> dict[str, int]:
    assert trial.result
    made = trial.chosen & ~trial.given
    right = _by_shot(trial, made & trial.right)
    unjudged = _by_shot(trial, made & trial.unjudged) & ~right  # it may yet be right where nobody looked
    wrong = _by_shot(trial, made & trial.wrong) & ~right & ~unjudged
    unsure = _by_shot(trial, made) & ~(right | unjudged | wrong)
    masks = {"right": right, "wrong": wrong, "unsure": unsure, "unjudged": unjudged}
    counts = {name: int(mask.sum()) for name, mask in masks.items()}
    only_mentioned = sum(not tag.spans for tag in trial.result.suggested)
    return counts | {"shots": len(right), "only mentioned": only_mentioned}


def _by_shot(trial: Trial, cells: Mask) -> Mask:
    """The cells merged to one row for each shot. Labelled moments already stand for one shot each."""
    assert trial.labels and trial.result and trial.times is not None
    if trial.labels.moments:
        return cells
    shots = np.searchsorted([shot.start for shot in trial.result.shots], trial.times, side="right")
    return np.logical_or.reduceat(cells, np.unique(shots, return_index=True)[1])


@cached_per_trial
def _word_counts(trial: Trial) -> tuple[dict[str, int], dict[str, int]]:
    """How often each word that the video lacks is labelled as visible, and how often it is found."""

    def by_word(cells: Mask) -> dict[str, int]:
        counts = (cells & trial.labelled & ~trial.given).sum(axis=0).tolist()
        return {word: count for word, count in zip(trial.tags, counts, strict=True) if count}

    return by_word(trial.truth), by_word(trial.right)

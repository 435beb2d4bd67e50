"""How well the shots are found."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from vidtag import Trial, ratio
from vidtag_plugins.evaluators._counting import cached_per_trial, total


@dataclass
class BoundaryF1:
    """F1 of shot starts, matched one to one with labelled transitions within `tolerance` frames."""

    tolerance: int = 2

    subject = "video"
    meanings: ClassVar = {
        "boundary_f1": "shot starts, matched one to one with labelled transitions",
        "boundary_precision": "of the shot starts, the share that is at a transition",
        "boundary_recall": "of the transitions, the share that is found",
        "transitions": "labelled cuts and gradual transitions",
    }
    better: ClassVar = dict.fromkeys(["boundary_f1", "boundary_precision", "boundary_recall"], "higher")

    def __post_init__(self) -> None:
        if self.tolerance < 0:
            raise ValueError("tolerance must be 0 or more")
        self._counts = cached_per_trial(partial(_match, tolerance=self.tolerance))

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, float | None]:
        counts = total(map(self._counts, trials))
        return {
            "boundary_f1": ratio(2 * counts["matched"], counts["found"] + counts["labelled"]),
            "boundary_precision": ratio(counts["matched"], counts["found"]),
            "boundary_recall": ratio(counts["matched"], counts["labelled"]),
            "transitions": counts["labelled"],
        }


def _match(trial: Trial, tolerance: int) -> dict[str, int]:
    """Match each transition, in order, to the earliest unmatched shot start near it, and count them."""
    assert trial.labels and trial.result
    if (truth := trial.labels.boundaries) is None:
        return {}
    starts = [round(shot.start * truth.fps) for shot in trial.result.shots[1:]]
    transitions = sorted([*((cut, cut) for cut in truth.cuts), *truth.gradual])
    unmatched = list(starts)
    for first, last in transitions:
        nearest = bisect_left(unmatched, first - tolerance)
        if nearest < len(unmatched) and unmatched[nearest] <= last + tolerance:
            del unmatched[nearest]
    return {"labelled": len(transitions), "found": len(starts), "matched": len(starts) - len(unmatched)}

"""The cells in which methods stand side by side: each one's figure, the best marked, and the differences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from vidtag.core.trial import Trial
from vidtag.evaluation.measurement import FEWEST_TRIALS, Difference, Measurement
from vidtag.evaluation.report import Cell, Estimate, NotedCell
from vidtag.support.text import counted

_UNJUDGED_COUNTS = {
    "suggestion_accuracy": "suggestions_unjudged",
    "correct_suggestions": "suggestions_unjudged",
    "precision": "own_tags_unjudged",
}
"""The figures that verdicts can fill, each with the count of what is still to be judged."""
INTERVALS_NOTE = (
    f"In brackets: 95% intervals over videos. There is none if fewer than {FEWEST_TRIALS} videos bear on a "
    "figure, or if they all agree."
)


class SideBySide:
    """Each method's measurement of the same videos. Differences are from the first."""

    def __init__(self, by_method: Sequence[Measurement[Trial]], better: Mapping[str, str]) -> None:
        self.by_method, self.better = by_method, better
        self.differences = [Difference(other, by_method[0]) for other in by_method[1:]]

    def has(self, figure: str) -> bool:
        """Whether any method has the figure, or would have it once more is judged."""
        return any(each.figures.get(figure) is not None or _unjudged(each, figure) for each in self.by_method)

    def cells(self, figure: str, digits: int) -> list[Cell]:
        """A cell for each of the `headings`."""
        values = [measurement.figures.get(figure) for measurement in self.by_method]
        shown = [None if value is None else round(value, digits) for value in values]
        best = _best(shown, self.better.get(figure))
        by_method = [
            replace(_method_cell(measurement, figure), best=value is not None and value == best)
            for measurement, value in zip(self.by_method, shown, strict=True)
        ]
        return [*by_method, *(replace(estimate_cell(each, figure), signed=True) for each in self.differences)]


def headings(methods: Sequence[str], difference: str = "difference") -> list[str]:
    if len(methods) == 2:
        return [*methods, difference]
    return [*methods, *(f"{name} {difference}" for name in methods[1:])]


def comparison_note(methods: Sequence[str]) -> str:
    if len(methods) == 1:
        return ""
    return (
        f"* marks the best. Each difference is from {methods[0]}, and may be chance unless it has an "
        "interval that leaves out 0."
    )


def _method_cell(measurement: Measurement[Trial], figure: str) -> NotedCell:
    cell = estimate_cell(measurement, figure)
    unjudged = _unjudged(measurement, figure)
    return replace(cell, remark=f"{unjudged:,} unjudged") if unjudged else cell


def estimate_cell(measurement: Measurement[Trial], figure: str) -> NotedCell:
    """The figure with its interval, or with the reason that it has none."""
    number = measurement.estimate(figure)
    if isinstance(number, Estimate) and number.high - number.low < 1e-9:  # it would look certain
        return NotedCell(number.value, "videos agree")
    # Where there are too few videos in all, the table's note has said so.
    if isinstance(number, float) and measurement.with_intervals and len(measurement.trials) >= FEWEST_TRIALS:
        return NotedCell(number, f"only {counted(measurement.trial_count(figure), 'video')}")
    return NotedCell(number)


def _unjudged(measurement: Measurement[Trial], figure: str) -> int:
    return int(measurement.figures.get(_UNJUDGED_COUNTS.get(figure, "")) or 0)


def _best(values: Sequence[float | None], better: str | None) -> float | None:
    """The best value, unless the methods that have one tie, or the evaluator does not say which is better."""
    distinct = {value for value in values if value is not None}
    choose = {"higher": max, "lower": min}.get(better or "")
    return choose(distinct) if choose and len(distinct) > 1 else None

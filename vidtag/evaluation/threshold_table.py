"""Table VI of Ballan et al.: accuracy and correct tags a shot, for each category and threshold."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from vidtag.core.trial import Trial
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.measurement import Measurement
from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.report import Cell, Column, Table
from vidtag.evaluation.side_by_side import INTERVALS_NOTE, estimate_cell
from vidtag.plugins.roles import roles

Cells = dict[str, Cell]
"""One row's cells at one threshold, by heading."""

_RATES = {"Acc.": "suggestion_accuracy", "Tags": "correct_suggestions"}
_COUNTS = {"n": "suggestions_judged", "unjudged": "suggestions_unjudged"}


def threshold_table(method: MethodEvaluation) -> Table | None:
    evaluators = method.evaluators.only(*roles().category_evaluators)
    if not evaluators.by_name:
        return None
    by_threshold = [_rows_at(threshold, method, evaluators) for threshold in method.thresholds]
    used_counts = {count for *_, pooled in by_threshold for count in _COUNTS if pooled[count]}
    if not used_counts:
        return None
    headings = [*_RATES, *(_COUNTS if "unjudged" in used_counts else ["n"])]
    columns: list[Column] = [(f"threshold {t:g}", heading) for t in method.thresholds for heading in headings]

    videos = Counter(method.categories.values())
    rows: list[list[Cell]] = [[category, videos[category]] for category in method.by_category]
    rows += [["Mean of categories", None], ["All videos", videos.total()]]
    for rows_at_threshold in by_threshold:
        for row, cells in zip(rows, rows_at_threshold, strict=True):
            row += map(cells.get, headings)
    title = "Suggestions by category and threshold"
    return Table(title, ["Category", "Videos", *columns], rows, _note(method), digits=2, summary_rows=2)


def _rows_at(threshold: float, method: MethodEvaluation, evaluators: EvaluatorSet) -> list[Cells]:
    """Each category, their mean, and all videos. A long video's trials are large, so none is kept."""
    trials = method.trials_at(threshold)
    categories = list(map(evaluators.measurement, method.split_by_category(trials).values()))
    pooled = evaluators.measurement(trials)
    means = {} if pooled.figures["suggestion_accuracy"] is None else _means(categories)
    return [*map(_cells, categories), means, _cells(pooled)]


def _cells(measurement: Measurement[Trial]) -> Cells:
    """The rates are left out where no suggestion was judged."""
    cells: Cells = {heading: measurement.figures[count] for heading, count in _COUNTS.items()}
    if cells["n"]:
        cells |= {heading: estimate_cell(measurement, rate) for heading, rate in _RATES.items()}
    return cells


def _means(categories: Sequence[Measurement[Trial]]) -> Cells:
    """Each rate's mean over the categories that have it."""
    return {
        heading: fmean(value for each in categories if (value := each.figures[rate]) is not None)
        for heading, rate in _RATES.items()
    }


def _note(method: MethodEvaluation) -> str:
    scale: str = method.first_result.scale
    neighbours = {result.settings.get("neighbours", 0) for result in method.run.results.values()} - {0}
    if scale == "votes" and neighbours:  # a number of votes means little without the number of voters
        amount = f"{min(neighbours)} to {max(neighbours)}" if len(neighbours) > 1 else min(neighbours)
        scale += f" of {amount} neighbours"
    return (
        f"Scale: {scale}. Acc.: the share of suggestions that are right. Tags: right suggestions a shot. "
        f"n: suggestions judged. Blank: there is none, or some are unjudged. {INTERVALS_NOTE}"
    )

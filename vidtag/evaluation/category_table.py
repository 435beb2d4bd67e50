"""Table VI of Ballan et al.: accuracy and correct tags a shot, for each category and threshold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from vidtag.evaluation.evaluators import Estimates
from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.report import Cell, Column, Estimate, Table
from vidtag.plugins.roles import roles

_COLUMNS = {"Acc.": "suggestion_accuracy", "Tags": "correct_suggestions", "n": "suggestions_judged"}


def category_table(name: str, method: MethodEvaluation) -> Table | None:
    evaluators = method.evaluators.only(*roles().category_evaluators)
    if not evaluators.by_name:
        return None
    video_counts = Counter(method.categories.values())
    by_category: dict[str, list[Estimates]] = {
        category: [] for category in sorted(video_counts, key=str.casefold)
    }
    overall = []
    for threshold in method.thresholds:
        trials = method.trials_at(threshold)
        overall.append(evaluators.estimates(trials))
        for category, by_threshold in by_category.items():
            in_category = [trial for trial in trials if method.categories[trial.name] == category]
            by_threshold.append(evaluators.estimates(in_category))
    if not any(figures["suggestions_judged"] or figures["suggestions_unjudged"] for figures in overall):
        return None

    rows: list[list[Cell]] = []
    for category, by_threshold in by_category.items():
        rows.append([category, video_counts[category], *_cells(by_threshold)])
    rows.append(["Mean of categories", None, *_category_means(by_category.values(), overall)])
    rows.append(["All videos", video_counts.total(), *_cells(overall)])
    columns: list[Column] = [(f"threshold {t:g}", heading) for t in method.thresholds for heading in _COLUMNS]
    title = f"Suggestions by category: {name}"
    return Table(title, ["Category", "Videos", *columns], rows, _note(method), digits=2, summary_rows=2)


def _note(method: MethodEvaluation) -> str:
    scale: str = method.first_result.scale
    neighbours = {result.settings.get("neighbours", 0) for result in method.run.results.values()} - {0}
    if scale == "votes" and neighbours:  # a number of votes means little without the number of voters
        amount = f"{min(neighbours)} to {max(neighbours)}" if len(neighbours) > 1 else min(neighbours)
        scale += f" of {amount} neighbours"
    return (
        f"Scale: {scale}. Acc.: the share of judged suggestions that are right. "
        "Tags: right suggestions a shot. n: suggestions judged. Blank: none was."
    )


def _cells(by_threshold: Sequence[Estimates], tags_if_unjudged: float | None = None) -> list[Cell]:
    """The three cells for each threshold. They are blank where no suggestion was judged."""
    cells: list[Cell] = []
    for figures in by_threshold:
        if figures["suggestions_judged"]:
            cells += [figures[name] for name in _COLUMNS.values()]
        else:
            cells += [None, tags_if_unjudged, 0]
    return cells


def _category_means(categories: Iterable[Sequence[Estimates]], overall: Sequence[Estimates]) -> list[Cell]:
    """Each column's mean over the categories. It is blank for counts, and where the overall cell is."""
    # A category without judged suggestions has no accuracy, but it does have zero correct tags.
    rows = [_cells(by_threshold, tags_if_unjudged=0.0) for by_threshold in categories]
    means: list[Cell] = []
    for overall_cell, *cells in zip(_cells(overall), *rows, strict=True):
        values = [cell.value if isinstance(cell, Estimate) else cell for cell in cells]
        rates = [value for value in values if isinstance(value, float)]
        means.append(fmean(rates) if rates and overall_cell is not None else None)
    return means

"""Table VI of Ballan et al.: accuracy and correct tags a shot, for each category and threshold."""

from collections import Counter
from collections.abc import Sequence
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
    sizes = Counter(method.categories.values())
    by_category: dict[str, list[Estimates]] = {category: [] for category in sorted(sizes, key=str.casefold)}
    overall = []
    for trials in map(method.trials_at, method.thresholds):
        overall.append(evaluators.estimates(trials))
        for category, found in by_category.items():
            found.append(evaluators.estimates([t for t in trials if method.categories[t.name] == category]))
    if not any(found["suggestions_judged"] or found["suggestions_unjudged"] for found in overall):
        return None

    by_column = zip(*(_cells(found, no_tags=0.0) for found in by_category.values()), strict=True)
    rows: list[list[Cell]] = [
        *([category, sizes[category], *_cells(found)] for category, found in by_category.items()),
        ["Mean of categories", None, *map(_mean, by_column, _cells(overall))],
        ["All videos", sizes.total(), *_cells(overall)],
    ]
    columns: list[Column] = [(f"threshold {t:g}", heading) for t in method.thresholds for heading in _COLUMNS]
    title = f"Suggestions by category: {name}"
    return Table(title, ["Category", "Videos", *columns], rows, _note(method), digits=2, summary_rows=2)


def _note(method: MethodEvaluation) -> str:
    scale: str = method.first_result.scale
    voters = {result.settings.get("neighbours", 0) for result in method.run.results.values()} - {0}
    if scale == "votes" and voters:  # a number of votes means little without it
        scale += f" of {min(voters)}{f' to {max(voters)}' if len(voters) > 1 else ''} neighbours"
    return (
        f"Scale: {scale}. Acc.: the share of judged suggestions that are right. "
        "Tags: right suggestions a shot. n: suggestions judged. Blank: none was."
    )


def _cells(by_threshold: Sequence[Estimates], no_tags: float | None = None) -> list[Cell]:
    """Without a judged suggestion the cells are blank, though the mean must count them as no tags."""
    cells: list[Cell] = []
    for found in by_threshold:
        cells += (
            [found[name] for name in _COLUMNS.values()] if found["suggestions_judged"] else [None, no_tags, 0]
        )
    return cells


def _mean(cells: Sequence[Cell], whole: Cell) -> float | None:
    """Of a column's figures. It is blank for counts, and where the cell for the `whole` set is."""
    values = [cell.value if isinstance(cell, Estimate) else cell for cell in cells]
    shares = [value for value in values if isinstance(value, float)]
    return fmean(shares) if shares and whole is not None else None

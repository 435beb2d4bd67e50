"""Table VI of Ballan et al.: accuracy and correct tags a shot, for each category and threshold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from vidtag.core.trial import Trial
from vidtag.evaluation.measurement import Figures, Measurement
from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.report import Cell, Column, Table
from vidtag.evaluation.side_by_side import INTERVALS_NOTE, estimate_cell
from vidtag.plugins.roles import roles

_RATES = {"Acc.": "suggestion_accuracy", "Tags": "correct_suggestions"}
_JUDGED = {"n": "suggestions_judged"}
_UNJUDGED = {"unjudged": "suggestions_unjudged"}


def threshold_table(method: MethodEvaluation) -> Table | None:
    evaluators = method.evaluators.only(*roles().category_evaluators)
    if not evaluators.by_name:
        return None
    video_counts = Counter(method.categories.values())
    by_category: dict[str, list[Measurement[Trial]]] = {category: [] for category in method.by_category}
    overall = []
    for threshold in method.thresholds:
        trials = method.trials_at(threshold)
        overall.append(evaluators.measurement(trials))
        for category, in_category in method.split_by_category(trials).items():
            by_category[category].append(evaluators.measurement(in_category))
    any_unjudged = any(each.figures["suggestions_unjudged"] for each in overall)
    if not (any_unjudged or any(each.figures["suggestions_judged"] for each in overall)):
        return None

    counts = _JUDGED | _UNJUDGED if any_unjudged else _JUDGED
    rows: list[list[Cell]] = [
        [category, video_counts[category], *_cells(by_threshold, counts.values())]
        for category, by_threshold in by_category.items()
    ]
    means: list[Cell] = []
    for pooled, *categories in zip(overall, *by_category.values(), strict=True):
        means += [*_means([each.figures for each in categories], pooled.figures), *[None] * len(counts)]
    rows.append(["Mean of categories", None, *means])
    rows.append(["All videos", video_counts.total(), *_cells(overall, counts.values())])
    columns: list[Column] = [
        (f"threshold {t:g}", name) for t in method.thresholds for name in _RATES | counts
    ]
    title = "Suggestions by category and threshold"
    return Table(title, ["Category", "Videos", *columns], rows, _note(method), digits=2, summary_rows=2)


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


def _cells(by_threshold: Sequence[Measurement[Trial]], counts: Iterable[str]) -> list[Cell]:
    """The rates and the `counts`, for each threshold. Rates are blank where no suggestion was judged."""
    cells: list[Cell] = []
    for each in by_threshold:
        any_judged = each.figures["suggestions_judged"]
        cells += [estimate_cell(each, rate) if any_judged else None for rate in _RATES.values()]
        cells += [each.figures[count] for count in counts]
    return cells


def _means(categories: Sequence[Figures], pooled: Figures) -> list[Cell]:
    """Each rate's mean over the categories that have it. It is blank where that of all videos is."""
    if pooled["suggestion_accuracy"] is None:
        return [None] * len(_RATES)
    return [
        fmean(value for figures in categories if (value := figures[rate]) is not None)
        for rate in _RATES.values()
    ]

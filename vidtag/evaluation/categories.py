"""Table VI of Ballan et al.: accuracy and correct tags a shot, for each category and threshold."""

from collections.abc import Sequence
from statistics import fmean

from vidtag.evaluation.layout import flattened
from vidtag.evaluation.measuring import Estimates
from vidtag.evaluation.report import Cell, Column, Estimate, Table
from vidtag.evaluation.scorecard import Scorecard

_COLUMNS = {"Acc.": "suggestion_accuracy", "Tags": "correct_suggestions", "n": "suggestions_judged"}


def category_table(name: str, card: Scorecard) -> Table | None:
    panel = card.panel.only("accuracy")
    if not (panel.evaluators and card.by_threshold):
        return None

    def measured(videos: set[str]) -> list[Estimates]:
        return [
            panel.estimates([t for t in trials if t.name in videos]) for trials in card.by_threshold.values()
        ]

    members: dict[str, set[str]] = {}
    for video, category in sorted(card.categories.items(), key=lambda item: item[1].casefold()):
        members.setdefault(category, set()).add(video)
    by_category = {category: measured(videos) for category, videos in members.items()}
    overall = measured(set(card.categories))
    if not any(found["suggestions_judged"] or found["suggestions_unjudged"] for found in overall):
        return None

    rows = [[category, len(members[category]), *_cells(found)] for category, found in by_category.items()]
    means = [
        _mean(column) for column in zip(*(_cells(found, 0.0) for found in by_category.values()), strict=True)
    ]
    columns: list[Column] = [(f"τ = {t:g}", heading) for t in card.by_threshold for heading in _COLUMNS]
    result = card.first_result
    options = "".join(
        f", {option} = {value}" for option, value in flattened(result.settings.get("options", {}))
    )
    return Table(
        f"Suggestions by category: {name}",
        ["Category", "Videos", *columns],
        [*rows, ["Mean of categories", None, *means], ["All videos", len(card.categories), *_cells(overall)]],
        f"τ: the threshold ({result.scale}{options}). Acc.: the share of judged suggestions that are right. "
        "Tags: right suggestions a shot. n: suggestions judged. Blank: none was.",
        digits=2,
        summary_rows=2,
    )


def _cells(by_threshold: Sequence[Estimates], no_tags: float | None = None) -> list[Cell]:
    """Without a judged suggestion the cells are blank, though the mean must count them as no tags."""
    cells: list[Cell] = []
    for found in by_threshold:
        cells += (
            [found[name] for name in _COLUMNS.values()] if found["suggestions_judged"] else [None, no_tags, 0]
        )
    return cells


def _mean(cells: Sequence[Cell]) -> float | None:
    values = [cell.value if isinstance(cell, Estimate) else cell for cell in cells]
    shares = [value for value in values if isinstance(value, float)]
    return fmean(shares) if shares else None

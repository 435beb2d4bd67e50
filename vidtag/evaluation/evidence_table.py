"""How well tags are found in picture, speech and writing, for each category."""

from collections import Counter

from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.report import Cell, Column, Table

_COLUMNS: dict[str, Column] = {
    **{name: name for name in ("found", "filtered", "decoys_claimed", "absent_right", "decoys_denied")},
    **{
        f"{kind}_{measure}": (kind, measure)
        for kind in ("said", "written", "visible")
        for measure in ("precision", "recall")
    },
}


def evidence_table(name: str, method: MethodEvaluation) -> Table | None:
    shown = {figure: column for figure, column in _COLUMNS.items() if method.figures.get(figure) is not None}
    if not shown or all(labels.evidence is None for labels in method.labels.values()):
        return None
    video_counts = Counter(method.categories.values())
    rows: list[list[Cell]] = [
        [category, video_counts[category], *map(figures.get, shown)]
        for category, figures in method.by_category.items()
    ]
    rows.append(["All videos", video_counts.total(), *map(method.figures.get, shown)])
    columns = ["Category", "Videos", *shown.values()]
    note = "Blank: the category has nothing to measure it on."
    return Table(f"Evidence by category: {name}", columns, rows, note, summary_rows=1)

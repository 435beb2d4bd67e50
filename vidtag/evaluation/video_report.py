"""Builds the report on a data set of videos: its tables, plots, notices and JSON figures."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from vidtag.evaluation import mistakes
from vidtag.evaluation.category_table import category_table
from vidtag.evaluation.evaluators import FEWEST_TRIALS
from vidtag.evaluation.evidence_table import evidence_table
from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.report import Cell, Column, Estimate, Plot, Report, Table
from vidtag.evaluation.video_dataset import VideoDataset
from vidtag.support.files import fingerprint
from vidtag.support.text import counted

MethodsByName = Mapping[str, MethodEvaluation]

DIGITS = 3
_BANDS = {f"calibration_{low / 10}_{(low + 2) / 10}": (low / 10, (low + 2) / 10) for low in range(0, 10, 2)}
"""The calibration figures, each with the range of probabilities that it covers."""
_RUN_FACTS = {
    "threshold": "the least score at which an own tag is placed",
    "suggestion_threshold": "the same for a suggestion",
    "analysis_seconds": "decoding, embedding and transcribing, or reading their outcome from the cache",
    "scoring_seconds": "filtering tags, gathering photos, fitting and scoring",
}
_FIGURES_BY_VIDEO = (
    "f1",
    "precision",
    "recall",
    "found",
    "decoys_claimed",
    "suggestion_accuracy",
    "correct_suggestions",
    "boundary_f1",
)


def build_report(dataset: VideoDataset, methods: MethodsByName, failures: Mapping[str, str]) -> Report:
    first = next(iter(methods.values()))
    counts = {
        "videos": len(first.trials),
        "moments": sum(len(trial.truth) for trial in first.trials),
    }
    methods_json = {name: _method_json(method) for name, method in methods.items()}
    settings = {
        name: {**method.first_result.settings, **method.run.settings} for name, method in methods.items()
    }
    parts = [
        _figures_table(methods),
        *_plots(methods),
        _differences_table(methods),
        *(evidence_table(name, method) for name, method in methods.items()),
        *(category_table(name, method) for name, method in methods.items()),
        _calibration_table(methods),
        _counts_table(methods),
        *(gallery for name, method in methods.items() for gallery in mistakes.galleries(name, method.trials)),
        *(_table_by_video(name, method) for name, method in methods.items()),
    ]
    return Report(
        title=f"Evaluation on {dataset.truth_file.resolve().parent.name}",
        summary=f"{counted(counts['videos'], 'video')}, scored at {counted(counts['moments'], 'moment')}.",
        parts=[part for part in parts if part],
        figures={**_rounded(first.figures), **counts, "methods": methods_json, "failures": failures},
        notices=[*(f"Left out {name}: {why}" for name, why in failures.items()), *_notices(methods)],
        provenance={
            "dataset": {"truth": str(dataset.truth_file), "fingerprint": fingerprint(dataset.truth_file)},
            "python": platform.python_version(),
            "evaluators": first.evaluators.record(),
            "methods": settings,
        },
    )


def _method_json(method: MethodEvaluation) -> dict[str, Any]:
    intervals = {
        name: [round(cell.low, DIGITS), round(cell.high, DIGITS)]
        for name, cell in method.estimates.items()
        if isinstance(cell, Estimate)
    }
    return {
        **_rounded({**method.figures, **_run_facts(method)}),
        "scale": method.first_result.scale,
        "intervals": intervals,
        "by_category": {category: _rounded(figures) for category, figures in method.by_category.items()},
        "by_threshold": [{"threshold": t, **_rounded(figures)} for t, figures in method.by_threshold.items()],
    }


def _rounded(figures: Mapping[str, float | None]) -> dict[str, float | None]:
    return {name: value and round(value, DIGITS) for name, value in figures.items()}


def _run_facts(method: MethodEvaluation) -> dict[str, float | None]:
    return {
        "threshold": float(method.first_result.threshold),
        "suggestion_threshold": float(method.first_result.suggestion_threshold),
        "analysis_seconds": method.run.analysis_seconds,
        "scoring_seconds": method.run.scoring_seconds,
    }


def _figures_table(methods: MethodsByName) -> Table:
    first = next(iter(methods.values()))
    all_rows = _side_by_side([method.estimates for method in methods.values()])
    rows = [row for row in all_rows if not _is_count(row)]
    note = f"In brackets: 95% intervals over videos, where {FEWEST_TRIALS} or more bear on a figure."
    return Table("Figures", ["Figure", *methods], rows, note, hints=first.evaluators.meanings())


def _differences_table(methods: MethodsByName) -> Table | None:
    """Each later method's figures minus the first method's."""
    base_name, *other_names = methods
    base = methods[base_name]
    differences = [base.evaluators.differences(methods[name].trials, base.trials) for name in other_names]
    if not (rows := _side_by_side(differences)):
        return None
    note = "Where an interval holds 0, these videos do not tell the two apart."
    title = f"Differences from {base_name}"
    return Table(title, ["Figure", *other_names], rows, note, hints=base.evaluators.meanings())


def _counts_table(methods: MethodsByName) -> Table:
    first = next(iter(methods.values()))
    all_rows = _side_by_side([method.figures for method in methods.values()])
    nonzero_counts = [row for row in all_rows if _is_count(row) and any(row[1:])]
    run_facts = _side_by_side([_run_facts(method) for method in methods.values()])
    hints = first.evaluators.meanings() | _RUN_FACTS
    return Table("Counts, thresholds and time", ["", *methods], [*nonzero_counts, *run_facts], hints=hints)


def _is_count(row: Sequence[Cell]) -> bool:
    return any(isinstance(cell, int) for cell in row)


def _side_by_side(columns: Sequence[Mapping[str, Cell]]) -> list[list[Cell]]:
    """A row for each figure that has a value in some column. Calibration bands have their own table."""
    rows: list[list[Cell]] = []
    for name in dict.fromkeys(chain.from_iterable(columns)):
        cells = [column.get(name) for column in columns]
        is_band = name.startswith(tuple(_BANDS))
        if not is_band and any(cell is not None for cell in cells):
            rows.append([name, *cells])
    return rows


def _plots(methods: MethodsByName) -> list[Plot]:
    note = "A point for each threshold. Up and right is better."
    own_tags = {name: _threshold_points(method, "recall", "precision") for name, method in methods.items()}
    suggestions = {
        name: _threshold_points(method, "correct_suggestions", "suggestion_accuracy")
        for name, method in methods.items()
    }
    calibration = {name: _calibration_points(method) for name, method in methods.items()}
    plots = [
        Plot("Own tags", "Recall", "Precision", own_tags, note),
        Plot("Suggestions", "Correct suggestions a shot", "Accuracy", suggestions, note),
        Plot(
            "Calibration",
            "Probability, in bands of 0.2",
            "Share that is right",
            calibration,
            "Own tags. The diagonal is ideal.",
            diagonal=True,
        ),
    ]
    return [plot for plot in plots if any(plot.lines.values())]


def _threshold_points(method: MethodEvaluation, x_figure: str, y_figure: str) -> list[tuple[float, float]]:
    """One figure against another, at each threshold where both are defined."""
    points = []
    for figures in method.by_threshold.values():
        x, y = figures.get(x_figure), figures.get(y_figure)
        if x is not None and y is not None:
            points.append((x, y))
    return points


def _calibration_points(method: MethodEvaluation) -> list[tuple[float, float]]:
    """The share that is right, against the middle of each band of probabilities."""
    points = []
    for band, (low, high) in _BANDS.items():
        if (share := method.figures.get(band)) is not None:
            points.append(((low + high) / 2, share))
    return points


def _calibration_table(methods: MethodsByName) -> Table | None:
    calibrated = [name for name in methods if methods[name].figures.get("calibration_error") is not None]
    if not calibrated:
        return None
    columns: list[Column] = [(name, heading) for name in calibrated for heading in ("Right", "Scores")]
    rows = []
    for band, (low, high) in _BANDS.items():
        row: list[Cell] = [f"{low} to {high}"]
        for name in calibrated:
            estimates = methods[name].estimates
            row += [estimates[band], estimates[f"{band}_count"]]
        rows.append(row)
    note = "Of the own tags' scores in each band, the share that is right. It should lie inside the band."
    return Table("Calibration", ["Probability", *columns], rows, note, digits=2)


def _table_by_video(name: str, method: MethodEvaluation) -> Table | None:
    shown = [figure for figure in _FIGURES_BY_VIDEO if method.figures.get(figure) is not None]
    if not shown:
        return None
    rows: list[list[Cell]] = []
    for trial in method.trials:
        figures = method.evaluators.figures([trial])
        rows.append([trial.name, *(figures.get(figure) for figure in shown)])
    return Table(f"Each video: {name}", ["Video", *shown], rows, digits=2, detail=True)


def _notices(methods: MethodsByName) -> Iterator[str]:
    for name, method in methods.items():
        results = {video: method.run.results[video] for video in method.labels}
        if broken := [video for video, result in results.items() if result.partial]:
            yield f"{name}: these videos break before their end: {', '.join(broken)}."
        if lacking := sorted({service for result in results.values() for service in result.lacking}):
            yield f"{name}: some videos had to do without {', '.join(lacking)}."
        if not all(labels.exhaustive and labels.labelled for labels in method.labels.values()):
            if unjudged := method.figures.get("suggestions_unjudged"):
                yield (
                    f"{name}: the figures leave out the unjudged suggestions ({unjudged:,}). Write them "
                    "out with --unjudged FOLDER, judge them, and read them back with --verdicts."
                )
        elif method.run.settings.get("vocabulary") is None and method.figures.get("suggestions_judged"):
            yield (
                f"{name}: every suggestion without a label counts as wrong. If the labels cover only a list "
                "of words, give it as --vocabulary."
            )

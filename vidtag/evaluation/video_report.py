"""What the report on a data set of videos holds."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vidtag.evaluation import mistakes
from vidtag.evaluation.category_table import category_table
from vidtag.evaluation.evaluators import FEWEST_TRIALS
from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.report import Cell, Column, Estimate, Plot, Report, Table
from vidtag.evaluation.video_dataset import VideoDataset
from vidtag.support.files import fingerprint
from vidtag.support.text import counted

MethodsByName = Mapping[str, MethodEvaluation]

DIGITS = 3
_BANDS = {f"calibration_{low / 10}_{(low + 2) / 10}": (low / 10, (low + 2) / 10) for low in range(0, 10, 2)}
_RUN_FACTS = {
    "threshold": "the least score at which an own tag is placed",
    "suggestion_threshold": "the same for a suggestion",
    "analysis_seconds": "decoding and embedding, or reading their outcome from the cache",
    "scoring_seconds": "filtering tags, gathering photos, fitting and scoring",
}
_BY_VIDEO = ("f1", "precision", "recall", "decoys_claimed", "suggestion_accuracy", "correct_suggestions")


def build_report(dataset: VideoDataset, methods: MethodsByName, failures: Mapping[str, str]) -> Report:
    first = next(iter(methods.values()))
    counts = {
        "videos": len(first.trials),
        "moments": sum(len(trial.truth) for trial in first.trials),
    }
    methods_json = {name: _method_json(method) for name, method in methods.items()}
    parts = [
        _figures(methods),
        *_plots(methods),
        _differences(methods),
        *(category_table(name, method) for name, method in methods.items()),
        _calibration(methods),
        _counts(methods),
        *(gallery for name, method in methods.items() for gallery in mistakes.galleries(name, method.trials)),
        *(_by_video(name, method) for name, method in methods.items()),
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
            "methods": {name: {**c.first_result.settings, **c.run.settings} for name, c in methods.items()},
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
        "by_threshold": [{"threshold": t, **_rounded(figures)} for t, figures in method.curve.items()],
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


def _figures(methods: MethodsByName) -> Table:
    first = next(iter(methods.values()))
    rows = [
        row for row in _side_by_side([method.estimates for method in methods.values()]) if not _is_count(row)
    ]
    note = f"In brackets: 95% intervals over videos, where {FEWEST_TRIALS} or more bear on a figure."
    return Table("Figures", ["Figure", *methods], rows, note, hints=first.evaluators.meanings())


def _differences(methods: MethodsByName) -> Table | None:
    (name, base), *others = methods.items()
    rows = _side_by_side([base.evaluators.differences(method.trials, base.trials) for _, method in others])
    note = "Where an interval holds 0, these videos do not tell the two apart."
    table = Table(
        f"Differences from {name}", ["Figure", *dict(others)], rows, note, hints=base.evaluators.meanings()
    )
    return table if rows else None


def _counts(methods: MethodsByName) -> Table:
    counts = [row for row in _side_by_side([method.figures for method in methods.values()]) if _is_count(row)]
    rows = [
        *(row for row in counts if any(row[1:])),
        *_side_by_side([_run_facts(c) for c in methods.values()]),
    ]
    hints = next(iter(methods.values())).evaluators.meanings() | _RUN_FACTS
    return Table("Counts, thresholds and time", ["", *methods], rows, hints=hints)


def _is_count(row: Sequence[Cell]) -> bool:
    return any(isinstance(cell, int) for cell in row)


def _side_by_side(columns: Sequence[Mapping[str, Cell]]) -> list[list[Cell]]:
    names = dict.fromkeys(name for column in columns for name in column if not name.startswith(tuple(_BANDS)))
    rows: list[list[Cell]] = [[name, *(column.get(name) for column in columns)] for name in names]
    return [row for row in rows if any(cell is not None for cell in row[1:])]


def _plots(methods: MethodsByName) -> Iterator[Plot]:
    def lines(x: str, y: str) -> dict[str, list[tuple[float, float]]]:
        return {
            name: [
                (a, b)
                for f in method.curve.values()
                if (a := f.get(x)) is not None and (b := f.get(y)) is not None
            ]
            for name, method in methods.items()
        }

    reliability = {
        name: [
            (sum(ends) / 2, share)
            for band, ends in _BANDS.items()
            if (share := method.figures.get(band)) is not None
        ]
        for name, method in methods.items()
    }
    moving = "A point for each threshold. Up and right is better."
    plots = [
        Plot("Own tags", "Recall", "Precision", lines("recall", "precision"), moving),
        Plot(
            "Suggestions",
            "Correct suggestions a shot",
            "Accuracy",
            lines("correct_suggestions", "suggestion_accuracy"),
            moving,
        ),
        Plot(
            "Calibration",
            "Probability, in bands of 0.2",
            "Share that is right",
            reliability,
            "Own tags. The diagonal is ideal.",
            diagonal=True,
        ),
    ]
    return (plot for plot in plots if any(plot.lines.values()))


def _calibration(methods: MethodsByName) -> Table | None:
    methods = {
        name: method
        for name, method in methods.items()
        if method.figures.get("calibration_error") is not None
    }
    columns: list[Column] = [(name, heading) for name in methods for heading in ("Right", "Scores")]
    rows = [
        [
            f"{low} to {high}",
            *(method.estimates[band + end] for method in methods.values() for end in ("", "_count")),
        ]
        for band, (low, high) in _BANDS.items()
    ]
    note = "Of the own tags' scores in each band, the share that is right. It should lie inside the band."
    return Table("Calibration", ["Probability", *columns], rows, note, digits=2) if methods else None


def _by_video(name: str, method: MethodEvaluation) -> Table | None:
    shown = [figure for figure in (*_BY_VIDEO, "boundary_f1") if method.figures.get(figure) is not None]
    figures = {trial.name: method.evaluators.figures([trial]) for trial in method.trials}
    rows = [[video, *(found.get(figure) for figure in shown)] for video, found in figures.items()]
    return Table(f"Each video: {name}", ["Video", *shown], rows, digits=2, detail=True) if shown else None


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

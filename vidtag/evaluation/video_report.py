"""Builds the report on a data set of videos: its tables, plots, notices and JSON figures."""

import platform
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from vidtag.evaluation import breakdowns, mistakes, side_by_side
from vidtag.evaluation.method_evaluation import MethodEvaluation, MethodsByName
from vidtag.evaluation.questions import questionnaire
from vidtag.evaluation.report import Cell, Column, Estimate, PageExtras, Plot, Report, Table
from vidtag.evaluation.threshold_table import threshold_table
from vidtag.evaluation.verdict_record import VerdictRecord
from vidtag.evaluation.video_dataset import VideoDataset
from vidtag.support.files import fingerprint
from vidtag.support.text import counted

DIGITS = 3
PICTURES_TO_JUDGE = 300
"""The most keyframes that a report carries for judging. They come to about 8 MB."""
_BANDS = {f"calibration_{low / 10}_{(low + 2) / 10}": (low / 10, (low + 2) / 10) for low in range(0, 10, 2)}
"""The calibration figures, each with the range of probabilities that it covers."""
_SUGGESTION_COUNTS = ("suggestions_judged", "suggestions_unjudged")
_RUN_FACTS = {
    "threshold": "the least score at which an own tag is placed",
    "suggestion_threshold": "the same for a suggestion",
    "analysis_seconds": "decoding, embedding and transcribing, or reading their outcome from the cache",
    "scoring_seconds": "filtering tags, gathering photos, fitting and scoring",
}


def build_report(dataset: VideoDataset, methods: MethodsByName, failures: Mapping[str, str]) -> Report:
    first = next(iter(methods.values()))
    counts = {
        "videos": len(first.trials),
        "moments": sum(len(trial.truth) for trial in first.trials),
    }
    methods_json = {name: _method_json(method) for name, method in methods.items()}
    verdicts = VerdictRecord(dataset, first.trials)
    parts = _parts(methods, verdicts)
    left_out = [f"Left out {name}: {why}" for name, why in failures.items()]
    return Report(
        title=f"Evaluation on {dataset.truth_file.resolve().parent.name}",
        summary=f"{counted(counts['videos'], 'video')}, scored at {counted(counts['moments'], 'moment')}.",
        parts=[part for part in parts if isinstance(part, Plot) or part.rows],
        figures={**_rounded(first.figures), **counts, "methods": methods_json, "failures": failures},
        notices=[*left_out, *_notices(methods), *verdicts.notices()],
        provenance=_provenance(dataset, methods),
        page_extras=lambda: PageExtras(
            mistakes.galleries({name: method.trials for name, method in methods.items()}),
            questionnaire(dataset, methods.values(), PICTURES_TO_JUDGE),
        ),
    )


def _parts(methods: MethodsByName, verdicts: VerdictRecord) -> Iterator[Table | Plot]:
    """In the order in which they are shown. A table may have no rows."""
    has_evidence = any(labels.evidence is not None for labels in next(iter(methods.values())).labels.values())
    yield _figures_table(methods)
    yield breakdowns.by_category(breakdowns.OWN_TAGS, methods)
    yield breakdowns.by_tag(breakdowns.EACH_OWN_TAG, methods)
    if has_evidence:
        yield breakdowns.by_category(breakdowns.SAID_AND_WRITTEN, methods)
        yield breakdowns.by_tag(breakdowns.EACH_SAID_OR_WRITTEN_TAG, methods)
    if any(method.figures.get(count) for method in methods.values() for count in _SUGGESTION_COUNTS):
        yield breakdowns.by_category(breakdowns.SUGGESTIONS, methods)
    yield from _threshold_tables(methods)
    yield from _plots(methods)
    yield _calibration_table(methods)
    yield _counts_table(methods)
    yield verdicts.totals_table()
    yield breakdowns.by_video(methods)
    yield verdicts.full_table()


def _provenance(dataset: VideoDataset, methods: MethodsByName) -> dict[str, Any]:
    verdict_files = {
        str(number): {"file": str(path), "fingerprint": fingerprint(path), "verdicts": count}
        for number, (path, count) in enumerate(dataset.verdict_files.items(), start=1)
    }
    return {
        "dataset": {"truth": str(dataset.truth_file), "fingerprint": fingerprint(dataset.truth_file)},
        "verdicts": verdict_files,
        "python": platform.python_version(),
        "evaluators": next(iter(methods.values())).evaluators.record(),
        "methods": {
            name: {**each.first_result.settings, **each.run.settings} for name, each in methods.items()
        },
    }


def _method_json(method: MethodEvaluation) -> dict[str, Any]:
    estimates = {name: side_by_side.estimate_cell(method.measurement, name).number for name in method.figures}
    intervals = {
        name: [round(cell.low, DIGITS), round(cell.high, DIGITS)]
        for name, cell in estimates.items()
        if isinstance(cell, Estimate)
    }
    return {
        **_rounded({**method.figures, **_run_facts(method)}),
        "scale": method.first_result.scale,
        "intervals": intervals,
        "by_category": {category: _rounded(figures) for category, figures in method.by_category.items()},
        "by_tag": {tag: _rounded(figures) for tag, figures in method.by_tag.items()},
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
    overall, names = breakdowns.overall(methods), list(methods)
    figures = [name for name in _figure_names(methods) if overall.has(name) and not _is_count(name, methods)]
    rows: list[list[Cell]] = [[figure, *overall.cells(figure, DIGITS)] for figure in figures]
    note = f"{side_by_side.INTERVALS_NOTE} {side_by_side.comparison_note(names)}".strip()
    hints = methods[names[0]].evaluators.meanings()
    return Table("Figures", ["Figure", *side_by_side.headings(names)], rows, note, hints=hints)


def _counts_table(methods: MethodsByName) -> Table:
    counts = [name for name in _figure_names(methods) if _is_count(name, methods)]
    columns = [{**method.figures, **_run_facts(method)} for method in methods.values()]
    rows: list[list[Cell]] = []
    for name in (*counts, *_RUN_FACTS):
        cells = [column.get(name) for column in columns]
        if any(cells) or (name in _RUN_FACTS and None not in cells):
            rows.append([name, *cells])
    hints = next(iter(methods.values())).evaluators.meanings() | _RUN_FACTS
    return Table("Counts, thresholds and time", ["", *methods], rows, hints=hints)


def _figure_names(methods: MethodsByName) -> list[str]:
    """All but the calibration bands, which have their own table."""
    names = dict.fromkeys(chain.from_iterable(method.figures for method in methods.values()))
    return [name for name in names if not name.startswith(tuple(_BANDS))]


def _is_count(name: str, methods: MethodsByName) -> bool:
    return any(isinstance(method.figures.get(name), int) for method in methods.values())


def _threshold_tables(methods: MethodsByName) -> Iterator[Table]:
    """Methods that differ only in their own thresholds share a table."""
    tables = {name: table for name, method in methods.items() if (table := threshold_table(method))}
    for name, table in tables.items():
        sharing = [other for other in tables if tables[other] == table]
        if name == sharing[0]:
            yield replace(table, title=f"{table.title}: {', '.join(sharing)}")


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


def _calibration_table(methods: MethodsByName) -> Table:
    calibrated = [name for name in methods if methods[name].figures.get("calibration_error") is not None]
    columns: list[Column] = [(name, heading) for name in calibrated for heading in ("Right", "Scores")]
    rows = []
    for band, (low, high) in _BANDS.items() if calibrated else ():
        row: list[Cell] = [f"{low} to {high}"]
        for name in calibrated:
            measurement = methods[name].measurement
            row += [side_by_side.estimate_cell(measurement, band), measurement.figures[f"{band}_count"]]
        rows.append(row)
    note = "Of the own tags' scores in each band, the share that is right. It should lie inside the band."
    return Table("Calibration", ["Probability", *columns], rows, note, digits=2)


def _notices(methods: MethodsByName) -> Iterator[str]:
    for name, method in methods.items():
        results = {video: method.run.results[video] for video in method.labels}
        if broken := [video for video, result in results.items() if result.partial]:
            yield f"{name}: these videos break before their end: {', '.join(broken)}."
        if lacking := sorted({service for result in results.values() for service in result.lacking}):
            yield f"{name}: some videos had to do without {', '.join(lacking)}."
        is_exhaustive = all(labels.exhaustive and labels.labelled for labels in method.labels.values())
        has_no_vocabulary = method.run.settings.get("vocabulary") is None
        if is_exhaustive and has_no_vocabulary and method.figures.get("suggestions_judged"):
            yield (
                f"{name}: every suggestion without a label counts as wrong. If the labels cover only a list "
                "of words, give it as --vocabulary."
            )
    if any(method.figures.get("suggestions_unjudged") for method in methods.values()):
        yield (
            "Unjudged suggestions leave figures blank. Judge them on the page that -o report.html writes, "
            "then use --verdicts."
        )
    if any(method.figures.get("own_tags_unjudged") for method in methods.values()):
        yield (
            "Own tags are not measured in videos without labels. Label them or, for precision alone, mark "
            "their spans on each result's page and give its marks.csv to --verdicts."
        )

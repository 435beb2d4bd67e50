"""Writes the suggestions that the labels do not cover to a folder, for a person to mark right or wrong."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np

from vidtag.core.labels import Labels
from vidtag.core.trial import Trial
from vidtag.evaluation.comparison import Evaluation
from vidtag.evaluation.report import Gallery, Picture, Report
from vidtag.evaluation.report_formats import REPORT_FORMATS
from vidtag.evaluation.trials import between
from vidtag.exporting.outputs import Outputs
from vidtag.exporting.paths import check_output
from vidtag.exporting.sheets import write_sheet
from vidtag.inputs import verdict_table
from vidtag.support.errors import VidtagError
from vidtag.support.files import atomic_path
from vidtag.support.progress import log
from vidtag.support.text import clock

SHEET = "verdicts.csv"


@dataclass(frozen=True, order=True)
class Suggestion:
    """A tag that was suggested for part of one shot, with the keyframe that scored best there."""

    video: str
    start: float
    end: float
    tag: str
    keyframe: bytes = field(compare=False)


def check_unjudged_folder(folder: Path) -> None:
    check_output(folder, folder=True)
    if folder.is_dir() and any(folder.iterdir()):
        raise VidtagError(f"{folder} is not empty, and may hold verdicts. Give --unjudged a new folder.")


def write_unjudged(evaluation: Evaluation, folder: Path) -> None:
    """Write a sheet to fill in, its keyframes, and a page that shows them. Methods and scores stay hidden."""
    check_unjudged_folder(folder)
    if not (suggestions := _unjudged_suggestions(evaluation)):
        log.info("No suggestion is unjudged, so %s is not written.", folder)
        return
    (folder / "keyframes").mkdir(parents=True)
    files: dict[bytes, str] = {}
    for suggestion in suggestions:
        if suggestion.keyframe not in files:
            files[suggestion.keyframe] = f"keyframes/{len(files) + 1:05}.jpg"
            (folder / files[suggestion.keyframe]).write_bytes(suggestion.keyframe)
    Outputs(REPORT_FORMATS, [folder / "index.html"]).write(_index_page(suggestions))
    with atomic_path(folder / SHEET) as scratch:
        rows = [(s.video, s.tag, s.start, s.end, None, files[s.keyframe]) for s in suggestions]
        write_sheet(scratch, [*verdict_table.COLUMNS, "keyframe"], rows)
    log.info("Wrote %d suggestions to judge to %s. See index.html beside it.", len(rows), folder / SHEET)


def _unjudged_suggestions(evaluation: Evaluation) -> list[Suggestion]:
    """Those of every method and threshold. Each tag and time appears once, in its narrowest span."""
    suggestions = []
    covered: set[tuple[str, str, float]] = set()
    for trial in _trials_narrowest_first(evaluation):
        for suggestion, times in _suggestions_by_shot(trial):
            cells = {(suggestion.video, Labels.key(suggestion.tag), time) for time in times}
            if not cells <= covered:
                covered |= cells
                suggestions.append(suggestion)
    # A later verdict overrides an earlier one, so wide spans go first.
    return sorted(suggestions, key=lambda s: (s.video, s.start, -s.end, s.tag))


def _trials_narrowest_first(evaluation: Evaluation) -> Iterator[Trial]:
    for method in evaluation.methods.values():
        for threshold in reversed(method.thresholds):  # higher thresholds give narrower spans
            yield from method.trials_at(threshold)
        yield from method.trials


def _suggestions_by_shot(trial: Trial) -> Iterator[tuple[Suggestion, list[float]]]:
    """Each suggested span, split at shot boundaries, with the unjudged sample times in each part."""
    assert trial.result and trial.times is not None
    result = trial.result
    columns = {tag: column for column, tag in enumerate(trial.tags)}
    times = np.array([keyframe.time for keyframe in result.keyframes])
    is_unjudged = trial.chosen & ~trial.judged & ~trial.given
    for tag in result.suggested:
        unjudged = trial.times[is_unjudged[:, columns[Labels.key(tag.tag)]]]
        for span in tag.spans:
            inside = range(len(times))[between(times, span.start, span.end)]
            for _, shot in groupby(inside, key=lambda row: result.keyframes[row].shot):
                rows = list(shot)
                start, end = result.keyframes[rows[0]].start, result.keyframes[rows[-1]].end
                best = result.thumbnails[max(rows, key=lambda row: tag.scores.get(row, -np.inf))]
                suggestion = Suggestion(trial.name, start, end, tag.tag, best)
                yield suggestion, unjudged[between(unjudged, start, end)].tolist()


def _index_page(suggestions: list[Suggestion]) -> Report:
    videos: dict[str, dict[bytes, list[tuple[int, Suggestion]]]] = {}
    for row, suggestion in enumerate(
        suggestions, start=2
    ):  # as a spreadsheet numbers the rows under a header
        videos.setdefault(suggestion.video, {}).setdefault(suggestion.keyframe, []).append((row, suggestion))
    galleries = [
        Gallery(video, list(map(_picture, shown.values())), large=True) for video, shown in videos.items()
    ]
    summary = (
        f"Write right or wrong in each row of {SHEET}. Then give that file to vidtag evaluate --verdicts."
    )
    return Report("Suggestions to judge", summary, galleries)


def _picture(rows: list[tuple[int, Suggestion]]) -> Picture:
    """One keyframe, captioned with the rows of the sheet that refer to it."""
    first = rows[0][1]
    asked = "\n".join(f"row {row}: {suggestion.tag}" for row, suggestion in rows)
    return Picture(first.keyframe, f"From {clock(first.start)}", asked)

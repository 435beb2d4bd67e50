"""Writing out the suggestions that no label settles, for a person to judge."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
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
class Question:
    """Is the tag on screen in this part of one shot?"""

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
    if not (questions := _all_questions(evaluation)):
        log.info("No suggestion is unjudged, so %s is not written.", folder)
        return
    (folder / "keyframes").mkdir(parents=True)
    files: dict[bytes, str] = {}
    for question in questions:
        if question.keyframe not in files:
            files[question.keyframe] = f"keyframes/{len(files) + 1:05}.jpg"
            (folder / files[question.keyframe]).write_bytes(question.keyframe)
    Outputs(REPORT_FORMATS, [folder / "index.html"]).write(_page(questions))
    with atomic_path(folder / SHEET) as scratch:
        rows = [(q.video, q.tag, q.start, q.end, None, files[q.keyframe]) for q in questions]
        write_sheet(scratch, [*verdict_table.COLUMNS, "keyframe"], rows)
    log.info("Wrote %d suggestions to judge to %s. See index.html beside it.", len(rows), folder / SHEET)


def _all_questions(evaluation: Evaluation) -> list[Question]:
    """For every figure in the report. A moment is asked about once, in the narrowest span that holds it."""
    questions: list[Question] = []
    asked: set[tuple[str, str, float]] = set()
    for method in evaluation.methods.values():
        for trials in chain(map(method.trials_at, reversed(method.thresholds)), [method.trials]):
            for question, times in (found for trial in trials for found in _questions(trial)):
                if new := {(question.video, Labels.key(question.tag), time) for time in times} - asked:
                    asked |= new
                    questions.append(question)
    # A later verdict overrides an earlier one, so wide spans go first.
    return sorted(questions, key=lambda q: (q.video, q.start, -q.end, q.tag))


def _questions(trial: Trial) -> Iterator[tuple[Question, list[float]]]:
    """Each suggested span, cut at the shots' ends, with the unjudged moments in it."""
    assert trial.result and trial.times is not None
    result, columns = trial.result, {tag: column for column, tag in enumerate(trial.tags)}
    times = np.array([keyframe.time for keyframe in result.keyframes])
    unsettled = trial.chosen & ~trial.judged & ~trial.given
    for tag in result.suggested:
        unjudged = trial.times[unsettled[:, columns[Labels.key(tag.tag)]]]
        for span in tag.spans:
            inside = range(len(times))[between(times, span.start, span.end)]
            for _, shot in groupby(inside, key=lambda row: result.keyframes[row].shot):
                rows = list(shot)
                start, end = result.keyframes[rows[0]].start, result.keyframes[rows[-1]].end
                best = result.thumbnails[max(rows, key=lambda row: tag.scores.get(row, -np.inf))]
                question = Question(trial.name, start, end, tag.tag, best)
                yield question, unjudged[between(unjudged, start, end)].tolist()


def _page(questions: list[Question]) -> Report:
    videos: dict[str, dict[bytes, list[tuple[int, Question]]]] = {}
    for row, question in enumerate(questions, start=2):  # as a spreadsheet numbers the rows under a header
        videos.setdefault(question.video, {}).setdefault(question.keyframe, []).append((row, question))
    galleries = [
        Gallery(video, list(map(_picture, shown.values())), large=True) for video, shown in videos.items()
    ]
    summary = (
        f"Write right or wrong in each row of {SHEET}. Then give that file to vidtag evaluate --verdicts."
    )
    return Report("Suggestions to judge", summary, galleries)


def _picture(rows: list[tuple[int, Question]]) -> Picture:
    """One keyframe, with all that is asked of it."""
    first = rows[0][1]
    asked = "\n".join(f"row {row}: {question.tag}" for row, question in rows)
    return Picture(first.keyframe, f"From {clock(first.start)}", asked)

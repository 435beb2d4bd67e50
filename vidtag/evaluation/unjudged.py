"""Writes the unjudged suggestions to a folder: a page to judge them on, and a sheet to fill in instead."""

from pathlib import Path

from vidtag.evaluation.comparison import Evaluation
from vidtag.evaluation.questions import questionnaire
from vidtag.evaluation.report import PageExtras, Report
from vidtag.evaluation.report_formats import REPORT_FORMATS
from vidtag.exporting.outputs import Outputs
from vidtag.exporting.paths import check_output
from vidtag.exporting.sheets import write_sheet
from vidtag.inputs import verdict_table
from vidtag.support.errors import VidtagError
from vidtag.support.files import atomic_path
from vidtag.support.progress import log
from vidtag.support.text import counted

PAGE = "index.html"
SHEET = "verdicts.csv"


def check_unjudged_folder(folder: Path) -> None:
    check_output(folder, folder=True)
    if folder.is_dir() and any(folder.iterdir()):
        raise VidtagError(f"{folder} is not empty, and may hold verdicts. Give --unjudged a new folder.")


def write_unjudged(evaluation: Evaluation, folder: Path) -> None:
    """Unlike a report, the folder has every question, and no figure, method or score."""
    check_unjudged_folder(folder)
    asked = questionnaire(evaluation.dataset, evaluation.methods.values())
    if not asked.questions:
        log.info("No suggestion is unjudged, so %s is not written.", folder)
        return
    (folder / "keyframes").mkdir(parents=True)
    jpegs = dict.fromkeys(question.jpeg for question in asked.questions)
    files = {jpeg: f"keyframes/{number:05}.jpg" for number, jpeg in enumerate(jpegs, start=1)}
    for jpeg, file in files.items():
        (folder / file).write_bytes(jpeg)
    page = Report("Suggestions to judge", page_extras=lambda: PageExtras(questionnaire=asked))
    Outputs(REPORT_FORMATS, [folder / PAGE]).write(page)
    with atomic_path(folder / SHEET) as scratch:
        rows = [(q.video, q.tag, q.start, q.end, None, files[q.jpeg]) for q in asked.questions]
        write_sheet(scratch, [*verdict_table.COLUMNS, "keyframe"], rows)
    log.info("Wrote %s to judge. Open %s.", counted(len(rows), "suggestion"), folder / PAGE)

"""Rebuilds the tables of docs/leaderboard.md.

usage: leaderboard.py photos MIRFLICKR COCO [--row NAME]... [--table NAME]
       leaderboard.py videos VIDEOS WORDS PHOTOS [--row NAME]...

VIDEOS is a folder of labelled videos, WORDS the file of the words that their labels cover, and PHOTOS a
tagged photo folder. A run that was stopped goes on where it was, from its notes in build/. With --row, only
those rows are measured again, in every table or in the one named.
"""

import argparse
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from leaderboard_photos import CaptionsTable, MirflickrTable
from leaderboard_videos import VideoTable
from vidtag import show_progress
from vidtag.evaluation.formatting import cell_text
from vidtag.support.files import atomic_path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "leaderboard.md"
DIGITS = {"cpu_seconds": 1, "peak_mb": 0}


class Table(Protocol):
    rows: Sequence[str]
    columns: Mapping[str, str]
    """Each figure's heading."""

    def measure(self, name: str) -> Mapping[str, Any]: ...


def rebuild(tables: Mapping[str, Table], notes: Path) -> None:
    """Measure every row that the notes of a stopped run lack. They are deleted at the end."""
    finished = json.loads(notes.read_text("utf-8")) if notes.exists() else {}
    if finished:
        print(f"Resuming after {len(finished)} rows. Delete {notes} to start again.")
    notes.parent.mkdir(exist_ok=True)
    for title, table in tables.items():
        for name in table.rows:
            if (key := f"{title}: {name}") not in finished:
                finished[key] = measured_line(table, name)
                write_text(notes, json.dumps(finished, indent=1))
            publish(title, table, name, finished[key])
    notes.unlink()


def redo(tables: Mapping[str, Table], names: Sequence[str]) -> None:
    if unknown := set(names).difference(*(table.rows for table in tables.values())):
        raise SystemExit(f"There is no row {min(unknown)!r}. Give a name as it stands in {PAGE}.")
    for title, table in tables.items():
        for name in filter(table.rows.__contains__, names):
            publish(title, table, name, measured_line(table, name))


def measured_line(table: Table, name: str) -> str:
    figures = table.measure(name)
    cells = [cell_text(figures.get(figure), digits=DIGITS.get(figure, 3)) for figure in table.columns]
    print(line := f"| {name} | {' | '.join(cells)} |", flush=True)
    return line


def publish(title: str, table: Table, name: str, line: str) -> None:
    """Put a row into the table that follows `<!-- TITLE -->` on the page."""
    before, old, after = re.split(rf"(?<=<!-- {title} -->\n)((?:\|.*\n)*)", PAGE.read_text("utf-8"))
    lines = {known.split("|")[1].strip(): known for known in old.splitlines()} | {name: line}
    heading = f"| method | {' | '.join(table.columns.values())} |\n|:--|{'--:|' * len(table.columns)}\n"
    write_text(
        PAGE, before + heading + "".join(f"{lines[row]}\n" for row in table.rows if row in lines) + after
    )


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    jobs = parser.add_subparsers(dest="job", required=True)
    photo_job, video_job = jobs.add_parser("photos"), jobs.add_parser("videos")
    for job, folders in {photo_job: ("mirflickr", "coco"), video_job: ("videos", "words", "photos")}.items():
        for folder in folders:
            job.add_argument(folder, type=Path)
        job.add_argument("--row", action="append")
    photo_job.add_argument("--table", choices=["428-d", "siglip2", "captions"])
    given = parser.parse_args()
    tables: dict[str, Table]
    if given.job == "videos":
        tables = {"videos": VideoTable(given.videos, given.words, given.photos)}
    else:
        tables = {
            "428-d": MirflickrTable(given.mirflickr, "paper-photos"),
            "captions": CaptionsTable(given.coco),
            "siglip2": MirflickrTable(given.mirflickr, "photos"),
        }
        if given.table and not given.row:
            parser.error("--table goes with --row")
        tables = {title: table for title, table in tables.items() if given.table in (None, title)}
    with show_progress():
        if given.row:
            redo(tables, given.row)
        else:
            rebuild(tables, ROOT / "build" / f"leaderboard-{given.job}.json")


if __name__ == "__main__":
    main()

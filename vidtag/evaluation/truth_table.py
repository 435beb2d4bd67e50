"""Reads ground truth from a CSV with a row for each time range in which a tag is on screen."""

from pathlib import Path

from vidtag.core.labels import Interval, Labels
from vidtag.core.tags import split_tags
from vidtag.inputs.tables import Row, read_table
from vidtag.inputs.times import with_intervals
from vidtag.inputs.verdict_table import yes_or_no

TimedRow = tuple[Row, Interval | None]


def read_truth_table(path: Path) -> dict[str, Labels]:
    rows = read_table(path, ["video", "tag", "start", "end"], optional=["category", "input", "exhaustive"])
    videos: dict[str, list[TimedRow]] = {}
    spellings: dict[str, str] = {}
    name = ""
    for row, interval in with_intervals(rows):
        if not any(row.cells.values()):
            continue
        if not (name := row["video"] or name):  # a blank cell continues the video above
            raise row.error("there is no video. Fill in its file's name.")
        if interval and not row["tag"]:
            raise row.error("there are times but no tag. Fill it in.")
        key = name if "://" in name else Labels.key(name)
        videos.setdefault(spellings.setdefault(key, name), []).append((row, interval))
    return {name: _labels(timed_rows) for name, timed_rows in videos.items()}


def _labels(timed_rows: list[TimedRow]) -> Labels:
    spans: dict[str, list[Interval]] = {}
    spellings: dict[str, str] = {}
    rows_by_tag: dict[str, list[Row]] = {}
    for row, interval in timed_rows:
        for text in split_tags(row["tag"]):
            tag = spellings.setdefault(Labels.key(text), text)
            spans.setdefault(tag, []).extend([interval] if interval else [])
            rows_by_tag.setdefault(tag, []).append(row)
    rows = [row for row, _ in timed_rows]
    tags = tuple(tag for tag in spans if _flag(rows_by_tag[tag], "input", default=True))
    return Labels(
        tags=tags,
        category=_category(rows),
        spans={tag: tuple(sorted(intervals)) for tag, intervals in spans.items()},
        decoys=tuple(tag for tag in tags if not spans[tag]),
        exhaustive=_flag(rows, "exhaustive", default=False),
    )


def _category(rows: list[Row]) -> str | None:
    stated = [row for row in rows if row["category"]]
    for row in stated:
        if Labels.key(row["category"]) != Labels.key(stated[0]["category"]):
            raise _contradiction(row, stated[0], "category")
    return stated[0]["category"] if stated else None


def _flag(rows: list[Row], column: str, default: bool) -> bool:
    """The yes or no in a column. One row is enough to state it, and the rows must not disagree."""
    stated = [row for row in rows if row[column]]
    for row in stated:
        if yes_or_no(row, column) != yes_or_no(stated[0], column):
            raise _contradiction(row, stated[0], column)
    return yes_or_no(stated[0], column) if stated else default


def _contradiction(row: Row, earlier: Row, column: str) -> Exception:
    return row.error(
        f"{column} is {row[column]!r} here and {earlier[column]!r} on line {earlier.line}. Keep one."
    )

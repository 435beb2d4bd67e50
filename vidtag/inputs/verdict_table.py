"""Spans that a person has marked right or wrong."""

import unicodedata
from pathlib import Path

from vidtag.core.labels import Judgement
from vidtag.inputs.tables import Row, read_table
from vidtag.inputs.times import with_intervals

COLUMNS = ("video", "tag", "start", "end", "verdict")

_ANSWERS = dict.fromkeys(("right", "correct", "yes", "y", "true", "1"), True) | dict.fromkeys(
    ("wrong", "incorrect", "no", "n", "false", "0"), False
)


def read_verdicts(path: Path) -> list[Judgement]:
    """The verdicts in a CSV, in order. A row whose verdict is blank has not been judged, and is left out."""
    verdicts = []
    for row, interval in with_intervals([row for row in read_table(path, COLUMNS) if row["verdict"]]):
        if not (row["video"] and row["tag"] and interval):
            raise row.error("a verdict needs a video, a tag, a start and an end. Fill them in.")
        verdicts.append(Judgement(row["video"], row["tag"], *interval, yes_or_no(row, "verdict")))
    return verdicts


def yes_or_no(row: Row, column: str) -> bool:
    word = unicodedata.normalize("NFKC", row[column]).casefold().rstrip(".")
    if (answer := _ANSWERS.get(word)) is None:
        raise row.error(f"cannot understand {row[column][:40]!r} under {column!r}. Write yes or no.")
    return answer

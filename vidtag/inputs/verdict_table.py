"""Reads a CSV of spans that a person has marked right, wrong or unsure."""

import re
import unicodedata
from pathlib import Path
from typing import get_args

from vidtag.core.labels import Judgement, UnsureVerdict
from vidtag.core.result import Evidence
from vidtag.core.tags import tag_key
from vidtag.inputs.tables import Row, read_table
from vidtag.inputs.times import with_intervals

COLUMNS = ("video", "tag", "start", "end", "verdict")

_YES = ("right", "correct", "yes", "y", "true", "1")
_NO = ("wrong", "incorrect", "no", "n", "false", "0")
_UNSURE = ("unsure", "not sure", "u", "?")

AnyVerdict = Judgement | UnsureVerdict


def read_verdicts(path: Path) -> list[Judgement]:
    """The verdicts in a CSV that say right or wrong, in order."""
    return [verdict for verdict in read_all_verdicts(path) if isinstance(verdict, Judgement)]


def read_all_verdicts(path: Path) -> list[AnyVerdict]:
    """The verdicts in a CSV, in order. A row whose verdict is blank has not been judged, and is left out."""
    verdicts: list[AnyVerdict] = []
    judged_rows = [row for row in read_table(path, COLUMNS, optional=["kind", "sha256"]) if row["verdict"]]
    for row, interval in with_intervals(judged_rows):
        if not (row["video"] and row["tag"] and interval):
            raise row.error("a verdict needs a video, a tag, a start and an end. Fill them in.")
        if _word(row, "verdict") in _UNSURE:
            verdicts.append(UnsureVerdict(row["video"], row["tag"], *interval, _kind(row)))
        else:
            right = yes_or_no(row, "verdict", choices="right, wrong or unsure")
            verdicts.append(Judgement(row["video"], row["tag"], *interval, right, _kind(row), _sha256(row)))
    return verdicts


def _kind(row: Row) -> Evidence:
    """What the row judges. It is about the picture unless it says otherwise."""
    kinds: dict[str, Evidence] = {"": "seen", **{kind: kind for kind in get_args(Evidence)}}
    if (kind := kinds.get(tag_key(row["kind"]))) is None:
        raise row.error(f"cannot understand {row['kind'][:40]!r} under 'kind'. Write seen, said or written.")
    return kind


def _sha256(row: Row) -> str | None:
    digest = _word(row, "sha256")
    if digest and not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise row.error(
            f"{row['sha256'][:40]!r} is not a SHA-256. Write its 64 hexadecimal digits, or nothing."
        )
    return digest or None


def yes_or_no(row: Row, column: str, choices: str = "yes or no") -> bool:
    if (word := _word(row, column)) not in (*_YES, *_NO):
        raise row.error(f"cannot understand {row[column][:40]!r} under {column!r}. Write {choices}.")
    return word in _YES


def _word(row: Row, column: str) -> str:
    return unicodedata.normalize("NFKC", row[column]).casefold().rstrip(".")

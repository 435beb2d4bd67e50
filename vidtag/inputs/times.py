"""Parses times such as 65.5 and 1:05.5."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from vidtag.core.labels import Interval
from vidtag.inputs.tables import Row
from vidtag.support.errors import VidtagError

_TIME = re.compile(
    r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,7}(?:[.,]\d*)?|[.,]\d+) ?(?:s|secs?|seconds?)?", re.I
)
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def parse_time(text: str, decimal_comma: bool = False) -> float:
    """The seconds in "65.5", "1:05.5" or "0:01:05,500". "1,200" is read only with `decimal_comma`."""
    plain = unicodedata.normalize("NFKC", text).strip()
    if _MAYBE_THOUSANDS.fullmatch(plain) and not decimal_comma:
        readings = f"{plain.replace(',', '.')} or {plain.replace(',', '')}"
        raise VidtagError(f"The time {text!r} could be {readings} seconds. Write one of those.")
    if match := _TIME.fullmatch(plain):
        hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
        has_hours, has_minutes = match[1], match[2]
        overflows = (has_minutes and seconds >= 60) or (has_hours and minutes >= 60)
        if not overflows:
            return hours * 3600 + minutes * 60 + seconds
    raise VidtagError(f"{text[:40]!r} is not a time. Write seconds, such as 65.5, or mm:ss, such as 1:05.")


def with_intervals(rows: Sequence[Row]) -> Iterator[tuple[Row, Interval | None]]:
    """Each row with its `start` and `end` in seconds, or with None if both are blank."""
    cells = [row[column] for row in rows for column in ("start", "end")]
    decimal_comma = any("," in cell and not _MAYBE_THOUSANDS.fullmatch(cell) for cell in cells)
    for row in rows:
        if not (row["start"] or row["end"]):
            yield row, None
            continue
        if not (row["start"] and row["end"]):
            raise row.error("there is a start or an end, but not both. Fill in the other.")
        try:
            start, end = (parse_time(row[column], decimal_comma) for column in ("start", "end"))
        except VidtagError as error:
            raise row.error(str(error)) from None
        if end <= start:
            raise row.error(f"the end, {row['end']}, is not after the start, {row['start']}. Correct one.")
        yield row, (start, end)

"""Reads CSV tables, whatever their separator, column order and rows above the header."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from vidtag.core.tags import tag_key
from vidtag.support.errors import VidtagError
from vidtag.support.files import read_text
from vidtag.support.text import printable

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30
_OPEN_QUOTE = "a quote is left open. Close it."
_TEXT_MARK = re.compile(r"^'(?=[=+\-@'])")  # keeps a spreadsheet from running the cell


@dataclass(frozen=True)
class Row:
    """One row of a table, which knows its file and line for error messages."""

    path: Path
    line: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell without surrounding spaces. Empty if the table lacks the column."""
        return self.cells.get(column, "")

    def error(self, problem: str) -> VidtagError:
        return VidtagError(f"{self.path}, line {self.line}: {problem}")


class _Record(NamedTuple):
    line: int
    cells: list[str]
    text: str


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), list_column: str | None = None
) -> list[Row]:
    """The rows under the header that names the `required` columns, in any order, case or separator.

    `list_column` names a column of lists, whose items must not spill into the next column.
    """
    lines = io.StringIO(read_text(path)).readlines()
    wanted = {tag_key(column): column for column in [*required, *optional]}
    near_headers = []
    for separator in SEPARATORS:
        records = _records(path, lines, separator)
        for heading in islice(records, HEADER_WITHIN_ROWS):
            if len(heading.cells) == 1 and set(heading.cells[0]) & set(SEPARATORS):
                continue  # another separator divides this row
            header = [wanted.get(tag_key(cell)) for cell in heading.cells]
            if not set(required) <= set(header):
                near_headers.append(heading)
                continue
            if repeated := [column for column in wanted.values() if header.count(column) > 1]:
                raise Row(path, heading.line, {}).error(f"two columns are named {repeated[0]!r}. Keep one.")
            body = [record for record in records if record.cells != heading.cells]
            if list_column and separator == ",":
                unquoted = _first_unquoted_list(body, heading, header.index(list_column))
                if unquoted:
                    problem = f"the {list_column} seem to run into the next column. Put quotes around them."
                    raise Row(path, unquoted.line, {}).error(problem)
            return [_row(path, record, header, separator) for record in body]
    raise _no_header_error(path, required, near_headers)


def _no_header_error(path: Path, required: Sequence[str], records: Sequence[_Record]) -> VidtagError:
    """Names the columns that are needed, and those of the record that is most like a header."""

    def missing(record: _Record) -> list[str]:
        return [column for column in required if tag_key(column) not in map(tag_key, record.cells)]

    problem = f"{path} has no header row with the columns {', '.join(required)}."
    if not records:
        return VidtagError(f"{problem} Add one.")
    nearest = min(records, key=lambda record: (len(missing(record)), len(record.cells) < 2, record.line))
    found = shorten(printable(", ".join(nearest.cells)), 100, placeholder=" ...")
    return VidtagError(
        f"{problem} Line {nearest.line} has {found!r}. Rename or add columns, to give it "
        f"{', '.join(missing(nearest))}."
    )


def _records(path: Path, lines: list[str], separator: str) -> Iterator[_Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            if any(stripped := [_TEXT_MARK.sub("", cell.strip()) for cell in cells]):
                yield _Record(start + 1, stripped, "".join(lines[start : reader.line_num]).strip("\n"))
            start = reader.line_num
    except csv.Error as error:
        raise Row(path, start + 1, {}).error(_OPEN_QUOTE) from error


def _first_unquoted_list(records: list[_Record], heading: _Record, column: int) -> _Record | None:
    """The first record whose list runs into the next cell: `a.jpg,sea, sky` or `a.jpg,sea,sky,`."""
    quoting = any('"' in record.text for record in records)
    padded = quoting and all(len(record.cells) > len(heading.cells) for record in records)
    for record in records:
        item, next_cell = [*record.cells[column:], "", ""][:2]
        too_wide = len(record.cells) > len(heading.cells) and not padded
        sign_of_list = f"{item}," if too_wide else f",{item}, "
        if item and next_cell and sign_of_list in record.text:
            return record
    return None


def _row(path: Path, record: _Record, header: list[str | None], separator: str) -> Row:
    row = Row(
        path, record.line, {name: cell for name, cell in zip(header, record.cells, strict=False) if name}
    )
    if "\n" in record.text:  # either a cell holds a line break, or it has swallowed the rows below
        try:
            list(csv.reader([record.text], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise row.error(_OPEN_QUOTE) from error
    if any(record.cells[len(header) :]):
        raise row.error("there are more cells than columns. Put quotes around a cell that holds a list.")
    return row

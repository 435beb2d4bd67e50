"""Tables as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from vidtag.errors import VidtagError
from vidtag.files import read_text
from vidtag.tags import tag_key

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 30
_TEXT_MARK = re.compile(r"^'(?=[=+\-@'])")  # keeps a spreadsheet from running the cell


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell without surrounding spaces. Empty if the table lacks the column."""
        return self.cells.get(column, "")

    def error(self, problem: str) -> VidtagError:
        return VidtagError(f"{self.path}, line {self.line}: {problem}")


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the header that names the `required` columns, in any order, case or separator."""
    text = read_text(path)
    wanted = {tag_key(column): column for column in [*required, *optional]}
    for separator in _SEPARATORS:
        records = _records(path, text, separator)
        for line, cells in islice(records, _HEADER_WITHIN_ROWS):
            header = [wanted.get(tag_key(cell)) for cell in cells]
            if set(required) <= set(header):
                if twice := [column for column in wanted.values() if header.count(column) > 1]:
                    raise Row(path, line, {}).error(f"two columns are named {twice[0]!r}. Keep one.")
                return [_row(path, *record, header) for record in records if record[1] != cells]
    raise VidtagError(f"{path} has no header row with the columns {', '.join(required)}. Add one.")


def _records(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(stripped := [_TEXT_MARK.sub("", cell.strip()) for cell in cells]):
                yield reader.line_num, stripped
    except csv.Error as error:
        raise Row(path, reader.line_num, {}).error(f"{error}. Look for a quote left open.") from error


def _row(path: Path, line: int, cells: list[str], header: list[str | None]) -> Row:
    row = Row(path, line, {column: cell for column, cell in zip(header, cells, strict=False) if column})
    if any(cells[len(header) :]):
        raise row.error("there are more cells than columns. Put quotes around a cell that holds a list.")
    return row

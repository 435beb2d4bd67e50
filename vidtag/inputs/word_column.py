"""Tells a vocabulary that is a table from one that is a plain list, and finds the table's column of words."""

import csv
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from vidtag.core.tags import tag_key
from vidtag.inputs.tables import HEADER_WITHIN_ROWS, SEPARATORS
from vidtag.support.errors import VidtagError
from vidtag.support.progress import log

_WORD_HEADINGS = {
    "word",
    "words",
    "tag",
    "tags",
    "keyword",
    "keywords",
    "term",
    "terms",
    "vocabulary",
    "name",
}
_ALSO_ORDINARY_WORDS = {"tag", "name"}
_OTHER_HEADINGS = {
    "id",
    "count",
    "frequency",
    "category",
    "type",
    "description",
    "notes",
    "comment",
    "synonyms",
}
_SPREADSHEET_ENDINGS = (".csv", ".tsv")
_ROWS_EXAMINED = 200
_NUMBER = re.compile(r"[-+]?\d[\d.,: /%-]*")


def word_column(path: Path, text: str) -> str | None:
    """The heading of the column of words, or None if the file is a plain list. Raises if that is unclear."""
    lines = list(islice(filter(str.strip, text.split("\n")), _ROWS_EXAMINED))
    for number, line in enumerate(lines[:HEADER_WITHIN_ROWS]):
        separator = max(SEPARATORS, key=lambda separator: len(_cells(line, separator)))
        header = _cells(line, separator)
        keys = [tag_key(cell) for cell in header if cell]
        headings = [key for key in dict.fromkeys(keys) if key in _WORD_HEADINGS]
        if not headings:
            continue
        below = [row for later in lines[number + 1 :] if any(row := _cells(later, separator))]
        candidate = _PossibleHeader(path, line, number == 0, len(header), keys, below)
        if candidate.is_header():
            return _choose_heading(path, headings)
    return None


@dataclass(frozen=True)
class _PossibleHeader:
    """A line with a heading such as `tag` in it. It is either a table's header or part of a plain list."""

    path: Path
    line: str
    is_first: bool
    width: int
    keys: list[str]
    """Its cells that are not empty, as `tag_key` spells them."""
    below: list[list[str]]

    def is_header(self) -> bool:
        if not self.below:
            return self._in_spreadsheet and self.is_first and _WORD_HEADINGS.issuperset(self.keys)
        as_wide = [row for row in self.below if len(row) == self.width]
        is_grid = self.width > 1 and 2 * len(as_wide) >= len(self.below)
        if is_grid and any(map(_holds_numbers, zip(*as_wide, strict=True))):
            return True
        return self._heads_one_column() if len(self.keys) == 1 else self._heads_several_columns(is_grid)

    @property
    def _in_spreadsheet(self) -> bool:
        return self.path.suffix.lower() in _SPREADSHEET_ENDINGS

    def _heads_one_column(self) -> bool:
        if any(any(row[self.width :]) for row in self.below):  # the lines below are lists
            return False
        is_ordinary_word = self.keys[0] in _ALSO_ORDINARY_WORDS
        if self.is_first:
            return self._in_spreadsheet or not is_ordinary_word
        if self._in_spreadsheet and not is_ordinary_word:
            message = "%s: %r is read as a word. If it is a heading, delete the rows above it."
            log.warning(message, self.path, self.keys[0])
        return False

    def _heads_several_columns(self, is_grid: bool) -> bool:
        several_headings = len((_WORD_HEADINGS | _OTHER_HEADINGS).intersection(self.keys)) > 1
        if self.is_first and several_headings and (is_grid or self._in_spreadsheet):
            return True
        is_typed_list = re.search(r"[,;] ", self.line)  # spreadsheets put no space after a separator
        if is_typed_list or not is_grid:
            return False
        if self._in_spreadsheet and several_headings:
            return True
        if self._in_spreadsheet and self.is_first and (self.keys[0] in _WORD_HEADINGS or "word" in self.keys):
            return True
        raise VidtagError(
            f"{self.path}: the line {self.line.strip()[:60]!r} could be a table's header, or more words. "
            "Save a table as .csv with the heading `word` in its first row, or write one word on each line."
        )


def _choose_heading(path: Path, headings: list[str]) -> str:
    """Beside another heading, `name` is a label or a file's name, and not the word to look for."""
    headings = [heading for heading in headings if heading != "name"] or headings
    if len(headings) > 1:
        raise VidtagError(
            f"{path} has the columns {headings[0]!r} and {headings[1]!r}, and either could hold the words. "
            "Rename the one that does not."
        )
    return headings[0]


def _holds_numbers(column: tuple[str, ...]) -> bool:
    filled = [cell for cell in column if cell]
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in filled) > len(filled)


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:  # a line too long for a cell
        return [line]

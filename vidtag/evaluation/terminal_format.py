"""Renders a report's main tables for a terminal."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest
from textwrap import wrap
from typing import Literal, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from vidtag.evaluation import formatting
from vidtag.evaluation.report import Cell, Report, Table
from vidtag.support.text import printable

_UNLIMITED_WIDTH = 1000
_HEADING_WIDTH = 10


class _Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    justify: Literal["left", "right"]


def show(report: Report, console: Console, in_full: bool = False) -> None:
    """Unless `in_full`, tables of detail are left out, and long ones are cut to their previews."""
    console.print(Text(printable(report.title), "bold"))
    console.print(Text(printable(report.summary)))
    for table in report.parts:
        if isinstance(table, Table) and (in_full or not table.detail):
            _show_table(table if in_full else _preview(table), console, keep_intervals=in_full)
    for notice in report.notices:
        console.print(Text(f"\n{printable(notice)}", "yellow"))


def to_text(report: Report) -> str:
    text = io.StringIO()
    show(report, Console(file=text, width=120, color_system=None), in_full=True)
    return text.getvalue()


def _preview(table: Table) -> Table:
    rows = table.rows[: table.preview]
    if len(rows) == len(table.rows):
        return table
    note = (
        f"The first {len(rows)} of {len(table.rows):,} rows; --json or a saved report has all. {table.note}"
    )
    return replace(table, rows=rows, note=note)


def _show_table(table: Table, console: Console, keep_intervals: bool) -> None:
    """To fit, intervals go under their numbers or are dropped, and then the table is split by columns."""
    columns, note = _columns(table, formatting.cell_text), table.note
    if not _fits(table, columns, console):
        columns = _columns(table, _on_two_lines)
    if not (keep_intervals or _fits(table, columns, console)):
        with_intervals, columns = columns, _columns(table, _without_interval)
        if columns != with_intervals:
            note += " There is no room for intervals here; a saved report has them."
    console.print(Text(f"\n{printable(table.title)}", "bold cyan"))
    console.print(*_grids_that_fit(table, columns, console), sep="\n")
    if note:
        console.print(Text(printable(note.strip()), "dim"))


def _on_two_lines(cell: Cell, digits: int) -> str:
    return f"{formatting.value_text(cell, digits)}\n{formatting.small_print(cell, digits)}".strip()


def _without_interval(cell: Cell, digits: int) -> str:
    """A blank cell keeps its remark."""
    return formatting.value_text(cell, digits) or formatting.small_print(cell, digits)


def _fits(table: Table, columns: Sequence[_Column], console: Console) -> bool:
    unlimited = console.options.update_width(_UNLIMITED_WIDTH)
    return console.measure(_grid(table, columns), options=unlimited).maximum <= console.width


def _grids_that_fit(table: Table, columns: Sequence[_Column], console: Console) -> Iterator[Grid]:
    names, *others = columns
    piece = [names]
    for column in others:
        if len(piece) > 1 and not _fits(table, [*piece, column], console):
            yield _grid(table, piece)
            piece = [names]
        piece.append(column)
    yield _grid(table, piece)


def _columns(table: Table, text: Callable[[Cell, int], str]) -> list[_Column]:
    """A group becomes one column, as rich has no heading that spans several."""
    is_text = formatting.text_columns(table)
    headings = [formatting.group_and_heading(column) for column in table.columns]

    def heading_and_cells(index: int) -> list[str]:
        cells = [text(row[index], table.digits) for row in table.rows]
        lines = wrap(headings[index][1], max(_width(cells), _HEADING_WIDTH), break_long_words=False)
        return ["\n".join(lines), *cells]

    columns = []
    for group, indices in groupby(range(len(headings)), key=lambda index: headings[index][0]):
        if group:
            members = [heading_and_cells(index) for index in indices]
            heading, *cells = _joined(members)
            columns.append(_Column(f"{_padded(group, _width([heading]))}\n{heading}", cells, "left"))
        else:
            for index in indices:
                heading, *cells = heading_and_cells(index)
                columns.append(_Column(heading, cells, "left" if is_text[index] else "right"))
    return columns


def _joined(columns: Sequence[Sequence[str]]) -> Iterator[str]:
    """For each row, its texts side by side and aligned right. A text may have several lines."""
    widths = list(map(_width, columns))
    for texts in zip(*columns, strict=True):
        lines = zip_longest(*(text.split("\n") for text in texts), fillvalue="")
        yield "\n".join(" ".join(map(_padded, line, widths)) for line in lines)


def _width(texts: Sequence[str]) -> int:
    return max((cell_len(line) for text in texts for line in text.split("\n")), default=0)


def _padded(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text


def _grid(table: Table, columns: Sequence[_Column]) -> Grid:
    grid = Grid(box=box.HORIZONTALS, show_edge=False, padding=(0, 0, 0, 1), border_style="dim")
    for column in columns:
        grid.add_column(Text(column.heading), justify=column.justify, overflow="fold")
    for number, cells in enumerate(zip(*(column.cells for column in columns), strict=True), start=1):
        grid.add_row(*map(Text, cells), end_section=number == len(table.rows) - table.summary_rows)
    return grid

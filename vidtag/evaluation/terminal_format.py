"""Renders a report's main tables for a terminal."""

import io
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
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


class _Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    justify: Literal["left", "right"]


def show(report: Report, console: Console) -> None:
    console.print(Text(printable(report.title), "bold"))
    console.print(Text(printable(report.summary)))
    for table in report.parts:
        if isinstance(table, Table) and not table.detail:
            console.print(Text(f"\n{printable(table.title)}", "bold cyan"))
            console.print(*_grids_that_fit(table, console), sep="\n")
            if table.note:
                console.print(Text(printable(table.note), "dim"))
    for notice in report.notices:
        console.print(Text(f"\n{printable(notice)}", "yellow"))


def to_text(report: Report) -> str:
    text = io.StringIO()
    show(report, Console(file=text, width=120, color_system=None))
    return text.getvalue()


def _grids_that_fit(table: Table, console: Console) -> Iterator[Grid]:
    """Fit a table to the terminal: drop its intervals if it is too wide, then split it by columns."""
    unlimited = console.options.update_width(_UNLIMITED_WIDTH)

    def fits(columns: Sequence[_Column]) -> bool:
        return console.measure(_grid(table, columns), options=unlimited).maximum <= console.width

    with_intervals = _columns(table, formatting.cell_text)
    names, *others = with_intervals if fits(with_intervals) else _columns(table, formatting.value_text)
    piece = [names]
    for column in others:
        if len(piece) > 1 and not fits([*piece, column]):
            yield _grid(table, piece)
            piece = [names]
        piece.append(column)
    yield _grid(table, piece)


def _columns(table: Table, text: Callable[[Cell, int], str]) -> list[_Column]:
    """A group becomes one column, as rich has no heading that spans several."""
    is_text = formatting.text_columns(table)
    headings = [formatting.group_and_heading(column) for column in table.columns]

    def heading_and_cells(index: int) -> list[str]:
        _, heading = headings[index]
        return [heading, *(text(row[index], table.digits) for row in table.rows)]

    columns = []
    for group, indices in groupby(range(len(headings)), key=lambda index: headings[index][0]):
        if group:
            aligned = [_align_right(heading_and_cells(index)) for index in indices]
            heading, *cells = [" ".join(line) for line in zip(*aligned, strict=True)]
            columns.append(_Column(f"{group}\n{heading}", cells, "right"))
        else:
            for index in indices:
                heading, *cells = heading_and_cells(index)
                columns.append(_Column(heading, cells, "left" if is_text[index] else "right"))
    return columns


def _align_right(texts: Sequence[str]) -> list[str]:
    width = max(map(cell_len, texts))
    return [" " * (width - cell_len(text)) + text for text in texts]


def _grid(table: Table, columns: Sequence[_Column]) -> Grid:
    grid = Grid(box=box.HORIZONTALS, show_edge=False, padding=(0, 0, 0, 1), border_style="dim")
    for column in columns:
        grid.add_column(Text(column.heading), justify=column.justify, overflow="fold")
    for number, cells in enumerate(zip(*(column.cells for column in columns), strict=True), start=1):
        grid.add_row(*map(Text, cells), end_section=number == len(table.rows) - table.summary_rows)
    return grid

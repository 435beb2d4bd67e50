"""A report's main tables, for a terminal."""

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

_UNLIMITED = 1000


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
            console.print(*_fitted(table, console), sep="\n")
            if table.note:
                console.print(Text(printable(table.note), "dim"))
    for notice in report.notices:
        console.print(Text(f"\n{printable(notice)}", "yellow"))


def to_text(report: Report) -> str:
    text = io.StringIO()
    show(report, Console(file=text, width=120, color_system=None))
    return text.getvalue()


def _fitted(table: Table, console: Console) -> Iterator[Grid]:
    """A table that is too wide loses its intervals, and then comes in pieces. No figure is cut short."""
    roomy = console.options.update_width(_UNLIMITED)

    def fits(columns: Sequence[_Column]) -> bool:
        return console.measure(_grid(table, columns), options=roomy).maximum <= console.width

    whole = _columns(table, formatting.cell_text)
    names, *others = whole if fits(whole) else _columns(table, formatting.value_text)
    piece = [names]
    for column in others:
        if len(piece) > 1 and not fits([*piece, column]):
            yield _grid(table, piece)
            piece = [names]
        piece.append(column)
    yield _grid(table, piece)


def _columns(table: Table, text: Callable[[Cell, int], str]) -> list[_Column]:
    """A group becomes one column, as rich has no heading that spans several."""
    is_text, headings = (
        formatting.text_columns(table),
        [formatting.group_and_heading(c) for c in table.columns],
    )
    columns = []
    for _, run in groupby(range(len(headings)), key=lambda n: headings[n][0] or n):
        members = list(run)
        lines = [[headings[n][1], *(text(row[n], table.digits) for row in table.rows)] for n in members]
        if group := headings[members[0]][0]:
            heading, *cells = map(" ".join, zip(*map(_flush_right, lines), strict=True))
            columns.append(_Column(f"{group}\n{heading}", cells, "right"))
        else:
            columns.append(_Column(lines[0][0], lines[0][1:], "left" if is_text[members[0]] else "right"))
    return columns


def _flush_right(texts: Sequence[str]) -> list[str]:
    width = max(map(cell_len, texts))
    return [" " * (width - cell_len(text)) + text for text in texts]


def _grid(table: Table, columns: Sequence[_Column]) -> Grid:
    grid = Grid(box=box.HORIZONTALS, show_edge=False, padding=(0, 0, 0, 1), border_style="dim")
    for column in columns:
        grid.add_column(Text(column.heading), justify=column.justify, overflow="fold")
    for number, cells in enumerate(zip(*(column.cells for column in columns), strict=True), start=1):
        grid.add_row(*map(Text, cells), end_section=number == len(table.rows) - table.summary_rows)
    return grid

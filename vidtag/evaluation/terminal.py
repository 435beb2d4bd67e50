"""A report's main tables, for a terminal."""

import io
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table as Grid
from rich.text import Text

from vidtag.evaluation import layout
from vidtag.evaluation.report import Cell, Report, Table
from vidtag.reporting import printable

_UNLIMITED = 1000


def show(report: Report, console: Console) -> None:
    console.print(Text(printable(report.title), "bold"))
    console.print(Text(printable(report.summary)))
    for table in report.parts:
        if isinstance(table, Table) and not table.detail:
            console.print(Text(f"\n{printable(table.title)}", "bold cyan"))
            for grid in _fitted(table, console):
                console.print(grid)
            if table.note:
                console.print(Text(printable(table.note), "dim"))
    for notice in report.notices:
        console.print(Text(f"\n{printable(notice)}", "yellow"))


def to_text(report: Report) -> str:
    text = io.StringIO()
    show(report, Console(file=text, width=120, color_system=None))
    return text.getvalue()


def _fitted(table: Table, console: Console) -> Iterator[Grid]:
    """The table in as many pieces as the terminal's width takes, so that no figure is cut short."""
    roomy = console.options.update_width(_UNLIMITED)
    numbers = range(1, len(table.columns))
    piece: list[int] = []
    for _, run in groupby(numbers, key=lambda n: layout.group_and_heading(table.columns[n])[0] or n):
        group = list(run)
        if piece and Measurement.get(console, roomy, _grid(table, piece + group)).maximum > console.width:
            yield _grid(table, piece)
            piece = []
        piece += group
    yield _grid(table, piece)


def _grid(table: Table, columns: Sequence[int]) -> Grid:
    shown, is_text = [0, *columns], layout.text_columns(table)
    grid = Grid(box=box.HORIZONTALS, pad_edge=False, collapse_padding=True, border_style="dim")
    previous = ""
    for n in shown:
        group, heading = layout.group_and_heading(table.columns[n])
        title = Text(f"{group}\n{heading}" if group not in ("", previous) else heading)
        grid.add_column(title, justify="left" if is_text[n] else "right", overflow="fold")
        previous = group
    # Under a row of groups, intervals go on a line of their own, or the table would be twice as wide.
    between = "\n" if layout.column_groups(table) else " "
    for number, row in enumerate(table.rows, start=1):
        cells = [_cell(row[n], table.digits, between) for n in shown]
        grid.add_row(*cells, end_section=number == len(table.rows) - table.summary_rows)
    return grid


def _cell(cell: Cell, digits: int, between: str) -> Text:
    interval = layout.interval_text(cell, digits)
    return Text.assemble(layout.value_text(cell, digits), (interval and between + interval, "dim"))

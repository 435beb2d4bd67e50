"""A report's main tables, for a terminal."""

import io
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from rich import box
from rich.console import Console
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

    def fits(grid: Grid) -> bool:
        return (
            console.measure(grid, options=console.options.update_width(_UNLIMITED)).maximum <= console.width
        )

    numbers = range(1, len(table.columns))
    if fits(whole := _grid(table, numbers, layout.cell_text)):
        yield whole
        return
    piece: list[int] = []
    for _, run in groupby(numbers, key=lambda n: layout.group_and_heading(table.columns[n])[0] or n):
        group = list(run)
        if piece and not fits(_grid(table, piece + group, layout.value_text)):
            yield _grid(table, piece, layout.value_text)
            piece = []
        piece += group
    yield _grid(table, piece, layout.value_text)


def _grid(table: Table, columns: Sequence[int], text: Callable[[Cell, int], str]) -> Grid:
    shown, is_text = [0, *columns], layout.text_columns(table)
    grid = Grid(box=box.HORIZONTALS, show_edge=False, padding=(0, 0, 0, 1), border_style="dim")
    previous = ""
    for n in shown:
        group, heading = layout.group_and_heading(table.columns[n])
        title = Text(f"{group}\n{heading}" if group not in ("", previous) else heading)
        grid.add_column(title, justify="left" if is_text[n] else "right", overflow="fold")
        previous = group
    for number, row in enumerate(table.rows, start=1):
        cells = [Text(text(row[n], table.digits)) for n in shown]
        grid.add_row(*cells, end_section=number == len(table.rows) - table.summary_rows)
    return grid

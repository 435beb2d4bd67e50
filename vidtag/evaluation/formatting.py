"""Turns a report's cells, headings and provenance into text, for every format."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from vidtag.evaluation.report import Cell, Column, Estimate, NotedCell, Number, Table
from vidtag.support.text import printable


def noted(cell: Cell) -> NotedCell:
    """Any cell as a number with its notes. That of a text is blank."""
    if isinstance(cell, NotedCell):
        return cell
    return NotedCell(None if isinstance(cell, str) else cell)


def plain(cell: Cell) -> str | Number:
    """The cell without its notes."""
    return cell.number if isinstance(cell, NotedCell) else cell


def value_text(cell: Cell, digits: int) -> str:
    notes = noted(cell)
    match plain(cell):
        case None:
            return ""
        case Estimate(value=value) | (float() as value):
            text = f"{value:z.{digits}f}"
        case int() as value:
            text = f"{value:,}"
        case other:
            return printable(str(other))
    sign = "+" if notes.signed and round(value, digits) > 0 else ""
    return f"{'*' if notes.best else ''}{sign}{text}"


def small_print(cell: Cell, digits: int) -> str:
    """The interval and the remark."""
    notes = noted(cell)
    interval = notes.number if isinstance(notes.number, Estimate) else None
    bounds = f"[{interval.low:z.{digits}f}, {interval.high:z.{digits}f}]" if interval else ""
    return " ".join(filter(None, [bounds, notes.remark and f"({notes.remark})"]))


def cell_text(cell: Cell, digits: int) -> str:
    return f"{value_text(cell, digits)} {small_print(cell, digits)}".strip()


def has_content(row: Sequence[Cell], numbers: Sequence[int]) -> bool:
    """Whether the row shows anything in the columns with these numbers."""
    return any(cell_text(row[number], digits=0) for number in numbers)


def group_and_heading(column: Column) -> tuple[str, str]:
    group, heading = ("", column) if isinstance(column, str) else column
    return printable(group), printable(heading)


def full_heading(column: Column, between: str = ": ") -> str:
    return between.join(filter(None, group_and_heading(column)))


def column_groups(table: Table, numbers: Sequence[int] = ()) -> list[tuple[str, int]]:
    """The upper row of headings, each with the number of columns under it. Empty if there is none.

    It is for the columns with these `numbers`, or else for all.
    """
    groups = [group_and_heading(table.columns[n])[0] for n in numbers or range(len(table.columns))]
    return [(group, len(list(run))) for group, run in groupby(groups)] if any(groups) else []


def text_columns(table: Table) -> list[bool]:
    """For each column, whether it holds text, and so is aligned left."""
    return [any(isinstance(row[n], str) for row in table.rows) for n in range(len(table.columns))]


def flattened(facts: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Nested facts as dotted names and their values."""
    for name, value in facts.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        elif value is not None:
            text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            yield printable(f"{prefix}{name}"), printable(text)

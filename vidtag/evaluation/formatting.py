"""Turns a report's cells, headings and provenance into text, for every format."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from vidtag.evaluation.report import Cell, Column, Estimate, Table
from vidtag.support.text import printable


def value_text(cell: Cell, digits: int) -> str:
    match cell:
        case None:
            return ""
        case Estimate(value=value) | (float() as value):
            return f"{value:.{digits}f}"
        case int():
            return f"{cell:,}"
        case _:
            return printable(str(cell))


def interval_text(cell: Cell, digits: int) -> str:
    return f"[{cell.low:.{digits}f}, {cell.high:.{digits}f}]" if isinstance(cell, Estimate) else ""


def cell_text(cell: Cell, digits: int) -> str:
    return f"{value_text(cell, digits)} {interval_text(cell, digits)}".rstrip()


def group_and_heading(column: Column) -> tuple[str, str]:
    group, heading = ("", column) if isinstance(column, str) else column
    return printable(group), printable(heading)


def full_heading(column: Column, between: str = ": ") -> str:
    return between.join(filter(None, group_and_heading(column)))


def column_groups(table: Table) -> list[tuple[str, int]]:
    """The upper row of headings, each with the number of columns under it. Empty if there is none."""
    groups = [group_and_heading(column)[0] for column in table.columns]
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

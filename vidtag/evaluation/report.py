"""A report as plain data: tables, plots and pictures. `report_formats` renders it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


Cell = str | int | float | Estimate | None
"""None is shown blank."""
Column = str | tuple[str, str]
"""A heading, or the heading of a group of columns and then the column's own."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    """The first cell of each row names it."""
    note: str = ""
    digits: int = 3
    summary_rows: int = 0
    """How many of the last rows sum up the others."""
    detail: bool = False
    """Whether to leave it out of the terminal, and fold it away on the page."""
    hints: Mapping[str, str] = field(default_factory=dict)
    """What rows mean, by their names. Only the page has room for them."""


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, Sequence[tuple[float, float]]]
    """Each line's points, by its name."""
    note: str = ""
    diagonal: bool = False
    """Whether to draw y = x, with both axes from 0 to 1."""


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    caption: str
    detail: str = ""


@dataclass(frozen=True)
class Gallery:
    title: str
    pictures: Sequence[Picture]
    note: str = ""
    large: bool = False


@dataclass(frozen=True)
class Report:
    title: str
    summary: str = ""
    """A sentence on what was measured."""
    parts: Sequence[Table | Plot | Gallery] = ()
    figures: Mapping[str, Any] = field(default_factory=dict)
    """The top level of the JSON form."""
    notices: Sequence[str] = ()
    """What was skipped or went wrong."""
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """Versions, plugins and settings, as JSON would hold them."""

"""A report as plain data: tables, plots and pictures. `report_formats` renders it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vidtag.core.geometry import Box


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


Number = int | float | Estimate | None
"""None is shown blank."""


@dataclass(frozen=True)
class NotedCell:
    """A number, with what a reader must know about it."""

    number: Number
    remark: str = ""
    """Why it is blank, or has no interval."""
    best: bool = False
    """Whether no other method does better."""
    signed: bool = False
    """Whether it is a difference."""


Cell = str | Number | NotedCell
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
    preview: int | None = None
    """The number of rows that the terminal shows, and that the page shows at first."""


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
    jpeg: bytes | None
    """None if the video can no longer be read."""
    caption: str
    region: Box | None = None


@dataclass(frozen=True)
class Card:
    """Pictures that are shown, and enlarged, together."""

    title: str
    detail: str
    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Gallery:
    title: str
    cards: Sequence[Card]
    note: str = ""


@dataclass(frozen=True)
class Question:
    """Whether a suggested tag is seen from `start` to `end`. It names neither method nor score."""

    video: str
    tag: str
    start: float
    end: float
    time: float
    """Of the keyframe that is shown."""
    jpeg: bytes
    fingerprint: str
    """The video's, under which a browser remembers the answer."""


class VerdictRow(NamedTuple):
    """A row of verdicts.csv."""

    video: str
    tag: str
    start: float
    end: float
    verdict: str


@dataclass(frozen=True)
class Questionnaire:
    questions: Sequence[Question]
    """The first of the `total`."""
    total: int
    for_main_figures: int
    """How many of the first questions the methods' own thresholds need."""
    earlier: Sequence[VerdictRow] = ()
    """They are saved again with the answers, so that one file holds all."""


@dataclass(frozen=True)
class PageExtras:
    """What only the page shows."""

    galleries: Sequence[Gallery] = ()
    questionnaire: Questionnaire | None = None


@dataclass(frozen=True)
class Report:
    title: str
    summary: str = ""
    """A sentence on what was measured."""
    parts: Sequence[Table | Plot] = ()
    figures: Mapping[str, Any] = field(default_factory=dict)
    """The top level of the JSON form."""
    notices: Sequence[str] = ()
    """What was skipped or went wrong."""
    provenance: Mapping[str, Any] = field(default_factory=dict)
    """Versions, plugins and settings, as JSON would hold them."""
    page_extras: Callable[[], PageExtras] = PageExtras
    """Called only to write a page, as it may decode video."""

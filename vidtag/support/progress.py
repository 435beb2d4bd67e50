"""Progress and warnings. They stay silent unless a command, or a program, asks to show them."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING, Protocol

from vidtag.support.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress, Task

log = logging.getLogger("vidtag")

STALLED_SECONDS = 15
"""A stage that reports nothing for this long is waiting, as for a download, and its speed says nothing."""

_displays: list[Progress] = []
_cancellation: ContextVar[Event | None] = ContextVar("cancellation", default=None)


class _Cancelled(BaseException):
    """It is no `Exception`, so that a plugin neither catches it nor is blamed for it."""


class Advance(Protocol):
    def __call__(self, amount: float = 1, /) -> None: ...


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Advance]:
    """Show a bar while the block runs. Call what it yields with each amount done."""
    cancelled = _cancellation.get()
    display = _displays[-1] if _displays else None
    task = display.add_task(printable(label), total=total, advanced_at=monotonic()) if display else None

    def advance(amount: float = 1) -> None:
        if cancelled and cancelled.is_set():
            raise _Cancelled
        if display and task is not None:
            display.update(task, advance=amount, advanced_at=monotonic())

    try:
        yield advance
    finally:
        if display and task is not None:
            display.remove_task(task)


@contextmanager
def cancellable(cancelled: Event) -> Iterator[None]:
    """Once the event is set, the block ends with an exception at its next report of progress."""
    token = _cancellation.set(cancelled)
    try:
        yield
    finally:
        _cancellation.reset(token)


@contextmanager
def show_progress() -> Iterator[None]:
    """Draw bars and log messages on standard error while the block runs."""
    from rich import progress as bars
    from rich.console import Console
    from rich.text import Text

    class TimeColumn(bars.ProgressColumn):
        def render(self, task: Task) -> Text:
            return Text(_time_text(task), style="progress.remaining")

    console = Console(stderr=True)
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        TimeColumn(),
        console=console,
        transient=True,
        refresh_per_second=5,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    handler = _Handler(lambda line: console.print(line, markup=False, highlight=False, soft_wrap=True))
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.DEBUG if level == logging.DEBUG else logging.INFO)
    _displays.append(display)
    try:
        with display:
            yield
    finally:
        _displays.pop()
        log.setLevel(level)
        log.removeHandler(handler)


def _time_text(task: Task) -> str:
    """The time left or, where that cannot be known, the time so far."""
    is_stalled = monotonic() - task.fields["advanced_at"] > STALLED_SECONDS
    if is_stalled or task.finished or task.time_remaining is None:
        return f"{timedelta(seconds=int(task.elapsed or 0))} so far"
    return f"{timedelta(seconds=task.time_remaining)} left"


@contextmanager
def show_debug() -> Iterator[None]:
    """Write every log message, debug lines included, to standard error while the block runs."""

    def show(line: str) -> None:
        if not _displays:  # otherwise `show_progress` writes it, above its bars
            print(line, file=sys.stderr)

    handler, level = _Handler(show), log.level
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        log.setLevel(level)
        log.removeHandler(handler)


class _Handler(logging.Handler):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self.show = show

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        if record.levelno < logging.INFO:
            prefix = "Debug: "
        self.show(prefix + printable(record.getMessage()))

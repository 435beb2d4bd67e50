"""Printing a report, and saving it in the form that a file's extension names."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rich.console import Console

from vidtag.evaluation import page, terminal, text_forms
from vidtag.evaluation.report import Report
from vidtag.exporting.paths import cannot_write, check_output, real
from vidtag.support.errors import VidtagError, unknown
from vidtag.support.files import PathLike, atomic_path

Writer = Callable[[Report, Path], object]


def _text_file(render: Callable[[Report], str]) -> Writer:
    return lambda report, path: path.write_text(render(report), encoding="utf-8", errors="replace")


WRITERS: dict[str, Writer] = {
    ".csv": text_forms.write_csv,
    ".html": _text_file(page.to_html),
    ".json": _text_file(text_forms.to_json),
    ".md": _text_file(text_forms.to_markdown),
    ".tex": _text_file(text_forms.to_latex),
    ".txt": _text_file(terminal.to_text),
}


def check_outputs(paths: Iterable[Path], protected: Sequence[PathLike] = ()) -> None:
    """Refuse, before any work, a path that cannot take a report or that is one of the `protected` inputs."""
    for path in paths:
        _writer(path)
        check_output(path, protected)


def save(report: Report, path: Path) -> None:
    check_output(path)  # again, as an evaluation can take hours
    try:
        with atomic_path(real(path)) as scratch:
            _writer(path)(report, scratch)
    except OSError as error:
        raise cannot_write(path, error) from error


def publish(report: Report, paths: Iterable[Path], as_json: bool) -> None:
    """Save the report and print it. It is printed even if saving fails, as it may have taken hours."""
    try:
        for path in paths:
            save(report, path)
    finally:
        if as_json:
            sys.stdout.write(text_forms.to_json(report))
        else:
            terminal.show(report, Console())


def _writer(path: Path) -> Writer:
    if (extension := path.suffix.lower()) not in WRITERS:
        raise VidtagError(f"Cannot write {path}. {unknown('extension', extension, WRITERS)}")
    return WRITERS[extension]

"""A `Tagging` on the terminal, and in files."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from vidtag.exporting.paths import check_output, real
from vidtag.exporting.sheets import write_sheet
from vidtag.images.tagging import PhotoTags, ScoredTag, Tagging
from vidtag.support.errors import unknown
from vidtag.support.files import atomic_path
from vidtag.support.text import printable

_COLOURS = {"keep": "green", "drop": "red", "add": "cyan"}


def files_read(inputs: Sequence[Path | None]) -> list[Path]:
    """The given files, and the tables in the given folders."""
    given = [path for path in inputs if path]
    inside = [path for folder in given if folder.is_dir() for path in folder.iterdir()]
    return given + [path for path in inside if path.name.casefold() in ("tags.csv", "truth.csv")]


def check_outputs(paths: Sequence[Path], inputs: Sequence[Path | None]) -> None:
    """Refuse, before any work, a file that cannot be written or that the run reads."""
    for path in paths:
        if path.suffix.lower() not in _WRITERS:
            raise unknown("file ending", path.suffix, _WRITERS)
        check_output(path, files_read(inputs))


def publish(tagging: Tagging, paths: Sequence[Path], as_json: bool) -> None:
    for path in paths:
        check_output(path)  # again, as tagging can take hours
        with atomic_path(real(path)) as scratch:
            _WRITERS[path.suffix.lower()](tagging, scratch)
        click.echo(f"Wrote {printable(str(path))}", err=True)
    if as_json:
        click.echo(_json(tagging))
    elif not paths:
        click.echo("\n\n".join("\n".join(_lines(photo)) for photo in tagging.photos))


def _actions(photo: PhotoTags) -> dict[str, Sequence[ScoredTag]]:
    return {"keep": photo.keep, "drop": photo.drop, "add": photo.add}


def _lines(photo: PhotoTags) -> Iterator[str]:
    yield click.style(printable(photo.file), bold=True)
    for action, tags in _actions(photo).items():
        if tags:
            listed = ", ".join(f"{printable(tag.tag)} {tag.score:.2f}" for tag in tags)
            yield f"  {click.style(action.ljust(8), fg=_COLOURS[action])}  {listed}"
    if photo.filtered:
        listed = ", ".join(f"{tag} ({reason})" for tag, reason in photo.filtered.items())
        yield click.style(f"  filtered  {printable(listed)}", dim=True)
    elif not any(_actions(photo).values()):
        yield click.style("  no tags", dim=True)


def _json(tagging: Tagging) -> str:
    return json.dumps(tagging.to_dict(), indent=1)


def _write_json(tagging: Tagging, path: Path) -> None:
    path.write_text(_json(tagging) + "\n", "utf-8")


def _write_csv(tagging: Tagging, path: Path) -> None:
    rows: list[Sequence[object]] = []
    for photo in tagging.photos:
        for action, tags in _actions(photo).items():
            rows += [(photo.file, tag.tag, action, tag.score, None) for tag in tags]
        rows += [(photo.file, tag, "filtered", None, reason) for tag, reason in photo.filtered.items()]
    write_sheet(path, ["file", "tag", "action", "score", "reason"], rows)


_WRITERS = {".json": _write_json, ".csv": _write_csv}

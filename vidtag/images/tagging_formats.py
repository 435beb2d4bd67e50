"""The formats in which a `Tagging` can be saved or printed."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import click

from vidtag.exporting.formats import FormatTable, text_writer
from vidtag.exporting.sheets import write_sheet
from vidtag.images.tagging import PhotoTags, ScoredTag, Tagging
from vidtag.images.tagging_page import to_html
from vidtag.support.text import printable

_COLOURS = {"keep": "green", "drop": "red", "add": "cyan"}


def print_tagging(tagging: Tagging, as_json: bool) -> None:
    if as_json:
        click.echo(_to_json(tagging), nl=False)
    else:
        paragraphs = ["\n".join(_terminal_lines(photo)) for photo in tagging.photos]
        click.echo("\n\n".join(paragraphs))


def _tags_by_action(photo: PhotoTags) -> dict[str, Sequence[ScoredTag]]:
    return {"keep": photo.keep, "drop": photo.drop, "add": photo.add}


def _terminal_lines(photo: PhotoTags) -> Iterator[str]:
    yield click.style(printable(photo.file), bold=True)
    for action, tags in _tags_by_action(photo).items():
        if tags:
            listed = ", ".join(f"{printable(tag.tag)} {tag.score:.2f}" for tag in tags)
            yield f"  {click.style(action.ljust(8), fg=_COLOURS[action])}  {listed}"
    if photo.filtered:
        listed = ", ".join(f"{tag} ({reason})" for tag, reason in photo.filtered.items())
        yield click.style(f"  filtered  {printable(listed)}", dim=True)
    elif not any(_tags_by_action(photo).values()):
        yield click.style("  no tags", dim=True)


def _to_json(tagging: Tagging) -> str:
    return json.dumps(tagging.to_dict(), indent=1) + "\n"


def _write_csv(tagging: Tagging, path: Path) -> None:
    rows: list[Sequence[object]] = []
    for photo in tagging.photos:
        for action, tags in _tags_by_action(photo).items():
            rows += [(photo.file, tag.tag, action, tag.score, None) for tag in tags]
        rows += [(photo.file, tag, "filtered", None, reason) for tag, reason in photo.filtered.items()]
    write_sheet(path, ["file", "tag", "action", "score", "reason"], rows)


def tagging_formats(folder: Path) -> FormatTable[Tagging]:
    """`folder` is the one from which the photos' files are named."""
    page = text_writer(partial(to_html, folder=folder))
    return FormatTable.from_writers({"html": page, "json": text_writer(_to_json), "csv": _write_csv})

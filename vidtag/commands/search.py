import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import click

from vidtag.commands.options import (
    FILE,
    json_option,
    library_option,
    method_option,
    no_corrections_option,
    outputs_option,
    pad_option,
    plugin_options,
    refuse_double_printing,
)

PICTURE_ENDINGS = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".heic")
EXAMPLES = """\b
Examples:
  vidtag search "dog on a beach"
  vidtag search rex1.jpg rex2.jpg --folder ~/Videos/2024
  vidtag search Dijkstra --only said
  vidtag search road --with trees --without cars
  vidtag search sunset -o hits.html -o hits.otio -o clips:sunsets
"""


@click.command("search", epilog=EXAMPLES)
@click.argument("words", metavar="QUERY", nargs=-1)
@click.option(
    "--picture",
    "--image",
    "pictures",
    type=FILE,
    multiple=True,
    help="Find what looks like this picture, in place of a query. Can be repeated.",
)
@click.option(
    "--with", "with_tags", metavar="TAG", multiple=True, help="Only while this is seen too. Can be repeated."
)
@click.option(
    "--without",
    "without_tags",
    metavar="TAG",
    multiple=True,
    help="Only while this is clearly not seen. Can be repeated.",
)
@click.option("--folder", "folders", metavar="FOLDER", multiple=True, help="Only videos under this folder.")
@click.option("--category", "categories", metavar="NAME", multiple=True, help="Only videos of this category.")
@click.option(
    "--limit", metavar="N", type=click.IntRange(1, 1000), default=20, show_default=True, help="The most hits."
)
@click.option(
    "--only",
    type=click.Choice(["seen", "said", "written"]),
    multiple=True,
    help="Only hits of this kind. Can be repeated.",
)
@click.option("--threshold", metavar="SCORE", type=float, help="The least score that counts as seen.")
@outputs_option("Also write the hits to this page, table, timeline or folder of clips.")
@pad_option
@json_option
@no_corrections_option
@library_option
@method_option
@click.option("--features", metavar="NAMES", help="The feature extractors that the videos were indexed with.")
@click.option("--refiner", metavar="NAME", help="The refiner that scores the keyframes.")
@click.option("--filters", metavar="NAMES", help="Tag filters for the query, with commas between.")
@plugin_options
def command(
    words: tuple[str, ...],
    pictures: tuple[Path, ...],
    with_tags: tuple[str, ...],
    without_tags: tuple[str, ...],
    folders: tuple[str, ...],
    categories: tuple[str, ...],
    limit: int,
    only: tuple[Literal["seen", "said", "written"], ...],
    outputs: tuple[str, ...],
    pad: float | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find when something is seen, said or written in the indexed videos.

    QUERY is any words, whether or not a video has them as a tag, or the file names of pictures of one thing.
    """
    if bool(words) == bool(pictures):
        raise click.UsageError("Give either a query or --picture.")
    from vidtag.exporting import ResultOutputs
    from vidtag.library.api import Library
    from vidtag.library.listings import hits_table
    from vidtag.support.progress import log, show_progress
    from vidtag.support.text import printable

    text = " ".join(words) if words else None
    if text and text.lower().endswith(PICTURE_ENDINGS):
        are_several = all(word.lower().endswith(PICTURE_ENDINGS) for word in words)
        pictures = tuple(map(Path, words if are_several else [text]))  # or else one name with spaces
        text = None
    label = pictures[0].name if pictures else str(text)
    with show_progress():
        library = Library(**settings)
        inputs = [library.path, *pictures]
        defaults = {"cut": True, "hits_heading": _heading(label, with_tags, without_tags, only)}
        exports = ResultOutputs(
            library.engine, outputs, inputs=inputs, several=True, defaults=defaults, pad=pad
        )
        refuse_double_printing(as_json, exports.prints)
        hits = library.search(
            text,
            picture=pictures or None,
            folders=folders,
            categories=categories,
            limit=limit,
            only=only,
            with_tags=with_tags,
            without_tags=without_tags,
        )
    try:
        if not hits:
            hint = " A lower --threshold shows near misses in pictures." if not only or "seen" in only else ""
            if with_tags or without_tags:  # a lower threshold would make --without stricter
                hint = " Leave out a --with or --without to see more."
            click.echo(printable(f"Nothing matches {label!r}.{hint}"), err=True)
        if as_json:
            click.echo(json.dumps([hit.to_dict() for hit in hits]))
        elif hits and not exports.prints:
            click.echo(hits_table(hits))
    finally:  # write the files even if printing fails, as on a closed pipe
        if outputs:
            with show_progress():
                for source in dict.fromkeys(hit.source for hit in hits if hit.missing):
                    log.warning("The video that was at %s is missing, so its hits will not play.", source)
                exports.write(library.as_results(hits, label))


def _heading(query: str, with_tags: Sequence[str], without_tags: Sequence[str], only: Sequence[str]) -> str:
    """Such as "“road”, with trees, without cars, only seen"."""
    parts = [f"“{query}”", *(f"with {tag}" for tag in with_tags), *(f"without {tag}" for tag in without_tags)]
    if only:
        parts.append(f"only {' or '.join(only)}")
    return ", ".join(parts)

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from vidtag.commands.options import (
    FILE,
    FOLDER,
    F,
    allow_several_refiners,
    assignments,
    json_option,
    outputs_option,
    scoring_options,
    tags_option,
    together,
)


@click.group("images")
def command() -> None:
    """Refine, recommend and evaluate the tags of photos."""


_METHODS = "photos, paper-photos, poster, or a method in the config file."

_photo_options = together(
    click.option("--vocabulary", type=FILE, help="Choose only among the words in this file."),
    click.option(
        "--min-uses",
        type=click.IntRange(min=1),
        metavar="N",
        help="Choose among the tags that N photos carry. [default: one photo in 500, at most 50]",
    ),
    json_option,
    scoring_options,
)


def _outputs(endings: str) -> Callable[[F], F]:
    return outputs_option(f"Write a file: {endings}.", "FILE", type=click.Path(path_type=Path))


def _tagging_options(count: int) -> Callable[[F], F]:
    return together(
        click.option("--method", metavar="NAME", default="photos", help=_METHODS),
        click.option(
            "--count",
            type=click.IntRange(min=0),
            metavar="N",
            default=count,
            help=f"The most tags to add to a photo. [default: {count}]",
        ),
        click.option(
            "--threshold",
            metavar="SCORE",
            type=float,
            help="The least score at which a photo's own tag is kept.",
        ),
        click.option(
            "--suggestion-threshold",
            metavar="SCORE",
            type=float,
            help="The least score at which a tag is added.",
        ),
        _outputs(".json or .csv"),
        _photo_options,
    )


@command.command()
@click.argument("folder", type=FOLDER)
@_tagging_options(count=5)
def refine(folder: Path, as_json: bool, outputs: tuple[Path, ...], **settings: Any) -> None:
    """List the tags to keep, drop and add for a folder of photos.

    FOLDER holds the photos and a tags.csv with the columns file, tags and, optionally, owner.
    Nothing in it is changed.
    """
    from vidtag import images
    from vidtag.images.output import check_outputs, publish
    from vidtag.support.progress import show_progress

    check_outputs(outputs, [folder, settings["vocabulary"]])
    with show_progress():
        tagging = images.refine(folder, **settings)
    publish(tagging, outputs, as_json)


@command.command()
@click.argument("paths", metavar="PHOTO...", type=FILE, nargs=-1, required=True)
@tags_option("Tags that the photos already have, with commas between.")
@click.option("--photos", type=FOLDER, help="A folder of photos with a tags.csv, to learn from.")
@_tagging_options(count=10)
def recommend(paths: tuple[Path, ...], as_json: bool, outputs: tuple[Path, ...], **settings: Any) -> None:
    """Rank tags for new photos.

    The tags come from the --photos folder, or else from the built-in vocabulary.
    """
    from vidtag import images
    from vidtag.images.output import check_outputs, publish
    from vidtag.support.progress import show_progress

    check_outputs(outputs, [*paths, settings["photos"], settings["vocabulary"]])
    with show_progress():
        tagging = images.recommend(paths, **settings)
    publish(tagging, outputs, as_json)


@command.command()
@click.argument("folder", type=FOLDER)
@click.option("--method", "methods", metavar="NAME", multiple=True, help=f"{_METHODS} Can be repeated.")
@click.option(
    "--protocol",
    type=click.Choice(["whole", "split", "poster"]),
    default="whole",
    help="Refine the whole set; learn users' tags on one part and refine the rest; "
    "or learn the labels on one part and recommend for the rest. [default: whole]",
)
@click.option("--seeds", type=click.IntRange(min=1), metavar="N", default=10, help="Splits. [default: 10]")
@click.option(
    "--keep", type=click.IntRange(min=1), metavar="M", default=5, help="Tags kept a photo. [default: 5]"
)
@click.option(
    "--vary",
    metavar="PLUGIN.OPTION=VALUES",
    multiple=True,
    callback=assignments,
    help="A row for each value, as in tagrel.k=50,500.",
)
@click.option("--user-tags", is_flag=True, help="Under the poster's protocol, give users' tags as well.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Use only the first N photos.")
@click.option("--evaluators", metavar="NAMES", help="Evaluators, with commas between. [default: all]")
@_outputs(".html, .json, .csv, .md, .tex or .txt")
@_photo_options
def evaluate(
    folder: Path, refiner: tuple[str, ...], as_json: bool, outputs: tuple[Path, ...], **settings: Any
) -> None:
    """Measure refiners against labelled photos.

    FOLDER is MIRFlickr-25K, NUS-WIDE, or a folder of photos with a tags.csv and a truth.csv.
    """
    from vidtag import images
    from vidtag.evaluation.writers import check_outputs, publish
    from vidtag.images.output import files_read
    from vidtag.support.progress import show_progress

    check_outputs(outputs, protected=files_read([folder, settings["vocabulary"]]))
    with show_progress():
        comparison = images.evaluate(folder, refiners=refiner, **settings)
    publish(comparison.report(), outputs, as_json)


allow_several_refiners(evaluate)

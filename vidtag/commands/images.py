from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vidtag.commands.options import (
    FILE,
    FOLDER,
    F,
    allow_several_refiners,
    json_option,
    option_group,
    outputs_option,
    parse_plugin_options,
    refuse_double_printing,
    scoring_options,
    tags_option,
)

if TYPE_CHECKING:
    from vidtag.images import Tagging
    from vidtag.support.files import PathLike


@click.group("images")
def command() -> None:
    """Refine, recommend and evaluate the tags of photos."""


_METHODS = "photos, paper-photos, poster, or a method in the config file."

_photo_options = option_group(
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


def _outputs_option(endings: str) -> Callable[[F], F]:
    return outputs_option(f"Write a {endings} file, or FORMAT:- to print it.")


def _tagging_options(count: int) -> Callable[[F], F]:
    return option_group(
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
        _outputs_option(".html, .json or .csv"),
        _photo_options,
    )


def _input_files(paths: Sequence[Path], settings: Mapping[str, Any]) -> "list[PathLike]":
    """The files that a photo command reads, which no output may replace."""
    from vidtag.exporting.paths import photo_inputs, settings_inputs
    from vidtag.plugins.settings import Settings

    named = Settings(
        vocabulary=settings["vocabulary"], config=settings["config"], plugins=settings["plugins"]
    )
    return [*photo_inputs(paths), *settings_inputs(named)]


def _run_tagging(
    tag_photos: Callable[[], "Tagging"],
    folder: Path,
    outputs: Sequence[str],
    inputs: "Sequence[PathLike]",
    as_json: bool,
) -> None:
    """Check the outputs, call `tag_photos`, and print or save its tags. It names photos from `folder`."""
    from vidtag.exporting.outputs import Outputs
    from vidtag.images.tagging_formats import print_tagging, tagging_formats
    from vidtag.support.progress import show_progress

    tagging_outputs = Outputs(tagging_formats(folder), outputs, inputs)
    refuse_double_printing(as_json, tagging_outputs.prints)
    with show_progress():
        tagging = tag_photos()

    def show() -> None:
        if as_json or not outputs:  # a file takes the place of the listing, which can be very long
            print_tagging(tagging, as_json)

    tagging_outputs.show_and_write(tagging, show)


@command.command()
@click.argument("folder", type=FOLDER)
@_tagging_options(count=5)
def refine(folder: Path, as_json: bool, outputs: tuple[str, ...], **settings: Any) -> None:
    """List the tags to keep, drop and add for a folder of photos.

    FOLDER holds the photos and a tags.csv with the columns file, tags and, optionally, owner.
    Nothing in it is changed.
    """
    from vidtag import images

    inputs = _input_files([folder], settings)
    _run_tagging(lambda: images.refine(folder, **settings), folder, outputs, inputs, as_json)


@command.command()
@click.argument("paths", metavar="PHOTO...", type=FILE, nargs=-1, required=True)
@tags_option("Tags that the photos already have, with commas between.")
@click.option("--photos", type=FOLDER, help="A folder of photos with a tags.csv, to learn from.")
@_tagging_options(count=10)
def recommend(paths: tuple[Path, ...], as_json: bool, outputs: tuple[str, ...], **settings: Any) -> None:
    """Rank tags for new photos.

    The tags come from the --photos folder, or else from the built-in vocabulary.
    """
    from vidtag import images

    reference_folder = [settings["photos"]] if settings["photos"] else []
    inputs = _input_files([*paths, *reference_folder], settings)
    _run_tagging(lambda: images.recommend(paths, **settings), Path(), outputs, inputs, as_json)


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
    callback=parse_plugin_options,
    help="A row for each value, as in tagrel.k=50,500.",
)
@click.option("--user-tags", is_flag=True, help="Under the poster's protocol, give users' tags as well.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Use only the first N photos.")
@click.option("--evaluators", metavar="NAMES", help="Evaluators, with commas between. [default: all]")
@_outputs_option(".html, .json, .csv, .md, .tex or .txt")
@_photo_options
def evaluate(
    folder: Path, refiner: tuple[str, ...], as_json: bool, outputs: tuple[str, ...], **settings: Any
) -> None:
    """Measure refiners against labelled photos.

    FOLDER is MIRFlickr-25K, NUS-WIDE, or a folder of photos with a tags.csv and a truth.csv.
    """
    from vidtag import images
    from vidtag.evaluation.report_formats import REPORT_FORMATS, print_report
    from vidtag.exporting.outputs import Outputs
    from vidtag.support.progress import show_progress

    report_outputs = Outputs(REPORT_FORMATS, outputs, _input_files([folder], settings))
    refuse_double_printing(as_json, report_outputs.prints)
    with show_progress():
        report = images.evaluate(folder, refiners=refiner, **settings).report()
    report_outputs.show_and_write(report, lambda: print_report(report, as_json))


allow_several_refiners(evaluate)

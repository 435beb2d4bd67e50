"""Options that several commands share. Each option's name is a field of `Settings`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from vidtag.commands import debug_option

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FOLDER.name = "folder"  # click's own word is "directory"


def option_group(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """One decorator that adds all these options, in this order."""

    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def parse_plugin_options(
    ctx: click.Context, _: click.Parameter, texts: tuple[str, ...]
) -> dict[str, dict[str, str]]:
    options: dict[str, dict[str, str]] = {}
    for text in texts:
        target, equals, value = text.partition("=")
        plugin, dot, option = target.strip().rpartition(".")
        if not (equals and dot):
            raise click.BadParameter(f"{target!r} is not PLUGIN.OPTION=VALUE, such as tagrel.k=50.")
        options.setdefault(plugin, {})[option.replace("-", "_")] = value
    return options


def outputs_option(meaning: str, metavar: str = "[FORMAT:]FILE") -> Callable[[F], F]:
    help_text = f"{meaning} Can be repeated."
    return click.option("-o", "--output", "outputs", metavar=metavar, multiple=True, help=help_text)


def refuse_double_printing(as_json: bool, an_output_prints: bool) -> None:
    if as_json and an_output_prints:
        raise click.UsageError("--json and -o FORMAT:- would both print. Choose one.")


def _join_tag_lists(ctx: click.Context, _: click.Parameter, lists: tuple[str, ...]) -> str | None:
    # In an ASCII locale, the bytes of other letters arrive undecoded.
    return "\n".join(lists).encode("utf-8", "surrogateescape").decode("utf-8", "replace") if lists else None


def tags_option(meaning: str) -> Callable[[F], F]:
    return click.option("--tags", metavar="LIST", multiple=True, callback=_join_tag_lists, help=meaning)


no_corrections_option = click.option(
    "--no-corrections", "corrections", flag_value=False, default=True, help="Ignore the saved corrections."
)
pad_option = click.option(
    "--pad",
    metavar="SECONDS",
    type=click.FloatRange(min=0),
    help="Keep this much before and after each cut, in clips, reels and edit timelines.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
method_option = click.option(
    "--method",
    metavar="NAME",
    default="default",
    help="default, careful (a second model; downloads 3.5 GB), paper, or a method in the config file.",
)
library_option = click.option(
    "--library",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Use this library file, not the usual one.",
)
plugin_file_option = click.option(
    "--plugin", "plugins", type=FILE, multiple=True, help="Load this Python file as a plugin."
)

plugin_options = option_group(
    click.option(
        "--set",
        "options",
        metavar="PLUGIN.OPTION=VALUE",
        multiple=True,
        callback=parse_plugin_options,
        help="Set a plugin's option; `vidtag plugins` lists them.",
    ),
    plugin_file_option,
    click.option("--config", type=FILE, help="A TOML file of methods and options."),
    debug_option,
)

scoring_options = option_group(
    click.option("--features", metavar="NAMES", help="Feature extractors, with commas between."),
    click.option("--refiner", metavar="NAME", help="The refiner that scores the tags."),
    click.option("--index", metavar="NAME", help="The neighbour index."),
    click.option("--filters", metavar="NAMES", help="Tag filters, with commas between."),
    click.option("--device", metavar="NAME", help="Run the model on cuda or mps (needs the torch extra)."),
    click.option("--fresh", is_flag=True, help="Reuse nothing that is cached about this input."),
    plugin_options,
)

video_options = option_group(
    click.option("--vocabulary", type=FILE, help="Suggest only the words in this file."),
    click.option("--photos", type=FOLDER, help="A folder of photos with a tags.csv, to use as evidence."),
    click.option(
        "--online/--offline",
        default=None,
        help="Send the tags to Wikipedia and photo services, or not. [default: only for a URL]",
    ),
    click.option(
        "--wait",
        metavar="SECONDS",
        type=float,
        default=20.0,
        show_default=True,
        help="How long to wait for the services after decoding.",
    ),
    click.option(
        "--threshold", metavar="SCORE", type=float, help="The least score that counts as on screen."
    ),
    click.option(
        "--suggestion-threshold", metavar="SCORE", type=float, help="The same for suggestions alone."
    ),
    click.option("--fast", is_flag=True, help="Decode only I-frames: quicker, with rougher times."),
    click.option("--video-source", metavar="NAME", help="The plugin that fetches the video."),
    click.option("--detector", metavar="NAME", help="The shot detector."),
    click.option(
        "--text-sources",
        metavar="NAMES",
        help='What hears and reads the video, with commas between, or "" for pictures only.',
    ),
    click.option("--expanders", metavar="NAMES", help="Tag expanders, with commas between."),
    click.option("--photo-source", metavar="NAME", help="The plugin that finds photos."),
    library_option,
    scoring_options,
)


def allow_several_refiners(command: click.Command) -> None:
    """Make a command's --refiner repeatable, for comparisons."""
    option = next(parameter for parameter in command.params if parameter.name == "refiner")
    assert isinstance(option, click.Option)
    option.multiple, option.help = True, "A refiner to score with. Can be repeated, to compare."

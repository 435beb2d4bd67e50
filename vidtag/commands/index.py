from pathlib import Path
from typing import Any

import click

from vidtag.commands.options import json_option, video_options

library_option = click.option(
    "--library",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="VIDTAG_LIBRARY",
    help="Use this library file, not the usual one.",
)


@click.command("index")
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@click.option("--tags", metavar="TAGS", help="Look for these in every video, in place of its own tags.")
@click.option("--list", "listing", is_flag=True, help="List the indexed videos.")
@click.option("--remove", is_flag=True, help="Take the videos out of the library. Their corrections stay.")
@click.option("--scheduler", metavar="ADDRESS", help="Do the work on this Dask cluster.")
@library_option
@json_option
@video_options
def command(sources: tuple[str, ...], **settings: Any) -> None:
    """Add files, folders, URLs and playlists to the library."""

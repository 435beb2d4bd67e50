import json
from typing import Any

import click

from vidtag.commands.options import json_option, method_option, tags_option, video_options

EXAMPLES = """\b
Examples:
  vidtag index ~/Videos https://www.youtube.com/playlist?list=PLAYLIST_ID
  vidtag index --list
  vidtag index --remove ~/Videos/old
  vidtag index --prune
"""


@click.command("index", epilog=EXAMPLES)
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@tags_option("Tags to look for. [default: each video's own]")
@click.option("--list", "listing", is_flag=True, help="List the indexed videos.")
@click.option("--remove", is_flag=True, help="Take the sources out. Their files and corrections stay.")
@click.option("--prune", is_flag=True, help="Take out the videos whose files were deleted or recorded over.")
@click.option("--scheduler", metavar="ADDRESS", help="Do the work on a Dask cluster (needs the dask extra).")
@json_option
@method_option
@video_options
def command(
    sources: tuple[str, ...],
    tags: str | None,
    listing: bool,
    remove: bool,
    prune: bool,
    scheduler: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Add videos to the library, to search them later.

    A SOURCE is a file, a folder, or the address of a video or playlist. Unchanged videos are skipped, so a
    run that was stopped goes on where it was. With sources, --prune follows the indexing, and looks only
    under them. The exit status is 1 if any video failed, or was left because its site is limiting requests.
    """
    if listing + remove + prune > 1:
        raise click.UsageError("Give only one of --list, --remove and --prune.")
    if listing == bool(sources) and not prune:
        raise click.UsageError("Give one or more sources, or --list alone, or --prune.")
    from vidtag.library import listings
    from vidtag.library.api import Library
    from vidtag.support.progress import log, show_progress
    from vidtag.support.text import printable

    library = Library(**settings)
    if listing:
        videos = library.videos()
        table = listings.videos_table(videos) or "The library is empty."
        click.echo(json.dumps(videos, default=vars) if as_json else table, err=not (videos or as_json))
    elif remove or not sources:
        with show_progress():
            removed = library.remove(*sources) if remove else library.prune()
        lines = "\n".join(f"Removed {printable(source)}" for source in removed) or "Nothing to remove."
        click.echo(json.dumps(removed) if as_json else lines)
    else:
        with show_progress():
            outcomes = library.index(*sources, tags=tags, scheduler=scheduler)
            for source in library.prune(*sources) if prune else ():
                log.info("Removed the missing video that was at %s", source)
        click.echo(json.dumps(outcomes, default=vars) if as_json else listings.outcomes_summary(outcomes))
        if any(outcome.status in ("failed", "postponed") for outcome in outcomes):
            raise click.exceptions.Exit(1)

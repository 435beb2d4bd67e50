import json
from typing import Any

import click

from vidtag.commands.options import json_option, method_option, tags_option, video_options

EXAMPLES = """\b
Examples:
  vidtag index ~/Videos https://www.youtube.com/playlist?list=PLAYLIST_ID
  vidtag index --list
  vidtag index --remove ~/Videos/old
"""


@click.command("index", epilog=EXAMPLES)
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@tags_option("Tags to look for. [default: each video's own]")
@click.option("--list", "listing", is_flag=True, help="List the indexed videos.")
@click.option("--remove", is_flag=True, help="Take the sources out. Their files and corrections stay.")
@click.option("--scheduler", metavar="ADDRESS", help="Do the work on a Dask cluster (needs the dask extra).")
@json_option
@method_option
@video_options
def command(
    sources: tuple[str, ...],
    tags: str | None,
    listing: bool,
    remove: bool,
    scheduler: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Add videos to the library, to search them later.

    A SOURCE is a file, a folder, or the address of a video or playlist. Unchanged videos are skipped, so a
    run that was stopped goes on where it was. The exit status is 1 if any video failed.
    """
    if listing == bool(sources) or (listing and remove):
        raise click.UsageError("Give one or more sources, or --list alone.")
    from vidtag.library import listings
    from vidtag.library.api import Library
    from vidtag.reporting import printable, show_progress

    library = Library(**settings)
    if listing:
        videos = library.videos()
        table = listings.videos_table(videos) or "The library is empty."
        click.echo(json.dumps(videos, default=vars) if as_json else table, err=not (videos or as_json))
    elif remove:
        removed = library.remove(*sources)
        click.echo(json.dumps(removed) if as_json else "\n".join(f"Removed {printable(s)}" for s in removed))
    else:
        with show_progress():
            outcomes = library.index(*sources, tags=tags, scheduler=scheduler)
        click.echo(json.dumps(outcomes, default=vars) if as_json else listings.outcomes_summary(outcomes))
        if any(outcome.status == "failed" for outcome in outcomes):
            raise click.exceptions.Exit(1)

import json
from typing import Any

import click

from vidtag.commands.options import json_option, library_option, method_option, plugin_options

EXAMPLES = """\b
Examples:
  vidtag correct walk.mp4 Rex 0:12 0:19
  vidtag correct walk.mp4 wolf --absent
  vidtag correct marks.csv
"""


@click.command("correct", epilog=EXAMPLES)
@click.argument("arguments", metavar="VIDEO TAG [START END] | FILE", nargs=-1)
@click.option("--absent", is_flag=True, help="The tag is not on screen then.")
@click.option("--list", "listing", is_flag=True, help="List the corrections, each with its number.")
@click.option("--forget", metavar="NUMBER", type=int, multiple=True, help="Take this correction back.")
@json_option
@library_option
@method_option
@click.option("--features", metavar="NAMES", help="Feature extractors, for a video that is not indexed.")
@plugin_options
def command(
    arguments: tuple[str, ...],
    absent: bool,
    listing: bool,
    forget: tuple[int, ...],
    as_json: bool,
    **settings: Any,
) -> None:
    """Record that a tag is, or is not, on screen.

    The correction wins from then on, and similar shots in other videos learn from it. START and END are
    seconds or mm:ss; without them it covers the whole video. FILE is the CSV that the result page saves.
    """
    actions_given = sum(map(bool, (arguments, listing, forget)))
    if actions_given != 1 or len(arguments) not in (0, 1, 2, 4):
        raise click.UsageError("Give VIDEO TAG START END, or VIDEO TAG, or a FILE, or --list, or --forget.")
    if absent and len(arguments) < 2:
        raise click.UsageError("--absent goes with a VIDEO and a TAG.")
    if len(arguments) == 1 and not arguments[0].lower().endswith((".csv", ".tsv", ".txt")):
        raise click.UsageError(f"{arguments[0]} is not a .csv file of verdicts. For a video, add a TAG.")
    from vidtag.inputs.times import parse_time
    from vidtag.library.api import Library
    from vidtag.library.listings import corrections_table
    from vidtag.support.progress import show_progress

    library = Library(**settings)
    with show_progress():
        if listing:
            corrections = library.corrections()
        elif forget:
            corrections = library.forget(*forget)
        elif len(arguments) == 1:
            corrections = library.correct_from(arguments[0])
        else:
            source, tag, *times = arguments
            corrections = [library.correct(source, tag, *map(parse_time, times), present=not absent)]
    if as_json:
        click.echo(json.dumps(corrections, default=vars))
    elif corrections:
        click.echo(("Forgot:\n" if forget else "") + corrections_table(corrections))
    else:
        click.echo("There are no corrections.", err=True)

import json
from typing import Any, Literal

import click

from vidtag.commands.options import json_option, library_option, method_option, plugin_options

EXAMPLES = """\b
Examples:
  vidtag correct walk.mp4 Rex 0:12 0:19
  vidtag correct walk.mp4 wolf --absent
  vidtag correct talk.mp4 Dijkstra 5:01 5:03 --said
  vidtag correct marks.csv
"""


@click.command("correct", epilog=EXAMPLES)
@click.argument("arguments", metavar="VIDEO TAG [START END] | FILE", nargs=-1)
@click.option("--absent", is_flag=True, help="The tag is not there then.")
@click.option("--said", is_flag=True, help="Correct whether it is said, not whether it is seen.")
@click.option("--written", is_flag=True, help="Correct whether it is written on screen.")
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
    said: bool,
    written: bool,
    listing: bool,
    forget: tuple[int, ...],
    as_json: bool,
    **settings: Any,
) -> None:
    """Record that a tag is, or is not, seen, said or written.

    The correction wins from then on, and similar shots in other videos learn from it. START and END are
    seconds or mm:ss; without them it covers the whole video. FILE is the CSV that the result page saves.
    """
    actions_given = sum(map(bool, (arguments, listing, forget)))
    if actions_given != 1 or len(arguments) not in (0, 1, 2, 4):
        raise click.UsageError("Give VIDEO TAG START END, or VIDEO TAG, or a FILE, or --list, or --forget.")
    if (absent or said or written) and len(arguments) < 2:
        raise click.UsageError("--absent, --said and --written go with a VIDEO and a TAG.")
    if said and written:
        raise click.UsageError("Give --said or --written, not both.")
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
            kind: Literal["seen", "said", "written"] = "said" if said else "written" if written else "seen"
            corrections = [
                library.correct(source, tag, *map(parse_time, times), present=not absent, kind=kind)
            ]
    if as_json:
        click.echo(json.dumps(corrections, default=vars))
    elif corrections:
        click.echo(("Forgot:\n" if forget else "") + corrections_table(corrections))
    else:
        click.echo("There are no corrections.", err=True)

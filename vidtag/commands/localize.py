from typing import Any

import click

from vidtag.commands.options import json_option, method_option, video_options

EXAMPLES = """\b
Examples:
  vidtag localize clip.mp4 --tags "wild horses, koala, polar bear"
  vidtag localize https://youtu.be/VIDEO_ID -o report.html -o result.json
"""


@click.command("localize", epilog=EXAMPLES)
@click.argument("source")
@click.option(
    "--tags",
    metavar="LIST",
    multiple=True,
    help="Tags to look for, with commas, semicolons, lines or # between. [default: the video's own]",
)
@click.option(
    "-o",
    "--output",
    "outputs",
    metavar="[FORMAT:]FILE",
    multiple=True,
    help="Also write this file; `vidtag export --help` lists the formats. Can be repeated.",
)
@json_option
@click.option("--all", "everything", is_flag=True, help="Print every span and every suggestion.")
@click.option(
    "--no-corrections", "corrections", flag_value=False, default=True, help="Ignore the saved corrections."
)
@method_option
@video_options
def command(
    source: str,
    tags: tuple[str, ...],
    outputs: tuple[str, ...],
    as_json: bool,
    everything: bool,
    **settings: Any,
) -> None:
    """Find when each tag is on screen.

    SOURCE is a video file, or the address of a video on the web.
    """
    from vidtag.exporting import Exports, video_inputs
    from vidtag.pipeline import Localizer
    from vidtag.reporting import printable, show_progress
    from vidtag.settings import Settings
    from vidtag.terminal import print_result

    # In an ASCII locale, the bytes of other letters arrive undecoded.
    pasted = "\n".join(tags).encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    with show_progress():
        localizer = Localizer(Settings(**settings))
        exports = Exports(localizer.engine, outputs, inputs=video_inputs(source))
        result = localizer.localize(source, pasted if tags else None)
    try:
        if as_json:
            click.echo(result.to_json())
        if as_json or exports.prints:
            for notice in result.notices:
                click.echo(printable(notice), err=True)
        else:
            print_result(result, everything)
    finally:  # a closed pipe must not cost the files
        with show_progress():
            exports.write(result)

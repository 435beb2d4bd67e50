from typing import Any

import click

from vidtag.commands.options import (
    json_option,
    method_option,
    no_corrections_option,
    outputs_option,
    pad_option,
    refuse_double_printing,
    tags_option,
    video_options,
)

EXAMPLES = """\b
Examples:
  vidtag localize clip.mp4 --tags "wild horses, koala, polar bear"
  vidtag localize https://youtu.be/VIDEO_ID -o report.html -o result.json
"""


@click.command("localize", epilog=EXAMPLES)
@click.argument("source")
@tags_option("Tags to look for, with commas, semicolons, lines or # between. [default: the video's own]")
@outputs_option("Also write this file; `vidtag export --help` lists the formats.")
@pad_option
@json_option
@click.option("--all", "show_all", is_flag=True, help="Print every time, quotation and suggestion.")
@no_corrections_option
@method_option
@video_options
def command(
    source: str,
    tags: str | None,
    outputs: tuple[str, ...],
    pad: float | None,
    as_json: bool,
    show_all: bool,
    **settings: Any,
) -> None:
    """Find when each tag is seen, said or written.

    SOURCE is a video file, or the address of a video on the web.
    """
    from vidtag.api import Localizer
    from vidtag.exporting import ResultOutputs, video_inputs
    from vidtag.plugins.settings import Settings
    from vidtag.support.progress import show_progress
    from vidtag.support.text import printable
    from vidtag.terminal import print_result

    with show_progress():
        localizer = Localizer(Settings(**settings))
        exports = ResultOutputs(localizer.engine, outputs, inputs=video_inputs(source), pad=pad)
        refuse_double_printing(as_json, exports.prints)
        result = localizer.localize(source, tags)
    if as_json or exports.prints:  # otherwise the timeline shows the notices
        for notice in result.notices:
            click.echo(printable(notice), err=True)
    if as_json:
        exports.show_and_write([result], lambda: click.echo(result.to_json()))
    else:
        exports.show_and_write([result], lambda: print_result(result, show_all))

from functools import partial
from pathlib import Path
from typing import Any

import click

from vidtag.commands.options import (
    FILE,
    library_option,
    no_corrections_option,
    outputs_option,
    pad_option,
    plugin_options,
)

FORMATS = """\b
Formats, by the file's ending or as FORMAT:FILE:
  html        .html         a page with the video, a lane for each tag and the evidence
  json        .json         the whole result
  csv         .csv          a row for each span and mention, for spreadsheets
  vtt, srt    .vtt .srt     subtitles that name what is seen, said and written
  tags        .tags.txt     the improved tag list, for YouTube
  chapters    .txt          chapters for a YouTube description
  ffmetadata  .ffmetadata   chapters for MP4 and MKV
  otio, edl   .otio .edl    markers for Resolve and other editors
  xmeml       .xml          Final Cut 7 XML, for Premiere and Resolve
  fcpxml      .fcpxml       for Final Cut Pro
  google      .google.json  Google Video Intelligence's JSON, with labels and text
  transcript                all that is said and written
  clips       FOLDER/       a video file for each span and mention
  reel        .mp4          those clips joined into one video

\b
Examples:
  vidtag export result.json -o report.html -o tags.vtt
  vidtag export result.json -o chapters:-
  vidtag export result.json --tag koala -o clips:koalas
  vidtag export result.json --set reel.only=said -o quotes.mp4
"""


@click.command("export", epilog=FORMATS)
@click.argument("saved", metavar="RESULT...", type=FILE, nargs=-1, required=True)
@outputs_option("Write this file, or FORMAT:- to print it, in place of the timeline.")
@pad_option
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Keep only this tag. Can be repeated.")
@click.option("--threshold", metavar="SCORE", type=float, help="Find the spans again at this score.")
@click.option("--video", type=FILE, help="Where the video is now, if it has moved.")
@click.option("--all", "show_all", is_flag=True, help="Print every time, quotation and suggestion.")
@no_corrections_option
@library_option
@plugin_options
def command(
    saved: tuple[Path, ...],
    outputs: tuple[str, ...],
    pad: float | None,
    tags: tuple[str, ...],
    threshold: float | None,
    video: Path | None,
    show_all: bool,
    **settings: Any,
) -> None:
    """Convert saved results without analysing again.

    RESULT is a file from `vidtag localize -o result.json`. Corrections made since then are applied.
    """
    from vidtag.exporting import ResultOutputs
    from vidtag.exporting.saved_results import load_results
    from vidtag.library.correction_set import load_corrections
    from vidtag.library.transcripts import load_transcripts
    from vidtag.plugins.engine import Engine
    from vidtag.plugins.settings import Settings
    from vidtag.support.progress import show_progress
    from vidtag.terminal import print_result

    with show_progress():
        engine = Engine(Settings(threshold=threshold, **settings))
        # A tag that is asked for by name always counts, and its page shows nothing else of the video.
        defaults = {"suggestions": True, "excerpt": True} if tags else {}
        stored = partial(load_transcripts, engine.settings.library_file)
        exports = ResultOutputs(
            engine,
            outputs,
            inputs=saved,
            several=len(saved) > 1,
            defaults=defaults,
            pad=pad,
            stored_transcripts=stored,
        )
        corrections_of = partial(load_corrections, engine.settings) if engine.settings.corrections else None
        results = load_results(saved, tags, threshold, video, corrections_of)
        exports.write(results)
    if not outputs:
        for number, result in enumerate(results):
            if number:
                click.echo()
            print_result(result, show_all)

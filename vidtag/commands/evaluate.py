from pathlib import Path
from typing import Any, Literal

import click

from vidtag.commands.options import (
    FILE,
    allow_several_refiners,
    json_option,
    outputs_option,
    refuse_double_printing,
    video_options,
)

_COMPARABLE = ("threshold", "suggestion_threshold", "detector", "features", "text_sources")


@click.command("evaluate")
@click.argument("dataset", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--method",
    "methods",
    metavar="NAME",
    multiple=True,
    help="default, careful, paper, or a method in the config file. Can be repeated, to compare.",
)
@json_option
@outputs_option("Write the report as .html, .json, .csv, .md, .tex or .txt, or FORMAT:- to print it.")
@click.option("--evaluators", metavar="NAMES", help="Evaluators, with commas between. [default: all]")
@click.option(
    "--thresholds",
    metavar="NUMBERS",
    multiple=True,
    help="The thresholds of the table of suggestions by category, such as 1,3,5.",
)
@click.option(
    "--unjudged",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the suggestions that no label settles to this folder, with a page to judge them on.",
)
@click.option("--verdicts", type=FILE, multiple=True, help="The verdicts.csv that a report's page saves.")
@click.option(
    "--exhaustive/--not-exhaustive",
    default=None,
    help="Whether a suggestion without a label is wrong, or unjudged. [default: as the data set says]",
)
@click.option(
    "--reference",
    type=click.Choice(["photos", "videos"]),
    default="photos",
    help="What the refiner learns from: photos, or the other videos and their input tags. [default: photos]",
)
@click.option("--corrections", is_flag=True, help="Use the corrections in the library, as localize does.")
@video_options
def command(
    dataset: Path,
    methods: tuple[str, ...],
    refiner: tuple[str, ...],
    as_json: bool,
    outputs: tuple[str, ...],
    thresholds: tuple[str, ...],
    unjudged: Path | None,
    verdicts: tuple[Path, ...],
    exhaustive: bool | None,
    reference: Literal["photos", "videos"],
    **settings: Any,
) -> None:
    """Measure methods against labelled videos.

    DATASET is a folder of videos with a truth.json or a truth.csv, or that file itself. A truth.json can
    label what is said and written, as well as what is seen.
    """
    from vidtag.api import evaluate
    from vidtag.evaluation.report_formats import REPORT_FORMATS, print_report
    from vidtag.evaluation.unjudged import check_unjudged_folder, write_unjudged
    from vidtag.evaluation.video_dataset import read_dataset
    from vidtag.exporting.outputs import Outputs
    from vidtag.exporting.paths import settings_inputs
    from vidtag.plugins.settings import Settings
    from vidtag.support.progress import show_progress

    repeated = {name: settings.pop(name) for name in _COMPARABLE}
    settings |= {name: values[0] for name, values in repeated.items() if len(values) == 1}
    compare = {name: values for name, values in repeated.items() if len(values) > 1}
    with show_progress():
        labelled = read_dataset(dataset, verdicts, exhaustive)
        inputs = [*labelled.files, *settings_inputs(Settings(**settings))]
        report_outputs = Outputs(REPORT_FORMATS, outputs, inputs)
        refuse_double_printing(as_json, report_outputs.prints)
        if unjudged:
            check_unjudged_folder(unjudged)
        evaluation = evaluate(
            labelled,
            methods=methods,
            refiners=refiner,
            compare=compare,
            thresholds=",".join(thresholds),
            reference=reference,
            keep_going=not click.get_current_context().meta.get("debug"),
            **settings,
        )
        report = evaluation.report
    try:
        report_outputs.show_and_write(report, lambda: print_report(report, as_json))
    finally:  # write the sheet even if printing or another output fails
        if unjudged:
            with show_progress():
                write_unjudged(evaluation, unjudged)


allow_several_refiners(command)
for option in command.params:
    if isinstance(option, click.Option) and option.name in _COMPARABLE:
        option.multiple, option.help = True, f"{option.help} Can be repeated, to compare."

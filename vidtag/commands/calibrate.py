from pathlib import Path
from typing import Any

import click

from vidtag.commands.options import FILE, FOLDER, json_option, method_option, scoring_options


@click.command("calibrate")
@click.argument("dataset", type=click.Path(exists=True, path_type=Path))
@click.option("--vocabulary", type=FILE, help="The other words that the labels cover, to fit suggestions on.")
@click.option("--photos", type=FOLDER, help="A folder of photos with a tags.csv, to fit their weights too.")
@click.option("--verdicts", type=FILE, multiple=True, help="A CSV of built-in words' spans, right or wrong.")
@method_option
@json_option
@scoring_options
def command(dataset: Path, verdicts: tuple[Path, ...], as_json: bool, **settings: Any) -> None:
    """Fit a model's profile, so that its scores become probabilities.

    DATASET is a folder of labelled videos, as for `vidtag evaluate`. The model is the first of the
    features that reads text. Later runs with that model use the stored profile.
    """
    from vidtag.evaluation.calibrating import calibrate
    from vidtag.evaluation.report_formats import print_report
    from vidtag.evaluation.video_dataset import read_dataset
    from vidtag.plugins.settings import Settings
    from vidtag.support.progress import log, show_progress

    with show_progress():
        labelled = read_dataset(dataset, verdicts)
        calibrated = calibrate(labelled, Settings(**settings, online=False, corrections=False))
        report = calibrated.evaluation.report
        log.info("Saved the profile as %s. Delete that file to go back.", calibrated.path)
    print_report(report, as_json)

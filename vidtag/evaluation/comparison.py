"""Methods side by side on one data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Literal

from vidtag.evaluation import sections, writers
from vidtag.evaluation.dataset import Dataset, read_dataset
from vidtag.evaluation.measuring import EvaluatorSet
from vidtag.evaluation.report import Report
from vidtag.evaluation.running import CorrectionLoader, Run, run_method
from vidtag.evaluation.scorecard import Scorecard
from vidtag.evaluation.thresholds import parse_thresholds
from vidtag.pipeline import Pipeline
from vidtag.plugins.engine import Engine
from vidtag.plugins.settings import Settings
from vidtag.support.errors import VidtagError, unknown
from vidtag.support.files import PathLike


@dataclass(frozen=True)
class Evaluation:
    dataset: Dataset
    methods: Mapping[str, Scorecard]
    """Each on the same videos."""
    failures: Mapping[str, str]
    """Why each video, or each method that worked on no video, is left out."""

    @classmethod
    def of(
        cls, dataset: Dataset, runs: Mapping[str, Run], panel: EvaluatorSet, thresholds: Sequence[float] = ()
    ) -> "Evaluation":
        """Measures results that are already made, on the videos that every method managed."""
        working = {name: run for name, run in runs.items() if run.results}
        failures = {video: why for run in working.values() for video, why in run.failures.items()}
        videos = [video for video in dataset.labels if all(video in run.results for run in working.values())]
        if not (working and videos):
            video, why = next(failure for run in runs.values() for failure in run.failures.items())
            raise VidtagError(f"No video could be evaluated. The first to fail was {video}: {why}")
        failures |= {
            f"the method {n}": min(run.failures.items())[1] for n, run in runs.items() if not run.results
        }
        labels = {video: dataset.labels[video] for video in videos}
        return cls(
            dataset, {n: Scorecard(run, labels, panel, thresholds) for n, run in working.items()}, failures
        )

    @property
    def figures(self) -> Mapping[str, int | float | None]:
        """The first method's figures."""
        return next(iter(self.methods.values())).figures

    @cached_property
    def report(self) -> Report:
        return sections.report(self.dataset, self.methods, self.failures)

    def save(self, path: PathLike) -> None:
        """Write the report as .html, .json, .csv, .md, .tex or .txt."""
        writers.check_outputs([Path(path)], self.dataset.files)
        writers.save(self.report, Path(path))


def compare_methods(
    dataset: PathLike | Dataset,
    common: Settings,
    methods: Sequence[str],
    refiners: Sequence[str],
    thresholds: str | Sequence[float],
    reference: Literal["photos", "videos"],
    keep_going: bool,
    load_corrections: CorrectionLoader,
) -> Evaluation:
    """Measure each of the `methods`, with each of the `refiners`. `vidtag.evaluate` has the details."""
    if reference not in ("photos", "videos"):
        raise unknown("reference", reference, ["photos", "videos"])
    chosen = parse_thresholds(thresholds)
    dataset = dataset if isinstance(dataset, Dataset) else read_dataset(dataset)
    # Everything is built first, so that a wrong choice is refused before any method runs.
    pipelines = {name: Pipeline(each) for name, each in _contenders(common, methods, refiners).items()}
    panel = EvaluatorSet(next(iter(pipelines.values())).engine, "video")
    if reference == "videos":
        for pipeline in pipelines.values():
            _require_no_photos(pipeline.engine)
    # Each is dropped after its run, and its model with it.
    runs = {
        name: run_method(
            name, pipelines.pop(name), dataset, reference == "videos", keep_going, load_corrections
        )
        for name in [*pipelines]
    }
    return Evaluation.of(dataset, runs, panel, chosen)


def _contenders(common: Settings, methods: Sequence[str], refiners: Sequence[str]) -> dict[str, Settings]:
    """By the shortest name that tells them apart."""
    methods = [methods] if isinstance(methods, str) else methods or [common.method]
    refiners = [refiners] if isinstance(refiners, str) else refiners or [common.refiner or ""]
    contenders = {}
    for method, refiner in product(methods, refiners):
        implied = refiner and list(methods) == ["default"]
        name = refiner if implied else "+".join(filter(None, [method, refiner]))
        contenders[name] = replace(common, method=method, refiner=refiner or None)
    return contenders


def _require_no_photos(engine: Engine) -> None:
    if engine.settings.photos:
        raise VidtagError("With --reference videos, the photos would go unused. Leave out one option.")
    for extractor in engine.extractors:
        if extractor.learns:
            raise VidtagError(
                f"The feature {extractor.name!r} learns from photos, and --reference videos uses none. "
                "Choose others with --features."
            )

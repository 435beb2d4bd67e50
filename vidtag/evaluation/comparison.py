"""Compares methods on one data set of videos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.method_evaluation import MethodEvaluation
from vidtag.evaluation.method_run import CorrectionLoader, MethodRun, run_method
from vidtag.evaluation.report import Report
from vidtag.evaluation.report_formats import REPORT_FORMATS
from vidtag.evaluation.thresholds import parse_thresholds
from vidtag.evaluation.variants import Variant, VariantRunner, expand_variants, with_each_setting
from vidtag.evaluation.video_dataset import VideoDataset, read_dataset
from vidtag.evaluation.video_report import build_report
from vidtag.exporting.outputs import Outputs
from vidtag.pipeline import Pipeline
from vidtag.plugins.engine import Engine
from vidtag.plugins.settings import Settings
from vidtag.support.errors import VidtagError, unknown
from vidtag.support.files import PathLike


@dataclass(frozen=True)
class Evaluation:
    """The figures of one or more methods on a data set of videos."""

    dataset: VideoDataset
    methods: Mapping[str, MethodEvaluation]
    """By name. All are measured on the same videos."""
    failures: Mapping[str, str]
    """Why each video, or each method that worked on no video, is left out."""

    @classmethod
    def of(
        cls,
        dataset: VideoDataset,
        runs: Mapping[str, MethodRun],
        evaluators: EvaluatorSet,
        thresholds: Sequence[float] = (),
    ) -> "Evaluation":
        """Measure finished runs, on the videos for which every run has a result."""
        videos = [video for video in dataset.labels if all(video in run.results for run in runs.values())]
        failures = {video: reason for run in runs.values() for video, reason in run.failures.items()}
        if not videos:
            raise _no_video_error(failures)
        labels = {video: dataset.labels[video] for video in videos}
        methods = {name: MethodEvaluation(run, labels, evaluators, thresholds) for name, run in runs.items()}
        return cls(dataset, methods, failures)

    @property
    def figures(self) -> Mapping[str, int | float | None]:
        """The first method's figures."""
        return next(iter(self.methods.values())).figures

    @cached_property
    def report(self) -> Report:
        return build_report(self.dataset, self.methods, self.failures)

    def save(self, path: PathLike) -> None:
        """Write the report as .html, .json, .csv, .md, .tex or .txt."""
        Outputs(REPORT_FORMATS, [path], self.dataset.files).write(self.report)


def compare_methods(
    dataset: PathLike | VideoDataset,
    common: Settings,
    methods: Sequence[str],
    refiners: Sequence[str],
    compare: Mapping[str, Sequence[Any]],
    thresholds: str | Sequence[float],
    reference: Literal["photos", "videos"],
    keep_going: bool,
    load_corrections: CorrectionLoader,
) -> Evaluation:
    """Measure each of the `methods`, with each of the `refiners`. `vidtag.evaluate` has the details."""
    if reference not in ("photos", "videos"):
        raise unknown("reference", reference, ["photos", "videos"])
    table_thresholds = parse_thresholds(thresholds)
    videos = dataset if isinstance(dataset, VideoDataset) else read_dataset(dataset)
    learn_from_videos = reference == "videos"

    def build(settings: Settings) -> Pipeline:
        pipeline = Pipeline(settings)
        if learn_from_videos:
            _require_no_photos(pipeline.engine)
        return pipeline

    def measure(name: str, pipeline: Pipeline) -> MethodRun:
        run = run_method(name, pipeline, videos, learn_from_videos, keep_going, load_corrections)
        if not run.results:
            raise _no_video_error(run.failures)
        return run

    variants = with_each_setting(expand_variants(common, methods, refiners), compare)
    only_default = all(variant.settings.method == "default" for variant in variants)
    runner = VariantRunner(variants, partial(_variant_name, omit_method=only_default), build)
    evaluators = EvaluatorSet(next(iter(runner.pending.values())).engine, "video")
    runs = runner.run(measure, keep_going=keep_going)

    evaluation = Evaluation.of(videos, runs, evaluators, table_thresholds)
    failed_methods = {f"the method {name}": reason for name, reason in runner.failures.items()}
    return replace(evaluation, failures={**evaluation.failures, **failed_methods})


def _variant_name(variant: Variant, omit_method: bool) -> str:
    """A short name that tells the variants apart: "paper", "paper+tagrel" or "tagrel, threshold 3"."""
    method, refiner = variant.settings.method, variant.settings.refiner
    plugins = "+".join(filter(None, [None if omit_method else method, refiner]))
    compared = [f"{name.replace('_', ' ')} {_value_text(value)}" for name, value in variant.compared.items()]
    return ", ".join(filter(None, [plugins, *compared])) or method


def _value_text(value: object) -> str:
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value) or "none"


def _no_video_error(failures: Mapping[str, str]) -> VidtagError:
    # The last failure got furthest. The first may be only a missing file, which says nothing of the method.
    video, reason = list(failures.items())[-1]
    return VidtagError(f"No video could be evaluated. The last to fail was {video}: {reason}")


def _require_no_photos(engine: Engine) -> None:
    if engine.settings.photos:
        raise VidtagError("With --reference videos, the photos would go unused. Leave out one option.")
    for extractor in engine.extractors:
        if extractor.learns:
            raise VidtagError(
                f"The feature {extractor.name!r} learns from photos, and --reference videos uses none. "
                "Choose others with --features."
            )

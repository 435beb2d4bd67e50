"""Compares methods and refiners on one data set of photos."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

from vidtag.evaluation.variants import Variant, VariantRunner, expand_variants
from vidtag.images.comparison_report import Comparison, Outcome
from vidtag.images.experiments import Experiment, Protocol
from vidtag.images.measurement import PhotoBenchmark
from vidtag.images.photo_dataset import read_photo_dataset
from vidtag.images.tagging import DEFAULT_METHOD
from vidtag.plugins.engine import Engine
from vidtag.plugins.roles import roles
from vidtag.plugins.settings import Options, Settings

FEATURE_FILE_METHOD = "paper-photos"
"""The default for a data set that has published vectors but no pictures."""


def evaluate(
    folder: str | PathLike[str],
    *,
    methods: Sequence[str] = (),
    refiners: Sequence[str] = (),
    vary: Options | None = None,
    protocol: Protocol = "whole",
    seeds: int = 10,
    keep: int = 5,
    user_tags: bool = False,
    min_uses: int | None = None,
    limit: int | None = None,
    **settings: Any,
) -> Comparison:
    """Measure each of the `methods` with each of the `refiners` against a data set's ground truth.

    `vary` adds a row for each value of an option: {"tagrel": {"k": [50, 500]}}. `keep` is the m of the
    F-scores, and `limit` takes only the first photos. Other keyword arguments are the fields of `Settings`.
    """
    experiment = Experiment(protocol, seeds, user_tags)
    dataset = read_photo_dataset(Path(folder))
    default_method = DEFAULT_METHOD if dataset.photos else FEATURE_FILE_METHOD
    common = Settings(**{"method": default_method, **settings})
    if common.filters is None:  # the survey's filter alone, so that the vocabulary is the same for all
        common = replace(common, filters=roles().vocabulary_filters)

    @lru_cache(maxsize=1)  # a method's variants run one after another, and share its vectors
    def benchmark_for(method: str) -> PhotoBenchmark:
        return PhotoBenchmark(Engine(replace(common, method=method)), dataset, experiment, min_uses, limit)

    def measure(name: str, engine: Engine) -> Outcome:
        return benchmark_for(engine.settings.method).measure(name, engine, keep)

    variants = expand_variants(common, methods, refiners, vary)
    several_methods = len({variant.settings.method for variant in variants}) > 1
    runner = VariantRunner(variants, partial(_variant_name, with_method=several_methods), _build_engine)
    outcomes = runner.run(measure, prepare=lambda engine: benchmark_for(engine.settings.method))

    last = benchmark_for(variants[-1].settings.method)
    notices = [f"Left out {name}. {reason}" for name, reason in runner.failures.items()]
    return Comparison(
        dataset=dataset.name,
        photos=len(last.photos),
        vocabulary=last.vocabulary,
        concepts=last.concepts,
        experiment=experiment,
        keep=keep,
        outcomes=list(outcomes.values()),
        notices=notices,
    )


def _variant_name(variant: Variant, with_method: bool) -> str:
    """Such as "tagrel", "tagrel k=50" or "paper-photos: tagrel k=50"."""
    refiner = str(variant.settings.resolve().refiner)
    name = " ".join([refiner, *(f"{varied.option}={varied.value}" for varied in variant.varied)])
    return f"{variant.settings.method}: {name}" if with_method else name


def _build_engine(settings: Settings) -> Engine:
    engine = Engine(replace(settings, fresh=True))  # a cached fit would hide the time that fitting takes
    engine.build("refiner", str(engine.choices.refiner))  # refuses a wrong option before any work
    return engine

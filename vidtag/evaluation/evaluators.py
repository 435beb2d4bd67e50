"""Runs the evaluator plugins, and gives their figures bootstrap confidence intervals."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Literal, TypeVar

import numpy as np

from vidtag.core.trial import Trial
from vidtag.evaluation.report import Estimate
from vidtag.plugins.checked import CheckedEvaluator
from vidtag.plugins.engine import Engine
from vidtag.plugins.registry import HOST_PACKAGE
from vidtag.support.errors import PluginError, VidtagError
from vidtag.support.progress import log

T = TypeVar("T")
Figures = Mapping[str, int | float | None]
Estimates = dict[str, Estimate | int | float | None]

FEWEST_TRIALS = 5
"""With fewer, a bootstrap interval means nothing."""
RESAMPLES = 500


class EvaluatorSet:
    """The evaluators that the settings choose, or else all that suit the subject."""

    def __init__(self, engine: Engine, subject: Literal["video", "photos"]) -> None:
        self.by_name: dict[str, CheckedEvaluator] = {}
        self._asked_for = bool(engine.choices.evaluators)
        for name in engine.choices.evaluators or engine.registry.names("evaluator"):
            try:
                evaluator = engine.build("evaluator", name)
            except VidtagError as error:
                self._skip(engine.registry.find("evaluator", name).package, error)
                continue
            if evaluator.suits(subject):
                self.by_name[name] = evaluator
            elif self._asked_for:
                raise VidtagError(f"The evaluator {name!r} is for {evaluator.subject}. Leave it out.")

    def only(self, *names: str) -> "EvaluatorSet":
        """The subset of the evaluators that have these names."""
        subset = copy(self)
        subset.by_name = {name: self.by_name[name] for name in names if name in self.by_name}
        return subset

    def meanings(self) -> dict[str, str]:
        """A short description of each figure, by its name."""
        return dict(ChainMap(*(evaluator.meanings for evaluator in self.by_name.values())))

    def record(self) -> dict[str, str]:
        """Each evaluator's package and version."""
        entries = [evaluator.plugin_info for evaluator in self.by_name.values()]
        return {entry.name: f"{entry.package} {entry.version}" for entry in entries}

    def figures(self, trials: Sequence[Trial]) -> dict[str, int | float | None]:
        """Every evaluator's figures. A repeated name is prefixed with its evaluator's name."""
        figures: dict[str, int | float | None] = {}
        for name, evaluator in list(self.by_name.items()):
            try:
                answer = evaluator.evaluate(trials)
            except PluginError as error:
                self._skip(evaluator.plugin_info.package, error)
                del self.by_name[name]
                continue
            figures |= {f"{name}.{key}" if key in figures else key: value for key, value in answer.items()}
        return figures

    def estimates(self, trials: Sequence[Trial]) -> Estimates:
        return bootstrap(self.figures, trials)

    def differences(self, trials: Sequence[Trial], base: Sequence[Trial]) -> Estimates:
        """Each figure minus its value on the `base` trials, with intervals from a paired bootstrap."""

        def measure(pairs: Sequence[tuple[Trial, Trial]]) -> Figures:
            figures = self.figures([trial for trial, _ in pairs])
            base_figures = self.figures([base_trial for _, base_trial in pairs])
            return {
                name: value - base_value
                for name, value in figures.items()
                if isinstance(value, float) and (base_value := base_figures.get(name)) is not None
            }

        return bootstrap(measure, list(zip(trials, base, strict=True)))

    def _skip(self, package: str, error: VidtagError) -> None:
        """Leave out a broken third-party evaluator, unless the user asked for it by name."""
        if self._asked_for or package == HOST_PACKAGE:
            raise error
        log.warning("%s Its figures are left out.", error)


def bootstrap(measure: Callable[[Sequence[T]], Figures], trials: Sequence[T]) -> Estimates:
    """The figures, with 95% percentile intervals for those defined on enough trials. Counts get none."""
    figures = measure(trials)
    by_trial = [measure([trial]) for trial in trials]
    with_enough_trials = {
        name: value
        for name, value in figures.items()
        if isinstance(value, float) and len(_defined_values(name, by_trial)) >= FEWEST_TRIALS
    }
    estimates: Estimates = dict(figures)
    if not with_enough_trials:
        return estimates
    draws = np.random.default_rng(0).integers(len(trials), size=(RESAMPLES, len(trials)))
    resampled = [measure([trials[index] for index in draw]) for draw in draws]
    for name, value in with_enough_trials.items():
        low, high = np.percentile(_defined_values(name, resampled), [2.5, 97.5])
        estimates[name] = Estimate(value, float(low), float(high))
    return estimates


def _defined_values(name: str, measurements: Sequence[Figures]) -> list[float]:
    return [value for figures in measurements if (value := figures.get(name)) is not None]

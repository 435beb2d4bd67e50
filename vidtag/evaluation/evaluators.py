"""Running evaluators, and putting intervals on their figures."""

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
        """Those of its evaluators that have these names."""
        subset = copy(self)
        subset.by_name = {name: self.by_name[name] for name in names if name in self.by_name}
        return subset

    def meanings(self) -> dict[str, str]:
        """What the evaluators say of their figures."""
        return dict(ChainMap(*(evaluator.meanings for evaluator in self.by_name.values())))

    def record(self) -> dict[str, str]:
        """Each evaluator's package and version."""
        entries = [evaluator.plugin_info for evaluator in self.by_name.values()]
        return {entry.name: f"{entry.package} {entry.version}" for entry in entries}

    def figures(self, trials: Sequence[Trial]) -> dict[str, int | float | None]:
        """Every evaluator's figures. A name that is already taken gets its evaluator's in front."""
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
        """Each figure less its value on the `base` trials, which are resampled in step with the others."""

        def measure(pairs: Sequence[tuple[Trial, Trial]]) -> Figures:
            these, those = (self.figures(side) for side in zip(*pairs, strict=True))
            return {
                name: value - other
                for name, value in these.items()
                if isinstance(value, float) and (other := those.get(name)) is not None
            }

        return bootstrap(measure, list(zip(trials, base, strict=True)))

    def _skip(self, package: str, error: VidtagError) -> None:
        """A stranger's broken evaluator stops only the run that names it."""
        if self._asked_for or package == HOST_PACKAGE:
            raise error
        log.warning("%s Its figures are left out.", error)


def bootstrap(measure: Callable[[Sequence[T]], Figures], trials: Sequence[T]) -> Estimates:
    """The figures, with 95% percentile intervals on those that enough trials bear on. Counts get none."""
    figures, alone = measure(trials), [measure([trial]) for trial in trials]
    supported = {
        name: value
        for name, value in figures.items()
        if isinstance(value, float) and len(_values(name, alone)) >= FEWEST_TRIALS
    }
    if not supported:
        return dict(figures)
    draws = np.random.default_rng(0).integers(len(trials), size=(RESAMPLES, len(trials)))
    resampled = [measure([trials[index] for index in draw]) for draw in draws]
    return dict(figures) | {
        name: Estimate(value, *map(float, np.percentile(_values(name, resampled), [2.5, 97.5])))
        for name, value in supported.items()
    }


def _values(name: str, measurements: Sequence[Figures]) -> list[float]:
    return [value for figures in measurements if (value := figures.get(name)) is not None]

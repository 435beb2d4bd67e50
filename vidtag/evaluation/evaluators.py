"""Runs the evaluator plugins."""

from collections import ChainMap
from collections.abc import Sequence
from copy import copy
from typing import Literal

from vidtag.core.trial import Trial
from vidtag.evaluation.measurement import Measurement
from vidtag.plugins.checked import CheckedEvaluator
from vidtag.plugins.engine import Engine
from vidtag.plugins.registry import HOST_PACKAGE
from vidtag.support.errors import PluginError, VidtagError
from vidtag.support.progress import log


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

    def better(self) -> dict[str, str]:
        """Whether "higher" or "lower" is better, for the figures whose evaluators say."""
        return dict(ChainMap(*(evaluator.better for evaluator in self.by_name.values())))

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

    def measurement(self, trials: Sequence[Trial], with_intervals: bool = True) -> Measurement[Trial]:
        return Measurement(self.figures, trials, with_intervals)

    def _skip(self, package: str, error: VidtagError) -> None:
        """Leave out a broken third-party evaluator, unless the user asked for it by name."""
        if self._asked_for or package == HOST_PACKAGE:
            raise error
        log.warning("%s Its figures are left out.", error)

"""The wrapper around an evaluator."""

from collections.abc import Mapping, Sequence
from math import isfinite
from numbers import Integral, Real

from vidtag.core.protocols import Evaluator
from vidtag.core.trial import Trial
from vidtag.plugins.guard import Guarded


class CheckedEvaluator(Guarded):
    @property
    def subject(self) -> str | None:
        return self._optional("subject", None)

    @property
    def meanings(self) -> dict[str, str]:
        return self._optional("meanings", {})

    @property
    def better(self) -> dict[str, str]:
        return self._optional("better", {})

    def suits(self, subject: str) -> bool:
        """Whether it can measure "video" or "photos". One without a `subject` measures both."""
        return self._optional("subject", subject) == subject

    def evaluate(self, trials: Sequence[Trial]) -> dict[str, int | float | None]:
        """The plugin's figures, as Python's own numbers."""
        figures = self.plugin_as(Evaluator).evaluate(trials)
        if not _is_numbers_by_name(figures):
            raise self.misbehaved("did not return a number or None for each figure's name")
        if not all(value is None or isfinite(value) for value in figures.values()):
            raise self.misbehaved("returned NaN or infinity, where None stands for undefined")
        return {name: _python_number(value) for name, value in figures.items()}


def _is_numbers_by_name(figures: object) -> bool:
    if not isinstance(figures, Mapping):
        return False
    return all(isinstance(name, str) and isinstance(value, Real | None) for name, value in figures.items())


def _python_number(value: float | None) -> int | float | None:
    if value is None:
        return None
    return int(value) if isinstance(value, Integral) else float(value)

"""Figures on a set of trials, with bootstrap confidence intervals."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from vidtag.evaluation.report import Estimate, Number

T = TypeVar("T")
Figures = Mapping[str, int | float | None]
Estimates = dict[str, Number]

FEWEST_TRIALS = 5
"""With fewer, a bootstrap interval means nothing."""
RESAMPLES = 500


class Measurement(Generic[T]):
    """What `measure` gives on the `trials`. They are resampled only when an interval is asked for."""

    def __init__(
        self, measure: Callable[[Sequence[T]], Figures], trials: Sequence[T], with_intervals: bool = True
    ) -> None:
        self.measure, self.trials, self.with_intervals = measure, trials, with_intervals

    @cached_property
    def figures(self) -> Figures:
        return self.measure(self.trials)

    @property
    def estimates(self) -> Estimates:
        return {name: self.estimate(name) for name in self.figures}

    def estimate(self, name: str) -> Number:
        """The figure, with a 95% percentile interval if it is defined on enough trials. A count gets none."""
        value = self.figures.get(name)
        if not (self.with_intervals and isinstance(value, float)) or self.trial_count(name) < FEWEST_TRIALS:
            return value
        low, high = np.percentile(_defined_values(name, self.by_resample), [2.5, 97.5])
        return Estimate(value, float(low), float(high))

    def trial_count(self, name: str) -> int:
        """The number of trials on which the figure is defined."""
        return len(_defined_values(name, self.by_trial))

    @cached_property
    def by_trial(self) -> list[Figures]:
        return [self.measure([trial]) for trial in self.trials]

    @cached_property
    def by_resample(self) -> list[Figures]:
        """Any two measurements of as many trials draw the same resamples, so they can be paired."""
        count = len(self.trials)
        draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
        return [self.measure([self.trials[index] for index in draw]) for draw in draws]


class Difference(Measurement[T]):
    """One measurement minus another of the same items, with intervals from a paired bootstrap."""

    def __init__(self, other: Measurement[T], base: Measurement[T]) -> None:
        super().__init__(other.measure, other.trials, other.with_intervals)
        self.other, self.base = other, base

    @cached_property
    def figures(self) -> Figures:
        return _minus(self.other.figures, self.base.figures)

    @cached_property
    def by_trial(self) -> list[Figures]:
        return list(map(_minus, self.other.by_trial, self.base.by_trial))

    @cached_property
    def by_resample(self) -> list[Figures]:
        return list(map(_minus, self.other.by_resample, self.base.by_resample))


def _minus(figures: Figures, base: Figures) -> Figures:
    return {
        name: value - base_value
        for name, value in figures.items()
        if value is not None and (base_value := base.get(name)) is not None
    }


def _defined_values(name: str, measurements: Sequence[Figures]) -> list[float]:
    return [value for figures in measurements if (value := figures.get(name)) is not None]

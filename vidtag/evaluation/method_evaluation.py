"""One method's figures: overall, by threshold and by category. Each is computed on first use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from vidtag.core.labels import Labels
from vidtag.core.result import Result
from vidtag.core.trial import Trial
from vidtag.evaluation.evaluators import Estimates, EvaluatorSet, Figures
from vidtag.evaluation.method_run import MethodRun
from vidtag.evaluation.thresholds import EXTRA_PLOT_THRESHOLDS, suitable_thresholds, trial_at
from vidtag.evaluation.trials import video_trial
from vidtag.plugins.roles import roles


@dataclass(frozen=True)
class MethodEvaluation:
    run: MethodRun
    labels: Mapping[str, Labels]
    """The ground truth of the videos to measure, by name."""
    evaluators: EvaluatorSet
    asked_thresholds: Sequence[float] = ()

    @cached_property
    def trials(self) -> list[Trial]:
        """A trial for each video, at the method's own thresholds."""
        return [video_trial(name, labels, self.run.results[name]) for name, labels in self.labels.items()]

    @cached_property
    def figures(self) -> Figures:
        return self.evaluators.figures(self.trials)

    @cached_property
    def estimates(self) -> Estimates:
        return self.evaluators.estimates(self.trials)

    @property
    def first_result(self) -> Result:
        """Any one result, from which to read the scale, thresholds and settings that all share."""
        return self.run.results[next(iter(self.labels))]

    @cached_property
    def categories(self) -> dict[str, str]:
        """Each video's category. Spellings of one category are merged into the first."""
        spellings: dict[str, str] = {}
        stated = {
            name: labels.category or self.run.results[name].video.category or "No category"
            for name, labels in self.labels.items()
        }
        return {name: spellings.setdefault(Labels.key(text), text) for name, text in stated.items()}

    @cached_property
    def by_category(self) -> dict[str, Figures]:
        """The figures on each category's videos, in alphabetical order."""
        return {
            category: self.evaluators.figures([t for t in self.trials if self.categories[t.name] == category])
            for category in sorted(set(self.categories.values()), key=str.casefold)
        }

    @cached_property
    def thresholds(self) -> list[float]:
        """The thresholds of the table by category."""
        return suitable_thresholds(self.trials, self.first_result.scale, self.asked_thresholds)

    @cached_property
    def by_threshold(self) -> dict[float, Figures]:
        """The figures that depend on the threshold, at `thresholds` and a few more for the plots."""
        evaluators = self.evaluators.only(*roles().threshold_evaluators)
        thresholds = sorted({*self.thresholds, *EXTRA_PLOT_THRESHOLDS.get(self.first_result.scale, ())})
        return {threshold: evaluators.figures(self.trials_at(threshold)) for threshold in thresholds}

    def trials_at(self, threshold: float) -> list[Trial]:
        return [trial_at(trial, threshold) for trial in self.trials]

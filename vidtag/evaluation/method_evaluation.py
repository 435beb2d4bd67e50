"""One method's figures: in all, by threshold, by category and by video. Each is worked out when asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from vidtag.core.labels import Labels
from vidtag.core.result import Result
from vidtag.core.trial import Trial
from vidtag.evaluation.evaluators import Estimates, EvaluatorSet, Figures
from vidtag.evaluation.method_run import MethodRun
from vidtag.evaluation.thresholds import PLOTTED, suitable_thresholds, trial_at
from vidtag.evaluation.trials import video_trial
from vidtag.plugins.roles import roles


@dataclass(frozen=True)
class MethodEvaluation:
    run: MethodRun
    labels: Mapping[str, Labels]
    """Of the videos that count."""
    evaluators: EvaluatorSet
    asked_thresholds: Sequence[float] = ()

    @cached_property
    def trials(self) -> list[Trial]:
        """At the method's own thresholds."""
        return [video_trial(name, labels, self.run.results[name]) for name, labels in self.labels.items()]

    @cached_property
    def figures(self) -> Figures:
        return self.evaluators.figures(self.trials)

    @cached_property
    def estimates(self) -> Estimates:
        return self.evaluators.estimates(self.trials)

    @property
    def first_result(self) -> Result:
        """For what all the results share: their scale, thresholds and settings."""
        return self.run.results[next(iter(self.labels))]

    @cached_property
    def categories(self) -> dict[str, str]:
        """By video, in one spelling each."""
        spellings: dict[str, str] = {}
        stated = {
            name: labels.category or self.run.results[name].video.category or "No category"
            for name, labels in self.labels.items()
        }
        return {name: spellings.setdefault(Labels.key(text), text) for name, text in stated.items()}

    @cached_property
    def thresholds(self) -> list[float]:
        """Those of the table by category."""
        return suitable_thresholds(self.trials, self.first_result.scale, self.asked_thresholds)

    @cached_property
    def curve(self) -> dict[float, Figures]:
        """The figures that move with the threshold, at those thresholds and a few more."""
        evaluators = self.evaluators.only(*roles().threshold_evaluators)
        thresholds = sorted({*self.thresholds, *PLOTTED.get(self.first_result.scale, ())})
        return {threshold: evaluators.figures(self.trials_at(threshold)) for threshold in thresholds}

    def trials_at(self, threshold: float) -> list[Trial]:
        return [trial_at(trial, threshold) for trial in self.trials]

"""One method's figures: overall, and by category, tag, video and threshold. Each is computed on first use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from vidtag.core.labels import Labels
from vidtag.core.result import Result
from vidtag.core.trial import Trial
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.measurement import Estimates, Figures, Measurement
from vidtag.evaluation.method_run import MethodRun
from vidtag.evaluation.thresholds import EXTRA_PLOT_THRESHOLDS, suitable_thresholds, trial_at
from vidtag.evaluation.trials import tag_trials, video_trial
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
    def measurement(self) -> Measurement[Trial]:
        return self.evaluators.measurement(self.trials)

    @property
    def figures(self) -> Figures:
        return self.measurement.figures

    @property
    def estimates(self) -> Estimates:
        return self.measurement.estimates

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

    def split_by_category(self, trials: Sequence[Trial]) -> dict[str, list[Trial]]:
        """The categories are in alphabetical order."""
        return {
            category: [trial for trial in trials if self.categories[trial.name] == category]
            for category in sorted(set(self.categories.values()), key=str.casefold)
        }

    @cached_property
    def category_measurements(self) -> dict[str, Measurement[Trial]]:
        groups = self.split_by_category(self.trials)
        return {category: self.evaluators.measurement(trials) for category, trials in groups.items()}

    @cached_property
    def tag_measurements(self) -> dict[str, Measurement[Trial]]:
        """For each own tag, on the videos that carry it. Its spellings are merged into the first."""
        spellings: dict[str, str] = {}
        groups: dict[str, list[Trial]] = {}
        for trial in self.trials:
            for tag, of_tag in tag_trials(trial):
                groups.setdefault(spellings.setdefault(Labels.key(tag), tag), []).append(of_tag)
        evaluators = self.evaluators.only(*roles().own_tag_evaluators)
        tags = sorted(groups, key=str.casefold)
        return {tag: evaluators.measurement(groups[tag], with_intervals=False) for tag in tags}

    @cached_property
    def video_measurements(self) -> dict[str, Measurement[Trial]]:
        return {trial.name: self.evaluators.measurement([trial]) for trial in self.trials}

    @property
    def by_category(self) -> dict[str, Figures]:
        return {category: each.figures for category, each in self.category_measurements.items()}

    @property
    def by_tag(self) -> dict[str, Figures]:
        return {tag: each.figures for tag, each in self.tag_measurements.items()}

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


MethodsByName = Mapping[str, MethodEvaluation]

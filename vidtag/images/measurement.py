"""Measures one refiner on a photo data set: its figures, time and memory."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from vidtag.core.collection import Candidates, Collection
from vidtag.evaluation.evaluators import EvaluatorSet
from vidtag.evaluation.measurement import Figures, Measurement
from vidtag.images.comparison_report import Outcome
from vidtag.images.cost import measure_cost
from vidtag.images.experiments import Experiment, scored_concepts, with_labels
from vidtag.images.photo_dataset import PhotoDataset
from vidtag.images.vocabulary import closed_vocabulary, common_tags, filtered_vocabulary
from vidtag.plugins.engine import Engine
from vidtag.plugins.roles import roles
from vidtag.support.progress import progress

TAGS_KEPT = range(1, 11)
"""The values of m at which the F-scores are plotted."""


class PhotoBenchmark:
    """A data set embedded with one method's features, on which any number of refiners can be measured."""

    def __init__(
        self,
        engine: Engine,
        dataset: PhotoDataset,
        experiment: Experiment,
        min_uses: int | None,
        limit: int | None,
    ) -> None:
        self.dataset = dataset
        self.experiment = experiment
        self.evaluators = EvaluatorSet(engine, "photos")
        self.photos = dataset.collection(engine, limit)
        labelled = with_labels(self.photos, dataset.labels)
        self.vocabulary = self._choose_vocabulary(engine, labelled, min_uses)
        self.concepts = scored_concepts(labelled, self.vocabulary)
        if dataset.has_features_for(engine):  # published vectors come without a text encoder
            self.candidates = Candidates(self.vocabulary)
        else:
            self.candidates = engine.candidates(self.vocabulary)

    def measure(self, name: str, engine: Engine, keep: int) -> Outcome:
        """Fit and score the engine's refiner on each split. Each photo keeps its best `keep` tags."""
        experiment, dataset = self.experiment, self.dataset
        curve_evaluator = engine.build("evaluator", roles().tags_kept_evaluator)
        splits = experiment.splits(self.photos, dataset.labels, self.vocabulary, dataset.train_share)
        figures, costs = [], []
        figures_by_tags_kept: dict[int, list[Figures]] = {m: [] for m in TAGS_KEPT}
        with progress(name, 1 if experiment.protocol == "whole" else experiment.seeds) as advance:
            for split in splits:
                refiner = engine.build("refiner", str(engine.choices.refiner))
                if refiner.whole_collection and experiment.protocol != "whole":
                    raise refiner.cannot_score_new_items()
                if "text" in refiner.needs and self.candidates.encoders:
                    self.candidates.vectors()  # embedding the tags is the extractor's time, not the refiner's
                with measure_cost() as cost:
                    predictions = split.predict(refiner, self.candidates)
                costs.append(cost)
                trial = split.trial(predictions, keep)
                figures.append(self.evaluators.figures([trial]))
                for m, by_split in figures_by_tags_kept.items():
                    trial_at_m = replace(trial, chosen=predictions.ranks <= m)
                    by_split.append(curve_evaluator.evaluate([trial_at_m]))
                advance()
        return Outcome(
            name,
            estimates=Measurement(_mean_figures, figures).estimates,
            by_tags_kept={m: _mean_figures(by_split) for m, by_split in figures_by_tags_kept.items()},
            seconds=fmean(cost.seconds for cost in costs),
            cpu_seconds=fmean(cost.cpu_seconds for cost in costs),
            peak_mb=max(cost.peak_mb for cost in costs),
            settings=engine.record(),
        )

    def _choose_vocabulary(self, engine: Engine, labelled: Collection, min_uses: int | None) -> list[str]:
        if (words := closed_vocabulary(engine)) is not None:
            return words
        if self.experiment.protocol == "poster":
            return common_tags(labelled)
        return filtered_vocabulary(engine, self.photos, min_uses)


def _mean_figures(by_split: Sequence[Figures]) -> Figures:
    """Each figure's mean over the splits on which it is defined."""
    means = {}
    for name in by_split[0]:
        values = [value for figures in by_split if (value := figures.get(name)) is not None]
        means[name] = fmean(values) if values else None
    return means

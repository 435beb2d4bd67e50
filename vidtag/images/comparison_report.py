"""What `vidtag.images.evaluate` returns, and the report that is built from it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from vidtag.evaluation.measurement import Estimates, Figures
from vidtag.evaluation.report import Estimate, Plot, Report, Table
from vidtag.images.experiments import Experiment

_HEADINGS = {
    "macro_f": "macro F",
    "image_f": "per-image F",
    "pooled_f": "pooled F",
    "map": "mAP",
    "mrr": "MRR",
}
_PREFIXES = {"success_at_": "S@", "precision_at_": "P@"}
_PLOTTED_FIGURES = ("macro_f", "image_f")


@dataclass(frozen=True)
class Outcome:
    """One refiner's figures. Under a protocol that splits, each is the mean over the seeds."""

    name: str
    estimates: Estimates
    by_tags_kept: Mapping[int, Figures]
    """The F-scores for each number of tags that a photo keeps."""
    seconds: float
    """The time to fit and score once, without extracting features."""
    cpu_seconds: float
    peak_mb: float
    settings: Mapping[str, Any]

    @property
    def figures(self) -> Figures:
        """The estimates without their intervals."""
        return {
            name: cell.value if isinstance(cell, Estimate) else cell for name, cell in self.estimates.items()
        }

    def to_dict(self) -> dict[str, Any]:
        facts = {name: value for name, value in vars(self).items() if name != "estimates"}
        intervals = {
            name: [cell.low, cell.high] for name, cell in self.estimates.items() if isinstance(cell, Estimate)
        }
        return {"name": self.name, **self.figures, "intervals": intervals, **facts}


@dataclass(frozen=True)
class Comparison:
    """The figures of one or more refiners on a data set of photos."""

    dataset: str
    photos: int
    vocabulary: Sequence[str]
    concepts: Sequence[str]
    """The words of the vocabulary that have ground truth."""
    experiment: Experiment
    keep: int
    outcomes: Sequence[Outcome]
    notices: Sequence[str]

    def report(self) -> Report:
        """The tables and plots. In the JSON, the first outcome's figures are also at the top level."""
        first = self.outcomes[0]
        figures = {
            **first.figures,
            "refiner": first.name,
            "photos": self.photos,
            "vocabulary_size": len(self.vocabulary),
            "concepts": list(self.concepts),
            "keep": self.keep,
            **asdict(self.experiment),
            "refiners": [outcome.to_dict() for outcome in self.outcomes],
        }
        parts: list[Table | Plot] = [self._figures_table(), self._costs_table()]
        parts += [*map(self._tags_kept_plot, _PLOTTED_FIGURES), *map(self._tags_kept_table, _PLOTTED_FIGURES)]
        title = f"Photo tags on {self.dataset}"
        return Report(title, self._summary(), parts, figures, self.notices, first.settings)

    def _summary(self) -> str:
        splits = f"The mean of {self.experiment.seeds} train/test splits"
        how = {
            "whole": "Each photo is scored with all the others as its reference",
            "split": f"{splits}, learning from the users' tags",
            "poster": f"{splits}, learning from the labels",
        }[self.experiment.protocol]
        return (
            f"{self.photos:,} photos. {how}. Each keeps its best {self.keep} of {len(self.vocabulary):,} "
            f"tags, of which {len(self.concepts)} have ground truth."
        )

    def _figures_table(self) -> Table:
        names = list(dict.fromkeys(name for outcome in self.outcomes for name in outcome.estimates))
        names.sort(key=lambda name: list(_HEADINGS).index(name) if name in _HEADINGS else len(_HEADINGS))
        rows = [[outcome.name, *map(outcome.estimates.get, names)] for outcome in self.outcomes]
        note = "mAP, MRR, S@k and P@k rank only the tags that have ground truth."
        return Table("Figures", ["refiner", *map(_heading, names)], rows, note)

    def _costs_table(self) -> Table:
        return Table(
            "Time and memory",
            ["refiner", "seconds", "CPU seconds", "peak MB"],
            [
                [outcome.name, outcome.seconds, outcome.cpu_seconds, round(outcome.peak_mb)]
                for outcome in self.outcomes
            ],
            "To fit and score once, given the vectors. Memory is how much the process grew meanwhile.",
            digits=1,
        )

    def _tags_kept_plot(self, figure: str) -> Plot:
        lines = {
            outcome.name: [(m, figures[figure] or 0.0) for m, figures in outcome.by_tags_kept.items()]
            for outcome in self.outcomes
        }
        return Plot(f"F against m: {_heading(figure)}", "tags kept (m)", _heading(figure), lines)

    def _tags_kept_table(self, figure: str) -> Table:
        columns = ["refiner", *(f"m = {m}" for m in self.outcomes[0].by_tags_kept)]
        rows = [
            [outcome.name, *(figures[figure] for figures in outcome.by_tags_kept.values())]
            for outcome in self.outcomes
        ]
        return Table(f"By tags kept: {_heading(figure)}", columns, rows, detail=True)


def _heading(figure: str) -> str:
    for prefix, short in _PREFIXES.items():
        figure = figure.replace(prefix, short)
    return _HEADINGS.get(figure, figure)

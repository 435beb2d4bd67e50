"""What `evaluate` measured, and its report."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from vidtag.evaluation.evaluators import Estimates, Figures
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
_CURVES = ("macro_f", "image_f")


@dataclass(frozen=True)
class Outcome:
    """One refiner's figures. Under a protocol that splits, each is the mean over the seeds."""

    name: str
    estimates: Estimates
    by_tags_kept: Mapping[int, Figures]
    """The F-scores for each m."""
    seconds: float
    """To fit and score once, given the vectors."""
    cpu_seconds: float
    peak_mb: float
    settings: Mapping[str, Any]

    @property
    def figures(self) -> Figures:
        """The estimates without their intervals."""
        return {name: e.value if isinstance(e, Estimate) else e for name, e in self.estimates.items()}

    def to_dict(self) -> dict[str, Any]:
        facts = {name: value for name, value in vars(self).items() if name != "estimates"}
        intervals = {name: [e.low, e.high] for name, e in self.estimates.items() if isinstance(e, Estimate)}
        return {"name": self.name, **self.figures, "intervals": intervals, **facts}


@dataclass(frozen=True)
class Comparison:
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
        """The first outcome's figures stand at the top level of the JSON form."""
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
        parts: list[Table | Plot] = [self._figures(), self._costs()]
        parts += [*map(self._plot, _CURVES), *map(self._curve, _CURVES)]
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

    def _figures(self) -> Table:
        names = list(dict.fromkeys(name for outcome in self.outcomes for name in outcome.estimates))
        names.sort(key=lambda name: list(_HEADINGS).index(name) if name in _HEADINGS else len(_HEADINGS))
        rows = [[outcome.name, *map(outcome.estimates.get, names)] for outcome in self.outcomes]
        note = "mAP, MRR, S@k and P@k rank only the tags that have ground truth."
        return Table("Figures", ["refiner", *map(_heading, names)], rows, note)

    def _costs(self) -> Table:
        return Table(
            "Time and memory",
            ["refiner", "seconds", "CPU seconds", "peak MB"],
            [[o.name, o.seconds, o.cpu_seconds, round(o.peak_mb)] for o in self.outcomes],
            "To fit and score once, given the vectors. Memory is what Python and NumPy allocate.",
            digits=1,
        )

    def _plot(self, figure: str) -> Plot:
        lines = {
            outcome.name: [(m, figures[figure] or 0.0) for m, figures in outcome.by_tags_kept.items()]
            for outcome in self.outcomes
        }
        return Plot(f"F against m: {_heading(figure)}", "tags kept (m)", _heading(figure), lines)

    def _curve(self, figure: str) -> Table:
        columns = ["refiner", *(f"m = {m}" for m in self.outcomes[0].by_tags_kept)]
        rows = [[o.name, *(figures[figure] for figures in o.by_tags_kept.values())] for o in self.outcomes]
        return Table(f"By tags kept: {_heading(figure)}", columns, rows, detail=True)


def _heading(figure: str) -> str:
    for prefix, short in _PREFIXES.items():
        figure = figure.replace(prefix, short)
    return _HEADINGS.get(figure, figure)

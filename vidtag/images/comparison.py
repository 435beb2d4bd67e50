"""Running refiners through an experiment, side by side."""

import time
import tracemalloc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import product
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any

from vidtag.core.collection import Candidates, Collection
from vidtag.evaluation.measuring import EvaluatorSet, Figures, bootstrap
from vidtag.images.collecting import DEFAULT_METHOD, closed_vocabulary, common_tags, filtered_vocabulary
from vidtag.images.datasets import Dataset, read_dataset
from vidtag.images.experiments import Experiment, Protocol, Split, scored_concepts, with_labels
from vidtag.images.outcomes import Comparison, Outcome
from vidtag.plugins.engine import Engine
from vidtag.plugins.settings import Options, Settings
from vidtag.support.errors import VidtagError
from vidtag.support.progress import log, progress

FEATURE_FILE_METHOD = "paper-photos"
TAGS_KEPT = range(1, 11)


def evaluate(
    folder: str | PathLike[str],
    *,
    methods: Sequence[str] = (),
    refiners: Sequence[str] = (),
    vary: Options | None = None,
    protocol: Protocol = "whole",
    seeds: int = 10,
    keep: int = 5,
    user_tags: bool = False,
    min_uses: int | None = None,
    limit: int | None = None,
    **settings: Any,
) -> Comparison:
    """Measure each of the `methods` with each of the `refiners` against a data set's ground truth.

    `vary` adds a row for each value of an option: {"tagrel": {"k": [50, 500]}}. `keep` is the m of the
    F-scores, and `limit` takes only the first photos. Other keyword arguments are the fields of `Settings`.
    """
    experiment = Experiment(protocol, seeds, user_tags)
    dataset = read_dataset(Path(folder))
    usual = DEFAULT_METHOD if dataset.photos else FEATURE_FILE_METHOD
    base = Settings(**{"method": usual, **settings})
    if base.filters is None:  # the survey's filter alone, so that the vocabulary is the same for all
        base = replace(base, filters=("wordnet",))
    # Everything is built first, so that a wrong name is refused before any work.
    engines = {method: Engine(replace(base, method=method)) for method in methods or [base.method]}
    entrants = {m: list(_entrants(e, refiners, vary or {}, len(engines) > 1)) for m, e in engines.items()}
    alone = sum(map(len, entrants.values())) == 1
    outcomes, notices = [], []
    for method, engine in engines.items():
        panel = EvaluatorSet(engine, "photos")
        photos = dataset.collection(engine, limit)
        truths = with_labels(photos, dataset.labels)
        vocabulary = _vocabulary(engine, photos, truths, protocol, min_uses)
        concepts = scored_concepts(truths, vocabulary)
        candidates = _candidates(engine, dataset, vocabulary)
        for entrant in entrants[method]:
            splits = experiment.splits(photos, dataset.labels, vocabulary, dataset.train_share)
            try:
                outcomes.append(entrant.run(splits, candidates, panel, keep, experiment))
            except VidtagError as error:
                if alone:
                    raise
                notices.append(f"Left out {entrant.name}. {error}")
                log.warning(notices[-1])
    if not outcomes:
        raise VidtagError("Every refiner failed. See the warnings above.")
    return Comparison(dataset.name, len(photos), vocabulary, concepts, experiment, keep, outcomes, notices)


@dataclass(frozen=True)
class _Entrant:
    name: str
    engine: Engine

    def run(
        self,
        splits: Iterable[Split],
        candidates: Candidates,
        panel: EvaluatorSet,
        keep: int,
        experiment: Experiment,
    ) -> Outcome:
        f_scores = self.engine.build("evaluator", "f-scores")
        figures, curves, walls, cpus, peak = [], [], [], [], [0]
        with progress(self.name, 1 if experiment.protocol == "whole" else experiment.seeds) as advance:
            for number, split in enumerate(splits):
                refiner = self.engine.build("refiner", str(self.engine.choices.refiner))
                if refiner.whole_collection and experiment.protocol != "whole":
                    raise refiner.cannot_score_new_items()
                if "text" in refiner.needs and candidates.encoders:
                    candidates.vectors()  # reading the tags is the extractor's time, not the refiner's
                with nullcontext() if number else _noting_peak(peak):
                    wall, cpu = time.perf_counter(), time.process_time()
                    answers = split.answer(refiner, candidates)
                    walls.append(time.perf_counter() - wall)
                    cpus.append(time.process_time() - cpu)
                trial = split.trial(answers, keep)
                figures.append(panel.figures([trial]))
                trials = {m: replace(trial, chosen=answers.ranks <= m) for m in TAGS_KEPT}
                curves.append({m: f_scores.evaluate([trials[m]]) for m in TAGS_KEPT})
                advance()
        return Outcome(
            self.name,
            bootstrap(_mean, figures),
            {m: _mean([curve[m] for curve in curves]) for m in TAGS_KEPT},
            fmean(walls),
            fmean(cpus),
            peak[0] / 1e6,
            self.engine.record(),
        )


def _entrants(engine: Engine, refiners: Sequence[str], vary: Options, prefix: bool) -> Iterator[_Entrant]:
    """A row for each refiner and each combination of the varied options that it has."""
    settings, names = engine.settings, list(dict.fromkeys(refiners or [str(engine.choices.refiner)]))
    for name in names:
        # The options of another row's refiner would only repeat this row.
        axes = [
            [(plugin, option, value) for value in (values.split(",") if isinstance(values, str) else values)]
            for plugin, varied in vary.items()
            for option, values in varied.items()
            if plugin == name or plugin not in names
        ]
        for choice in product(*axes):
            options = settings.options
            for plugin, option, value in choice:
                options = {**options, plugin: {**options.get(plugin, {}), option: value}}
            # A cached fit would hide the time that fitting takes.
            own = Engine(replace(settings, refiner=name, options=options, fresh=True))
            own.build("refiner", name)
            label = " ".join([name, *(f"{option}={value}" for _, option, value in choice)])
            yield _Entrant(f"{settings.method}: {label}" if prefix else label, own)


def _vocabulary(
    engine: Engine, photos: Collection, truths: Collection, protocol: Protocol, min_uses: int | None
) -> list[str]:
    if (words := closed_vocabulary(engine)) is not None:
        return words
    return common_tags(truths) if protocol == "poster" else filtered_vocabulary(engine, photos, min_uses)


def _candidates(engine: Engine, dataset: Dataset, vocabulary: Sequence[str]) -> Candidates:
    return Candidates(vocabulary) if dataset.publishes(engine) else engine.candidates(vocabulary)


def _mean(splits: Sequence[Figures]) -> Figures:
    found = {name: [v for split in splits if (v := split.get(name)) is not None] for name in splits[0]}
    return {name: fmean(values) if values else None for name, values in found.items()}


@contextmanager
def _noting_peak(peak: list[int]) -> Iterator[None]:
    """Puts in `peak` the most bytes that Python and NumPy held for the block."""
    tracemalloc.start()
    try:
        yield
        peak[0] = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

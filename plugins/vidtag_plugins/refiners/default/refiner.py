"""The default scorer: a logistic regression over a few signals. `docs/accuracy.md` explains each."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vidtag import (
    Candidates,
    Collection,
    Floats,
    Mask,
    NeighbourIndex,
    Scores,
    everyday_words,
    named,
    read_text,
    unit,
)
from vidtag_plugins.refiners.default.context import THRESHOLD, Context
from vidtag_plugins.refiners.default.matching import Background, Match, Signals, habits, typical_photos

if TYPE_CHECKING:
    from vidtag_plugins.refiners.default.photos import PhotoEvidence

CALIBRATION = Path(__file__).with_name("calibration.json")
"""Three weights a signal: for the video's own tags, for a user's list of words, and for a broad list."""

_SCORES_AT_ONCE = 500_000


@dataclass
class Default:
    """A calibrated probability from image-text similarity, regions, time and any photos' votes."""

    calibration: Path | None = None
    index: NeighbourIndex = named("exact")

    needs = ("text",)

    def __post_init__(self) -> None:
        self.calibration_ = json.loads(read_text(self.calibration or CALIBRATION))
        self.photos_ = Collection.empty()
        self._backgrounds: dict[str, Background] = {}

    def fit(self, reference: Collection) -> None:
        self.photos_ = reference

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        if not (len(queries) and len(candidates)):
            return Scores(np.zeros((len(queries), len(candidates)), np.float32))
        evidence = self.evidence(queries, candidates)
        fitted = self.calibration_[evidence.kind]
        carried = queries.carries(candidates.tags)
        values = np.empty(carried.shape, np.float32)
        step = max(1, _SCORES_AT_ONCE // len(queries))
        for columns in (slice(start, start + step) for start in range(0, len(candidates), step)):
            logits = _logits(
                evidence.signals(columns), fitted["weights"], carried[:, columns], candidates.broad
            )
            values[:, columns] = evidence.context.probabilities(logits)
        return Scores(
            values,
            threshold=THRESHOLD,
            suggestion_threshold=fitted["broad_threshold" if candidates.broad else "listed_threshold"],
            neighbours=evidence.photos.neighbours.rows if evidence.photos else None,
            regions=evidence.match.where,
        )

    def evidence(self, queries: Collection, candidates: Candidates) -> "Evidence":
        photos = None
        if len(self.photos_):
            from vidtag_plugins.refiners.default.photos import PhotoEvidence  # loads SciPy

            photos = PhotoEvidence(self.index, self.photos_, queries, candidates.text_block)
        model = queries.blocks[candidates.text_block].model
        if model not in self._backgrounds:
            self._backgrounds[model] = Background(candidates.vectors(everyday_words()))
        return Evidence(queries, candidates, self._backgrounds[model], photos)


class Evidence:
    def __init__(
        self,
        queries: Collection,
        candidates: Candidates,
        background: Background,
        photos: "PhotoEvidence | None",
    ) -> None:
        self.candidates, self.photos = candidates, photos
        self.block = queries.blocks[candidates.text_block]
        self.background = background
        self.tags = self.background.familiar(candidates.vectors())
        self.match = Match.of(self.block, self.tags, self.background)
        self.context = Context.of(queries)

    @cached_property
    def kind(self) -> str:
        """Which of the fitted sets of weights suits the signals that there are."""
        has_everything = self.block.regions is not None and typical_photos(self.block.model) is not None
        return ("regions" if has_everything else "plain") + (" and photos" if self.photos else "")

    def signals(self, columns: slice = slice(None)) -> Signals:
        """For the candidates in `columns`."""
        whole, best, mean = (
            a[:, columns] for a in (self.match.whole, self.match.best_region, self.match.mean_region)
        )
        yield "bias", np.ones(1, np.float32)
        yield "whole", whole
        yield from self.context.signals("whole", whole)
        if self.kind.startswith("regions"):
            yield "best region", best
            yield "mean region", mean
            # Two bends in the line: a very good region adds little more, and many good ones add a lot.
            yield "outstanding region", (best - 4.5).clip(0)
            yield "matching regions throughout", (mean - 3).clip(0)
            yield from self.context.signals("region", best)
            yield "generality", unit(self.tags[columns]) @ unit(self.background.mean)
            yield from habits(self.block.model, self.tags[columns], self.background)
        if self.photos:
            yield from self.photos.signals(self.candidates.tags[columns])


def _logits(signals: Signals, weights: Mapping[str, list[float]], carried: Mask, broad_list: bool) -> Floats:
    own, listed, broad = sums = np.zeros((3, *carried.shape), np.float32)
    for name, signal in signals:
        for total, weight in zip(sums, weights[name], strict=True):
            total += weight * signal
    cautious = np.minimum(listed, broad)  # of a thousand words, more come near a picture by chance
    # That the uploader chose a tag never makes it less likely than the same word in any list.
    return np.where(carried, np.maximum(own, cautious), cautious if broad_list else listed)

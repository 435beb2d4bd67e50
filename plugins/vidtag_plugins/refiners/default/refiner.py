"""The default scorer: a logistic regression over a few signals. `docs/accuracy.md` explains each."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vidtag import (
    Candidates,
    Collection,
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
        logits = np.zeros(carried.shape, np.float32)
        broad_logits = np.zeros_like(logits)
        for name, signal in evidence.signals():
            own, listed, broad = np.array(fitted["weights"][name], np.float32)
            logits += signal * np.where(carried, own, listed)
            broad_logits += signal * broad
        if candidates.broad:  # of a thousand words, more come near a picture by chance
            np.minimum(logits, broad_logits, out=logits, where=~carried)
        return Scores(
            evidence.context.probabilities(logits),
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
        self.generality = unit(self.tags) @ unit(self.background.mean)
        self.match = Match.of(self.block, self.tags, self.background)
        self.context = Context.of(queries)

    @cached_property
    def kind(self) -> str:
        """Which of the fitted sets of weights suits the signals that there are."""
        has_everything = self.block.regions is not None and typical_photos(self.block.model) is not None
        return ("regions" if has_everything else "plain") + (" and photos" if self.photos else "")

    def signals(self) -> Signals:
        yield "bias", np.ones(1, np.float32)
        yield "whole", self.match.whole
        yield from self.context.signals("whole", self.match.whole)
        if self.kind.startswith("regions"):
            yield "best region", self.match.best_region
            yield "mean region", self.match.mean_region
            # Two bends in the line: a very good region adds little more, and many good ones add a lot.
            yield "outstanding region", (self.match.best_region - 4.5).clip(0)
            yield "matching regions throughout", (self.match.mean_region - 3).clip(0)
            yield from self.context.signals("region", self.match.best_region)
            yield "generality", self.generality
            yield from habits(self.block.model, self.tags, self.background)
        if self.photos:
            yield from self.photos.signals(self.candidates.tags)

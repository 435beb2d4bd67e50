"""The default refiner: a logistic regression over a few signals, with weights from the model's profile."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from vidtag import (
    Candidates,
    Collection,
    Floats,
    LabelledVideo,
    NeighbourIndex,
    Scores,
    VidtagError,
    named,
    read_text,
)
from vidtag_plugins.refiners.default import typical_photos, weights
from vidtag_plugins.refiners.default.context import SIGHTING, THRESHOLD
from vidtag_plugins.refiners.default.evidence import Evidence
from vidtag_plugins.refiners.default.matching import Match
from vidtag_plugins.refiners.default.rivals import KnownWords
from vidtag_plugins.refiners.default.second_look import look_again
from vidtag_plugins.refiners.default.second_opinion import SecondOpinion
from vidtag_plugins.refiners.default.weights import Calibration, WeightSet

if TYPE_CHECKING:
    from vidtag_plugins.refiners.default.fitting import Examples

# Plain scores are standard deviations above the everyday words. By chance, one word in 700 reaches 3, and
# one in 30,000 reaches 4, which is few enough for a vocabulary of a thousand.
PLAIN_THRESHOLD = 3.0
PLAIN_SUGGESTION_THRESHOLD = 4.0

_SCORES_AT_ONCE = 500_000


@dataclass
class Default:
    """A calibrated probability from image-text similarity, regions, time and any photos' votes.

    A model whose profile has no weights gets plain scores instead.

    calibration: a JSON file of weights, or a profile, to use in place of those in the model's profile.
    index: finds the photos that are nearest to each keyframe.
    """

    calibration: Path | None = None
    index: NeighbourIndex = named("exact")

    needs = ("text",)

    def __post_init__(self) -> None:
        self.calibration_ = _read_calibration(self.calibration) if self.calibration else None
        self.photos_ = Collection.empty()
        self._known_words: dict[str, KnownWords] = {}

    def fit(self, reference: Collection) -> None:
        self.photos_ = reference

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        calibration = self.calibration_ or candidates.profile.parts.get(weights.PART)
        if calibration is None:
            return self._plain_scores(queries, candidates)
        if not (len(queries) and len(candidates)):
            return Scores(np.zeros((len(queries), len(candidates)), np.float32))
        evidence = self.evidence(queries, candidates, self.photos_)
        fitted = WeightSet.best_for(evidence, calibration)
        carried = queries.carries(candidates.tags)
        values = np.empty(carried.shape, np.float32)
        step = max(1, _SCORES_AT_ONCE // len(queries))
        parts = [slice(start, start + step) for start in range(0, len(candidates), step)]
        for columns in parts:
            signals = evidence.signals(columns, fitted.kind, fitted.photos)
            values[:, columns] = fitted.logits(signals, carried[:, columns], candidates.broad)
        if fitted.second_look:
            values = look_again(values, evidence, fitted.second_look, fitted.unsure)
        if opinion := self.second_opinion(queries, candidates):
            own, listed, broad = fitted.weights_of(opinion.model)
            suggested = broad if candidates.broad else listed
            values = opinion.revise(values, evidence.is_own, own, suggested, fitted.sighting)
        values = evidence.with_whole_picture_words(values)
        sighting = SIGHTING if queries.times is None else fitted.sighting  # that one is for a video's best
        for columns in parts:
            values[:, columns] = evidence.context.probabilities(values[:, columns], sighting)
        return Scores(
            values,
            threshold=THRESHOLD,
            suggestion_threshold=fitted.broad_threshold if candidates.broad else fitted.listed_threshold,
            neighbours=evidence.photos.neighbours.rows if fitted.photos and evidence.photos else None,
            regions=evidence.match.where,
            unsure_threshold=fitted.unsure_threshold,
        )

    def calibrate(self, videos: Sequence[LabelledVideo], photos: Collection) -> dict[str, Any]:
        """The parts of a profile that are fitted on these videos: weights, and any new typical photos."""
        from vidtag_plugins.refiners.default.fitting import fit_calibration  # loads SciPy

        if self.calibration:
            raise VidtagError("default.calibration would override the new weights. Leave that option out.")
        parts: dict[str, Any] = {}
        profile, block = videos[0].candidates.profile, videos[0].candidates.text_block
        if len(photos) >= typical_photos.FEWEST_PHOTOS and typical_photos.PART not in profile.parts:
            parts[typical_photos.PART] = typical_photos.fit_typical_photos(photos.blocks[block].vectors)
            profile = profile.with_parts(parts, made_by="")
        videos = [replace(video, candidates=replace(video.candidates, profile=profile)) for video in videos]
        parts[weights.PART] = fit_calibration([self.examples(video) for video in videos])
        return parts

    def evidence(self, queries: Collection, candidates: Candidates, photos: Collection) -> Evidence:
        votes = None
        if len(photos):
            from vidtag_plugins.refiners.default.photos import PhotoEvidence  # loads SciPy

            votes = PhotoEvidence(self.index, photos, queries, candidates)
        words = self._words(queries.blocks[candidates.text_block].model, candidates.vectors)
        return Evidence(queries, candidates, words, votes)

    def second_opinion(self, queries: Collection, candidates: Candidates) -> SecondOpinion | None:
        if (model := candidates.second_model) is None:
            return None
        return SecondOpinion(model, self._words(model.name, model.encode), queries.ids, candidates.tags)

    def examples(self, video: LabelledVideo) -> "Examples":
        """What `calibrate` fits on."""
        from vidtag_plugins.refiners.default.fitting import Examples

        return Examples.of(video, self.evidence, self.second_opinion(video.keyframes, video.candidates))

    def _plain_scores(self, queries: Collection, candidates: Candidates) -> Scores:
        """How far each tag's match stands above those of the everyday words. Nothing in it is fitted."""
        name = candidates.text_block
        scores = Scores(
            np.zeros((len(queries), len(candidates)), np.float32),
            "score",
            PLAIN_THRESHOLD,
            PLAIN_SUGGESTION_THRESHOLD,
            notices=[
                f"These are plain scores, as no weights have been fitted for the feature {name!r}. "
                f"For probabilities, run `vidtag calibrate DATASET --features {name}` on labelled videos."
            ],
        )
        if not scores.values.size:
            return scores
        background = self._words(queries.blocks[name].model, candidates.vectors).background
        match = Match.of(queries.blocks[name], candidates.vectors(), background)
        return replace(scores, values=match.whole, regions=match.where)

    def _words(self, model: str, encode: Callable[[Sequence[str]], Floats]) -> KnownWords:
        if model not in self._known_words:
            self._known_words[model] = KnownWords(encode)
        return self._known_words[model]


def _read_calibration(path: Path) -> Calibration:
    content = json.loads(read_text(path))
    if isinstance(content, dict) and "parts" in content:
        content = content["parts"].get(weights.PART)
    if not (isinstance(content, dict) and content):
        raise ValueError(f"{path} holds no weights")
    return content

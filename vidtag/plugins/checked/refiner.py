"""The wrapper around a refiner: checks its needs and its scores, and caches its fit."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from vidtag.core.collection import Candidates, Collection, Scores
from vidtag.core.labelled_video import LabelledVideo
from vidtag.core.profile import Part
from vidtag.core.protocols import (
    Refiner,
    SupportsCalibrate,
    SupportsRestore,
    SupportsTeach,
    SupportsTeachPhotos,
)
from vidtag.plugins.checked.index import is_row_table
from vidtag.plugins.guard import Guarded
from vidtag.plugins.registry import PluginInfo
from vidtag.support.cache import Cache, cache_key
from vidtag.support.errors import VidtagError

NEEDS = {"photos", "owners", "text", "time"}
USUAL_THRESHOLDS = {"probability": 0.5, "votes": 3.0, "score": 0.5}


class CheckedRefiner(Guarded):
    def __init__(self, plugin: object, info: PluginInfo, options: Mapping[str, Any], fresh: bool) -> None:
        super().__init__(plugin, info, options, fresh)
        self.name = info.name
        self._reference = Collection.empty()
        # A refiner that wraps another needs what that one needs.
        wrapped = [option for option in options.values() if isinstance(option, CheckedRefiner)]
        own: str | Sequence[str] = self._optional("needs", ())
        own = [own] if isinstance(own, str) else own
        self.needs: frozenset[str] = frozenset(own).union(*(refiner.needs for refiner in wrapped))
        self.whole_collection: bool = any(
            [self._optional("whole_collection", False), *(refiner.whole_collection for refiner in wrapped)]
        )
        self.keeps_fit = self._optional("restore", None) is not None
        if self.keeps_fit:
            self._require_members(SupportsRestore)
        if not self.needs <= NEEDS:
            raise self.misbehaved(f"needs {sorted(self.needs - NEEDS)}, but only {sorted(NEEDS)} exist")

    def learn_from(
        self, examples: Collection, rejected: Sequence[Sequence[str]], unknown: Sequence[str]
    ) -> None:
        """Pass the user's corrections to the plugin's `teach`."""
        self._require_members(SupportsTeach)
        self.plugin_as(SupportsTeach).teach(examples, rejected, unknown)

    def learn_from_photos(self, photos: Collection, general: Sequence[str]) -> None:
        """Pass the photos that were found for each tag to the plugin's `teach_photos`."""
        self.plugin_as(SupportsTeachPhotos).teach_photos(photos, general)

    def fit_profile_parts(self, videos: Sequence[LabelledVideo], photos: Collection) -> dict[str, Part]:
        """What the plugin's `calibrate` fits, as it will be read back from the profile's file."""
        answer = self.plugin_as(SupportsCalibrate).calibrate(videos, photos)
        try:
            parts = json.loads(json.dumps(answer, allow_nan=False))
        except (TypeError, ValueError):
            parts = None
        if not (isinstance(parts, dict) and all(isinstance(part, dict) for part in parts.values())):
            raise self.misbehaved("did not return dicts of finite JSON values, by name, from calibrate")
        return parts

    def fit(self, reference: Collection) -> Self:
        self._check_need(
            "photos", len(reference) > 0, "tagged photos, and there are none. Use --photos or --online"
        )
        self._check_need("owners", reference.owners is not None, "each photo's owner. Add an owner column")
        self._reference = reference
        if not self.keeps_fit:
            self.plugin_as(Refiner).fit(reference)
            return self
        cache, key = Cache("fitted"), cache_key(repr(self), reference.digest())
        if not self._fresh and (arrays := cache.load_arrays(key)) is not None:
            self.plugin_as(SupportsRestore).restore(reference, arrays)
        else:
            self.plugin_as(Refiner).fit(reference)
            cache.save_arrays(key, self._fitted_arrays())
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        """The plugin's scores, with both thresholds filled in."""
        self._check_need(
            "text", bool(candidates.encoders), "features that read text. Add siglip2 to --features"
        )
        self._check_need(
            "time", queries.times is not None, "the keyframes of a video. Choose another for photos"
        )
        if self.whole_collection and (queries.rows_in(self._reference) < 0).any():
            raise self.cannot_score_new_items()
        for name, block in queries.blocks.items():
            if self._reference.blocks.get(name, block).model != block.model:
                raise VidtagError(f"The {name} vectors come from different models. Run again with --fresh.")
        scores = self.plugin_as(Refiner).score(queries, candidates)
        if not isinstance(scores, Scores):
            raise self.misbehaved(f"returned {type(scores).__name__}, not vidtag.Scores")
        self._check_evidence(scores, queries)
        return self._checked_scores(scores, (len(queries), len(candidates)))

    def cannot_score_new_items(self) -> VidtagError:
        return VidtagError(
            f"The refiner {self.name!r} reworks a whole tagged collection, and cannot score new pictures. "
            "Use it with `vidtag images refine`, or choose another."
        )

    def _check_need(self, need: str, met: bool, what: str) -> None:
        if need in self.needs and not met:
            raise VidtagError(f"The refiner {self.name!r} needs {what}.")

    def _checked_scores(self, scores: Scores, shape: tuple[int, int]) -> Scores:
        values = self._finite_array(scores.values, "score")
        if values.shape != shape:
            raise self.misbehaved(f"returned scores of the shape {values.shape}, not {shape}")
        if scores.scale not in USUAL_THRESHOLDS:
            raise self.misbehaved(f"has the scale {scores.scale!r}, not one of {list(USUAL_THRESHOLDS)}")
        outside_0_to_1 = values.min(initial=0) < -1e-4 or values.max(initial=0) > 1.0001
        if scores.scale == "probability" and outside_0_to_1:
            raise self.misbehaved('returned probabilities outside 0 to 1; its scale may be "score"')
        own = USUAL_THRESHOLDS[scores.scale] if scores.threshold is None else scores.threshold
        suggested = own if scores.suggestion_threshold is None else scores.suggestion_threshold
        self._finite_array([own, suggested, scores.unsure_threshold or 0], "score, as a threshold")
        if scores.unsure_threshold is not None:
            scores = replace(scores, unsure_threshold=float(scores.unsure_threshold))
        return replace(scores, values=values, threshold=float(own), suggestion_threshold=float(suggested))

    def _check_evidence(self, scores: Scores, queries: Collection) -> None:
        neighbours = scores.neighbours
        if neighbours is not None and not is_row_table(neighbours, len(queries), len(self._reference)):
            raise self.misbehaved("returned `neighbours` that are not rows of the reference for each query")
        if not _are_texts(scores.notices):
            raise self.misbehaved("returned `notices` that are not a list of sentences")
        if not _are_texts(scores.unjudged):
            raise self.misbehaved("returned `unjudged` that is not a list of tags")
        if not (isinstance(scores.examples, Mapping) and all(map(_are_texts, scores.examples.values()))):
            raise self.misbehaved("returned `examples` that are not lists of photos' ids, by tag")
        if scores.regions is not None and np.shape(scores.regions) != np.shape(scores.values):
            raise self.misbehaved("returned `regions` of another shape than its scores")

    def _fitted_arrays(self) -> dict[str, Any]:
        fitted = self.plugin_as(SupportsRestore).fitted()
        if not isinstance(fitted, Mapping) or any(np.asarray(a).dtype == object for a in fitted.values()):
            raise self.misbehaved("did not return arrays of numbers, by name, from fitted")
        return dict(fitted)


def _are_texts(values: object) -> bool:
    return isinstance(values, list | tuple) and all(isinstance(value, str) for value in values)

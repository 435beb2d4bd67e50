"""What the host adds to a refiner: its needs are checked, its fit cached and its scores inspected."""

from dataclasses import replace

import numpy as np

from vidtag.cache import Cache, cache_key
from vidtag.collection import Candidates, Collection, Scores
from vidtag.errors import VidtagError
from vidtag.plugins.guard import Guarded

NEEDS = {"photos", "owners", "text", "time"}
USUAL_THRESHOLDS = {"probability": 0.5, "votes": 3.0, "score": 0.5}


class CheckedRefiner(Guarded):
    def __init__(self, plugin: Guarded, fresh: bool = False) -> None:
        super().__init__(plugin.plugin_object, plugin.plugin_entry, plugin.plugin_options)
        self.name = self.plugin_entry.name
        self._plugin = plugin
        self._fresh = fresh
        self._reference = Collection.empty()
        # A refiner that wraps another needs what that one needs.
        wrapped = [option for option in self.plugin_options.values() if isinstance(option, CheckedRefiner)]
        self.needs: frozenset[str] = frozenset(getattr(plugin, "needs", ())).union(
            *(r.needs for r in wrapped)
        )
        self.whole_collection: bool = any(getattr(r, "whole_collection", False) for r in [plugin, *wrapped])
        if not self.needs <= NEEDS:
            raise self.misbehaved(f"needs {sorted(self.needs - NEEDS)}, but only {sorted(NEEDS)} exist")

    def fit(self, reference: Collection) -> "CheckedRefiner":
        self._require(
            "photos", len(reference) > 0, "tagged photos, and there are none. Use --photos or --online"
        )
        self._require("owners", reference.owners is not None, "each photo's owner. Add an owner column")
        self._reference = reference
        if not hasattr(self._plugin, "restore"):
            self._plugin.fit(reference)
            return self
        cache, key = Cache("fitted"), cache_key(repr(self), reference.digest())
        if not self._fresh and (arrays := cache.load_arrays(key)) is not None:
            self._plugin.restore(reference, arrays)
        else:
            self._plugin.fit(reference)
            cache.save_arrays(key, self._plugin.fitted())
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        """The plugin's scores, with both thresholds filled in."""
        self._require("text", bool(candidates.encoders), "features that read text. Add siglip2 to --features")
        self._require(
            "time", queries.times is not None, "the keyframes of a video. Choose another for photos"
        )
        if self.whole_collection and (queries.rows_in(self._reference) < 0).any():
            raise self.cannot_score_new_items()
        for name, block in queries.blocks.items():
            if self._reference.blocks.get(name, block).model != block.model:
                raise VidtagError(f"The {name} vectors come from different models. Run again with --fresh.")
        scores = self._plugin.score(queries, candidates)
        if not isinstance(scores, Scores):
            raise self.misbehaved(f"returned {type(scores).__name__}, not vidtag.Scores")
        values, shape = np.asarray(scores.values, dtype=np.float32), (len(queries), len(candidates))
        if values.shape != shape:
            raise self.misbehaved(f"returned scores of the shape {values.shape}, not {shape}")
        if not np.isfinite(values).all():
            raise self.misbehaved("returned NaN or infinity")
        if scores.scale not in USUAL_THRESHOLDS:
            raise self.misbehaved(f"has the scale {scores.scale!r}, not one of {list(USUAL_THRESHOLDS)}")
        if (
            scores.scale == "probability"
            and values.size
            and not -1e-4 <= values.min() <= values.max() <= 1.0001
        ):
            raise self.misbehaved('returned probabilities outside 0 to 1; its scale may be "score"')
        own = USUAL_THRESHOLDS[scores.scale] if scores.threshold is None else scores.threshold
        suggested = own if scores.suggestion_threshold is None else scores.suggestion_threshold
        return replace(scores, values=values, threshold=own, suggestion_threshold=suggested)

    def cannot_score_new_items(self) -> VidtagError:
        return VidtagError(
            f"The refiner {self.name!r} reworks a whole tagged collection, and cannot score new pictures. "
            "Use it with `vidtag images refine`, or choose another."
        )

    def _require(self, need: str, met: bool, what: str) -> None:
        if need in self.needs and not met:
            raise VidtagError(f"The refiner {self.name!r} needs {what}.")

"""The default refiner's fitted weights, as a model's profile holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vidtag import Floats, Mask, SecondModel, VidtagError
from vidtag_plugins.refiners.default.context import SIGHTING, THRESHOLD
from vidtag_plugins.refiners.default.evidence import HABIT_SIGNALS, Evidence, Kind
from vidtag_plugins.refiners.default.matching import Signals

PART = "default"

Calibration = Mapping[str, Any]
"""A set of weights for each kind of evidence, under the name that `set_name` gives."""


def set_name(kind: Kind, photos: bool) -> str:
    return kind + (" and photos" if photos else "")


@dataclass(frozen=True)
class WeightSet:
    """The logistic regression for one kind of evidence."""

    kind: Kind
    photos: bool
    weights: Mapping[str, list[float]]
    """Three for each signal: for the video's own tags, for a user's list of words, and for a broad list."""
    listed_threshold: float
    broad_threshold: float
    sighting: float = SIGHTING
    unsure: float | None = None
    """The probability from which a tag is too likely to be called absent."""
    second_look: Sequence[float] | None = None
    second_opinions: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)
    """By the second model's name: a list of weights for each of the three groups of tags."""

    @classmethod
    def best_for(cls, evidence: Evidence, calibration: Calibration) -> "WeightSet":
        """The set that uses the most of the evidence, and needs nothing that is missing."""
        kinds = [kind for kind in evidence.kinds if kind in calibration]
        if evidence.typical_photos is None:
            kinds = [kind for kind in kinds if HABIT_SIGNALS.isdisjoint(calibration[kind]["weights"])]
        photos = evidence.photos is not None and set_name(kinds[0], photos=True) in calibration
        return cls(kinds[0], photos, **calibration[set_name(kinds[0], photos)])

    @property
    def unsure_threshold(self) -> float | None:
        """`unsure`, scaled as the scores of a tag without a sighting are."""
        return None if self.unsure is None else round(self.unsure * THRESHOLD / self.sighting, 4)

    def weights_of(self, model: SecondModel) -> Sequence[Sequence[float]]:
        if model.name not in self.second_opinions:
            raise VidtagError(
                f"No weights have been fitted for a second opinion from {model.name}. "
                "Run `vidtag calibrate DATASET` with this method, or leave `second_opinion` out."
            )
        return self.second_opinions[model.name]

    def logits(self, signals: Signals, carried: Mask, broad_list: bool) -> Floats:
        """Queries x tags: the log-odds that each is visible. `carried` marks a query's own tags."""
        own, listed, broad = sums = np.zeros((3, *carried.shape), np.float32)
        unused = set(self.weights)
        for name, signal in signals:
            unused.discard(name)
            for total, weight in zip(sums, self.weights.get(name, [0, 0, 0]), strict=True):
                total += weight * signal
        if unused:
            raise VidtagError(
                f"The scorer's weights are for a signal that it lacks, {min(unused)!r}. "
                "Fit them again with `vidtag calibrate`."
            )
        cautious = np.minimum(listed, broad)  # of a thousand words, more come near a picture by chance
        return np.where(carried, own, cautious if broad_list else listed)

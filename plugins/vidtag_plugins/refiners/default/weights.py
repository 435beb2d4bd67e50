"""The default refiner's fitted weights, as a model's profile holds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from vidtag import Floats, Mask
from vidtag_plugins.refiners.default.evidence import HABIT_SIGNALS, Evidence
from vidtag_plugins.refiners.default.matching import Signals

PART = "default"

Calibration = Mapping[str, Any]
"""A set of weights for each kind of evidence, under the name that `set_name` gives."""


def set_name(regions: bool, photos: bool) -> str:
    return ("regions" if regions else "plain") + (" and photos" if photos else "")


@dataclass(frozen=True)
class WeightSet:
    """The logistic regression for one kind of evidence."""

    regions: bool
    photos: bool
    weights: Mapping[str, list[float]]
    """Three for each signal: for the video's own tags, for a user's list of words, and for a broad list."""
    listed_threshold: float
    broad_threshold: float

    @classmethod
    def best_for(cls, evidence: Evidence, calibration: Calibration) -> "WeightSet":
        """The set that uses the most of the evidence, and needs nothing that is missing."""
        regions = evidence.has_regions and "regions" in calibration
        if regions and evidence.typical_photos is None:
            regions = HABIT_SIGNALS.isdisjoint(calibration["regions"]["weights"])
        photos = evidence.photos is not None and set_name(regions, photos=True) in calibration
        fitted = calibration[set_name(regions, photos)]
        return cls(regions, photos, fitted["weights"], fitted["listed_threshold"], fitted["broad_threshold"])

    def logits(self, signals: Signals, carried: Mask, broad_list: bool) -> Floats:
        """Queries x tags: the log-odds that each is visible. `carried` marks a query's own tags."""
        own, listed, broad = sums = np.zeros((3, *carried.shape), np.float32)
        for name, signal in signals:
            for total, weight in zip(sums, self.weights.get(name, [0, 0, 0]), strict=True):
                total += weight * signal
        cautious = np.minimum(listed, broad)  # of a thousand words, more come near a picture by chance
        # That the uploader chose a tag never makes it less likely than the same word in any list.
        return np.where(carried, np.maximum(own, cautious), cautious if broad_list else listed)

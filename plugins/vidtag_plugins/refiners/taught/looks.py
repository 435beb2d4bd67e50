"""Searching pictures and their regions for a look: the mean of some examples in a `LookSpace`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidtag import Block, Floats, Ints, Mask, unit
from vidtag_plugins.refiners.taught.space import LookSpace

BEST_VIEWS = 0.1
"""The share of a picture's views that its match is averaged over. A single region may match by chance."""
SIGHTING = 0.5
"""A look is found only where some keyframe nearby is more likely than not to show it."""

_ROWS_AT_ONCE = 64


@dataclass(frozen=True)
class Matches:
    """How well some pictures match some looks, as pictures x looks."""

    signals: Floats
    """Along a last axis: the match, and the look's tightness and uncertainty, which set the bar for it."""
    regions: Ints
    """The number of the best region."""

    @classmethod
    def of(cls, block: Block, looks: Sequence[Floats], space: LookSpace) -> "Matches":
        """Each look is given as its projected examples."""
        means = np.stack([examples.mean(axis=0) for examples in looks])
        shape = (len(block.vectors), len(looks))
        matches, regions = np.empty(shape, np.float32), np.zeros(shape, np.intp)
        for start in range(0, len(block.vectors), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            views = block.vectors[rows, None]
            if block.regions is not None:
                views = np.concatenate([views, unit(block.regions[rows])], axis=1)
            cosines = space.project(views) @ unit(means).T
            best = max(round(BEST_VIEWS * views.shape[1]), 1)
            matches[rows] = np.sort(cosines, axis=1)[:, -best:].mean(axis=1)
            if block.regions is not None:
                regions[rows] = cosines[:, 1:].argmax(axis=1)
        tightness = np.linalg.norm(means, axis=1)  # 1 if the examples are identical
        uncertainty = np.array([1 / len(examples) for examples in looks])
        return cls(np.stack(np.broadcast_arrays(matches, tightness, uncertainty), axis=-1), regions)

    def logits(self, is_own: Mask, space: LookSpace) -> Floats:
        """The log-odds that each picture shows each look. `is_own` marks the tags that a picture carries."""
        own, other = (bias + self.signals @ weights for bias, *weights in space.weights)
        return np.where(is_own, own, other)

"""Joins several feature blocks into one, scaled so that none outweighs another by its units alone."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from vidtag import Block, Collection, Floats, Ints, Metric, VidtagError
from vidtag_plugins.indexes.exact import ExactIndex

Joining = Literal["early", "jec"]

_SAMPLE = 5000
_JEC_SAMPLE = 300
_LEAST_RELATIVE_DEVIATION = 0.1


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """The reference's blocks side by side, each scaled. A single block is left as it is.

    "early" gives each block the same variance and compares by Euclidean distance. "jec" is Makadia's
    Joint Equal Contribution: the mean of the blocks' L1 distances, each divided by its largest.
    """

    scales: dict[str, Floats]
    metric: Metric

    @classmethod
    def of(cls, reference: Collection, joining: Joining = "early") -> "FeatureSpace":
        blocks = reference.blocks
        if not blocks:
            raise VidtagError("The photos have no features to compare. Name some with --features.")
        if len(blocks) == 1:
            [(name, block)] = blocks.items()
            return cls({name: np.ones(1, np.float32)}, block.metric)
        scale = _largest_distance_to_one if joining == "jec" else _variance_to_one
        share = 1 / len(blocks) if joining == "jec" else len(blocks) ** -0.5
        scales = {name: (share * scale(block)).astype(np.float32) for name, block in blocks.items()}
        return cls(scales, "l1" if joining == "jec" else "l2")

    def parts(self, items: Collection, rows: slice | Ints = slice(None)) -> list[Floats]:
        """The scaled vectors of those items, block by block."""
        if missing := self.scales.keys() - items.blocks.keys():
            raise VidtagError(f"The pictures lack the photos' {min(missing)} feature. Add it to --features.")
        return [items.blocks[name].vectors[rows] * scale for name, scale in self.scales.items()]

    def block(self, items: Collection, rows: slice | Ints = slice(None)) -> Block:
        return Block(np.hstack(self.parts(items, rows)), self.metric)


def even_sample(count: int, most: int) -> Ints:
    """At most `most` of `count` rows, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _variance_to_one(block: Block) -> Floats:
    """The scales that give the block a total variance of 1."""
    deviations = block.vectors[even_sample(len(block.vectors), _SAMPLE)].std(axis=0, dtype=np.float64)
    if deviations.max() < 1e-9:
        return np.ones(1)
    scales = np.ones_like(deviations)
    if block.metric == "l2":
        # Such dimensions may each have their own unit. The floor limits the gain of a near-constant one.
        scales /= np.maximum(deviations, _LEAST_RELATIVE_DEVIATION * deviations.mean())
    return scales / np.linalg.norm(deviations * scales)


def _largest_distance_to_one(block: Block) -> Floats:
    """The scale that makes the largest L1 distance in a sample of the block 1."""
    sample = block.vectors[even_sample(len(block.vectors), _JEC_SAMPLE)]
    largest = ExactIndex().fit(Block(sample, "l1")).search(sample, len(sample)).distances.max()
    return np.array([1 / (largest or 1)])

"""Learning from corrections, with no training: similar pictures get similar answers."""

from dataclasses import dataclass, replace

import numpy as np

from vidtag import Candidates, Collection, Floats, Refiner, Scores, named


@dataclass
class Taught:
    """Another refiner's probabilities, moved towards the corrections made on similar keyframes."""

    base: Refiner = named("default")
    similar: float = 0.8
    softness: float = 0.04

    def __post_init__(self) -> None:
        if self.softness <= 0:
            raise ValueError("softness must be above 0")
        self.shown_ = self.not_shown_ = Collection.empty()

    def teach(self, shown: Collection, not_shown: Collection) -> None:
        """Take examples: items that show the tags they carry, and items that do not."""
        self.shown_, self.not_shown_ = shown, not_shown

    def fit(self, reference: Collection) -> "Taught":
        self.base.fit(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        scores = self.base.score(queries, candidates)
        if scores.scale != "probability":
            return scores
        yes, no = (self._weights(queries, e, candidates) for e in (self.shown_, self.not_shown_))
        return replace(scores, values=(scores.values + yes) / (1 + yes + no))

    def _weights(self, queries: Collection, examples: Collection, candidates: Candidates) -> Floats:
        weights = np.zeros((len(queries), len(candidates)), np.float32)
        for name, block in examples.blocks.items():
            cosines = queries.blocks[name].vectors @ block.vectors.T
            cosines[np.equal.outer(np.array(queries.ids), np.array(examples.ids))] = -1
            carried = examples.carries(candidates.tags)
            for column in np.flatnonzero(carried.any(axis=0)):
                nearest = cosines[:, carried[:, column]].max(axis=1)
                weights[:, column] = np.exp((nearest - self.similar) / self.softness)
        return weights

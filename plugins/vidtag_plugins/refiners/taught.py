"""Learning from corrections, with no training: similar pictures get similar answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidtag import Candidates, Collection, Floats, Mask, Refiner, Scores, named

SURE = 2.5
"""The log-odds that an example should have had, or their negative."""
NOISE = 0.1
SOFTNESS = 0.03


@dataclass
class Taught:
    """Another refiner's probabilities, moved by the corrections that were made on similar keyframes.

    The base's errors on a tag's examples, in log-odds, are spread to other keyframes by Gaussian process
    regression. An example that the base finds hopeless, as it does a pet's name, also vouches for whatever
    looks like it. `benchmarks/corrections.py` measures the options.

    reach: the fall in cosine over which an example's influence shrinks by a factor of e.
    alike: the cosine with a hopeless example at which a keyframe is as likely as not to show its tag.
    hopeless: the probability under which the base is taken not to know the tag.
    """

    base: Refiner = named("default")
    reach: float = 0.3
    alike: float = 0.76
    hopeless: float = 0.02

    def __post_init__(self) -> None:
        if not self.reach > 0:
            raise ValueError("reach must be above 0")
        self.teach(Collection.empty(), ())

    def teach(self, examples: Collection, rejected: Sequence[Sequence[str]]) -> None:
        """Take items that show the tags they carry, and do not show their `rejected` ones."""
        self.examples_, self.rejected_ = examples, replace(examples, tags=rejected)

    def fit(self, reference: Collection) -> "Taught":
        self.base.fit(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        scores = self.base.score(queries, candidates)
        shown, rejected = self.examples_.carries(candidates.tags), self.rejected_.carries(candidates.tags)
        judged = shown != rejected
        rows, columns = np.flatnonzero(judged.any(axis=1)), np.flatnonzero(judged.any(axis=0))
        if scores.scale != "probability" or not len(rows):
            return scores
        examples = self.examples_.take(rows)
        shown, judged = shown[np.ix_(rows, columns)], judged[np.ix_(rows, columns)]
        if queries.blocks.keys() <= examples.blocks.keys():
            untagged = replace(examples, tags=[()] * len(rows))  # or the base would be told the answer
            taught = replace(candidates, tags=[candidates.tags[column] for column in columns.tolist()])
            guesses = self.base.score(untagged, taught).values
        else:  # the base may need the other features, so take it to have been wrong
            guesses = np.where(shown, 0.0, 0.9)
        name, block = next(iter(examples.blocks.items()))
        cosines, among = queries.blocks[name].vectors @ block.vectors.T, block.vectors @ block.vectors.T
        own_rows = queries.rows_in(examples)
        values = np.array(scores.values, dtype=np.float64)
        for place, column in enumerate(columns):
            used = np.flatnonzero(judged[:, place])
            others = ~np.isin(own_rows, used)  # an example does not vote for itself
            lesson = (among[np.ix_(used, used)], guesses[used, place], shown[used, place])
            values[others, column] = self._moved(values[others, column], cosines[others][:, used], *lesson)
        return replace(scores, values=values)

    def _moved(self, before: Floats, cosines: Floats, among: Floats, guesses: Floats, shown: Mask) -> Floats:
        """One tag's probabilities. `cosines` are queries x examples, and `among` examples x examples."""
        signs = np.where(shown, 1, -1)
        errors = signs * np.maximum(SURE - signs * _log_odds(np.maximum(guesses, self.hopeless)), 0)
        weights = np.linalg.solve(self._kernel(among) + NOISE * np.eye(len(among)), errors)
        moved = _probability(_log_odds(before) + self._kernel(cosines) @ weights)
        if not (unknown := shown & (guesses < self.hopeless)).any():
            return moved
        bar = cosines[:, ~shown].max(axis=1, initial=self.alike)
        return np.maximum(moved, _probability((cosines[:, unknown].max(axis=1) - bar) / SOFTNESS))

    def _kernel(self, cosines: Floats) -> Floats:
        return np.exp((cosines - 1) / self.reach)


def _log_odds(probabilities: Floats) -> Floats:
    safe = np.clip(np.asarray(probabilities, np.float64), 1e-9, 1 - 1e-7)
    return np.log(safe / (1 - safe))


def _probability(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)

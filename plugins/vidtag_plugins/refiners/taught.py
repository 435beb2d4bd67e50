"""Learning from corrections, with no training: similar pictures get similar answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidtag import Candidates, Collection, Floats, Mask, Refiner, Scores, named, tag_key

STRENGTH = 5.0
"""The log-odds by which a wholly wrong answer is moved."""
NOISE = 0.1
TWIN = 0.94
"""At this cosine a keyframe all but repeats an example, and takes its answer whatever the base says."""
SOFTNESS = 0.02


@dataclass
class Taught:
    """Another refiner's probabilities, moved by the corrections that were made on similar keyframes.

    The base's errors on a tag's examples are spread to other keyframes by Gaussian process regression.
    A tag that the base cannot see in its examples at all, such as a pet's name, goes by looks instead.
    `benchmarks/corrections.py` measures both.

    reach: the fall in cosine over which an example's influence shrinks by a factor of e.
    unrelated: the cosine under which it has none.
    hopeless: the base does not know a tag if it gives most of its examples less than this.
    alike: the cosine with an example at which a keyframe is as likely as not to show an unknown tag.
    """

    base: Refiner = named("default")
    reach: float = 0.3
    unrelated: float = 0.55
    hopeless: float = 0.02
    alike: float = 0.78

    def __post_init__(self) -> None:
        if not self.reach > 0:
            raise ValueError("reach must be above 0")
        if not (0 < self.alike < 1 and self.unrelated < 1):
            raise ValueError("alike must lie between 0 and 1, and unrelated below 1")
        self.teach(Collection.empty(), (), ())

    def teach(self, examples: Collection, rejected: Sequence[Sequence[str]], unknown: Sequence[str]) -> None:
        """Take items that show the tags they carry, and do not show their `rejected` ones."""
        self.unknown_ = set(map(tag_key, unknown))
        self.examples_, self.rejected_ = examples, replace(examples, tags=rejected)

    def fit(self, reference: Collection) -> "Taught":
        self.base.fit(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        scores = self._base_scores(queries, candidates)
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
            guesses = self._base_scores(untagged, taught).values
        else:  # the base may need the other features, so take it to have been wrong
            guesses = np.where(shown, 0.0, 0.9)
        name, block = next(iter(examples.blocks.items()))
        cosines, among = queries.blocks[name].vectors @ block.vectors.T, block.vectors @ block.vectors.T
        own_rows = queries.rows_in(examples)
        errors, at_hand = shown - guesses, own_rows >= 0
        # An example among the queries has been scored in its context, which tells its error better.
        errors[own_rows[at_hand]] = shown[own_rows[at_hand]] - scores.values[np.ix_(at_hand, columns)]
        videos = np.unique(queries.videos or queries.ids, return_inverse=True)[1]
        values = np.clip(scores.values, 0, 1, dtype=np.float64)
        for place, column in enumerate(columns):
            used = np.flatnonzero(judged[:, place])
            others = ~np.isin(own_rows, used)  # an example does not vote for itself
            before, near, yes = values[:, column], cosines[:, used], shown[used, place]
            after = self._moved(before, near, among[np.ix_(used, used)], errors[used, place])
            after = _voted(after, near, yes, TWIN)
            if yes.any() and np.median(guesses[used, place][yes]) < self.hopeless:
                # Where the base does see the tag, it knows it, and the examples were only hard ones.
                knows = np.isin(videos, videos[before >= (scores.threshold or 0.5)])
                after = np.where(knows, after, _voted(before, near, yes, self.alike))
            values[others, column] = after[others]
        return replace(scores, values=values)

    def _base_scores(self, queries: Collection, candidates: Candidates) -> Scores:
        """The base's scores, and zero for the tags whose words mean nothing to it."""
        scores = self.base.score(queries, candidates)
        unknown = [tag_key(tag) in self.unknown_ for tag in candidates.tags]
        return replace(scores, values=np.where(unknown, 0, scores.values))

    def _moved(self, before: Floats, cosines: Floats, among: Floats, errors: Floats) -> Floats:
        """One tag's probabilities. `cosines` are queries x examples, and `among` examples x examples."""
        weights = np.linalg.solve(self._kernel(among) + NOISE * np.eye(len(among)), errors)
        # Without this floor, several examples would add up to move every picture.
        floor = np.exp((self.unrelated - 1) / self.reach)
        influence = np.maximum(self._kernel(cosines) - floor, 0) / (1 - floor)
        odds_ratio = np.exp(np.clip(STRENGTH * influence @ weights, -30, 30))
        return before * odds_ratio / (before * odds_ratio + (1 - before))

    def _kernel(self, cosines: Floats) -> Floats:
        return np.exp((cosines - 1) / self.reach)


def _voted(probabilities: Floats, cosines: Floats, shown: Mask, bar: float) -> Floats:
    """The nearest example of each kind votes too. At a cosine of `bar`, it weighs as much as the base."""
    yes, no = (
        np.exp((cosines[:, kind].max(axis=1, initial=-1) - bar) / SOFTNESS) for kind in (shown, ~shown)
    )
    return (probabilities + yes) / (1 + yes + no)

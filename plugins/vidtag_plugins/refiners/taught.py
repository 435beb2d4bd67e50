"""A refiner that learns from corrections without training: similar pictures get similar answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidtag import Candidates, Collection, Floats, Mask, Profile, Refiner, Scores, named, tag_key

STRENGTH = 5.0
"""The log-odds by which a wholly wrong answer is moved."""
NOISE = 0.1
"""The variance that the regression allows each example's error."""


@dataclass(frozen=True)
class _TagExamples:
    """The examples of one tag."""

    shown: Mask
    """Whether each one shows the tag."""
    guesses: Floats
    """The base's probability for each one."""
    errors: Floats
    """The right answer, 0 or 1, less the base's."""
    query_cosines: Floats
    """Queries x examples."""
    mutual_cosines: Floats
    """Examples x examples."""


@dataclass
class Taught:
    """Another refiner's probabilities, moved by the corrections that were made on similar keyframes.

    The base's errors on a tag's examples are spread to other keyframes by Gaussian process regression.
    A tag that the base cannot see in its examples at all, such as a pet's name, goes by looks instead.
    `benchmarks/corrections.py` measures both. The cosines and `reach` default to the model's profile.

    reach: the fall in cosine over which an example's influence shrinks by a factor of e.
    unrelated: the cosine under which it has none.
    hopeless: the base does not know a tag if it gives most of its examples less than this.
    alike: the cosine with an example at which a keyframe is as likely as not to show an unknown tag.
    twin: the cosine with an example from which a keyframe takes its answer, whatever the base says.
    """

    base: Refiner = named("default")
    reach: float | None = None
    unrelated: float | None = None
    hopeless: float = 0.02
    alike: float | None = None
    twin: float | None = None

    def __post_init__(self) -> None:
        if self.reach is not None and not self.reach > 0:
            raise ValueError("reach must be above 0")
        if not all(cosine is None or 0 < cosine < 1 for cosine in (self.alike, self.twin)):
            raise ValueError("alike and twin must lie between 0 and 1")
        if self.unrelated is not None and not -1 <= self.unrelated < 1:
            raise ValueError("unrelated must be at least -1, and below 1")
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
        shown = self.examples_.carries(candidates.tags)
        judged = shown != self.rejected_.carries(candidates.tags)
        if scores.scale != "probability" or not judged.any():
            return scores

        # From here on, only the examples and the tags that have a correction.
        rows, columns = np.flatnonzero(judged.any(axis=1)), np.flatnonzero(judged.any(axis=0))
        examples = self.examples_.take(rows)
        shown, judged = shown[np.ix_(rows, columns)], judged[np.ix_(rows, columns)]
        corrected_tags = replace(candidates, tags=[candidates.tags[column] for column in columns.tolist()])

        guesses = self._guesses(examples, shown, corrected_tags, queries)
        errors = shown - guesses
        # An example among the queries has been scored in its context, which tells its error better.
        example_of_query = queries.rows_in(examples)
        is_example = example_of_query >= 0
        in_context = example_of_query[is_example]
        errors[in_context] = shown[in_context] - scores.values[np.ix_(is_example, columns)]

        name, block = next(iter(examples.blocks.items()))
        query_cosines = queries.blocks[name].vectors @ block.vectors.T
        mutual_cosines = block.vectors @ block.vectors.T
        profile = self._profile(candidates.profile, block.model)
        videos = np.unique(queries.videos or queries.ids, return_inverse=True)[1]

        values = np.clip(scores.values, 0, 1, dtype=np.float64)
        for place, column in enumerate(columns):
            used = np.flatnonzero(judged[:, place])
            tag_examples = _TagExamples(
                shown=shown[used, place],
                guesses=guesses[used, place],
                errors=errors[used, place],
                query_cosines=query_cosines[:, used],
                mutual_cosines=mutual_cosines[np.ix_(used, used)],
            )
            before = values[:, column]
            seen_in_video = np.isin(videos, videos[before >= (scores.threshold or 0.5)])
            after = self._learned(before, tag_examples, seen_in_video, profile)
            others = ~np.isin(example_of_query, used)  # an example does not vote for itself
            values[others, column] = after[others]
        return replace(scores, values=values)

    def _base_scores(self, queries: Collection, candidates: Candidates) -> Scores:
        """The base's scores, and zero for the tags whose words mean nothing to it."""
        scores = self.base.score(queries, candidates)
        unknown = [tag_key(tag) in self.unknown_ for tag in candidates.tags]
        return replace(scores, values=np.where(unknown, 0, scores.values))

    def _guesses(self, examples: Collection, shown: Mask, tags: Candidates, queries: Collection) -> Floats:
        """Examples x tags: what the base says of the examples."""
        if not queries.blocks.keys() <= examples.blocks.keys():
            return np.where(shown, 0.0, 0.9)  # it may need the other features, so take it to have been wrong
        untagged = replace(examples, tags=[()] * len(examples))  # or it would be told the answer
        return self._base_scores(untagged, tags).values

    def _profile(self, offered: Profile, model: str) -> Profile:
        """The constants for the examples' model, with the user's options in place of the profile's."""
        profile = offered if offered.model in ("", model) else Profile(model)
        return replace(
            profile,
            reach=self.reach or profile.reach,
            unrelated_cosine=profile.unrelated_cosine if self.unrelated is None else self.unrelated,
            alike_cosine=self.alike or profile.alike_cosine,
            twin_cosine=self.twin or profile.twin_cosine,
        )

    def _learned(
        self, before: Floats, examples: _TagExamples, seen_in_video: Mask, profile: Profile
    ) -> Floats:
        """One tag's probabilities, after its examples."""
        moved = _moved_by_errors(before, examples, profile)
        after = _with_nearest_votes(moved, examples, profile.twin_cosine, profile.vote_softness)
        base_is_blind = examples.shown.any() and np.median(examples.guesses[examples.shown]) < self.hopeless
        if not base_is_blind:
            return after
        by_looks = _with_nearest_votes(before, examples, profile.alike_cosine, profile.vote_softness)
        # Where the base does see the tag, it knows it, and the examples were only hard ones.
        return np.where(seen_in_video, after, by_looks)


def _moved_by_errors(probabilities: Floats, examples: _TagExamples, profile: Profile) -> Floats:
    """The probabilities, with their log-odds moved by the errors on similar examples."""

    def kernel(cosines: Floats) -> Floats:
        return np.exp((cosines - 1) / profile.reach)

    covariance = kernel(examples.mutual_cosines) + NOISE * np.eye(len(examples.errors))
    weights = np.linalg.solve(covariance, examples.errors)
    # Without this floor, several examples would add up to move every picture.
    floor = np.exp((profile.unrelated_cosine - 1) / profile.reach)
    influence = np.maximum(kernel(examples.query_cosines) - floor, 0) / (1 - floor)
    odds_ratio = np.exp(np.clip(STRENGTH * influence @ weights, -30, 30))
    return probabilities * odds_ratio / (probabilities * odds_ratio + (1 - probabilities))


def _with_nearest_votes(
    probabilities: Floats, examples: _TagExamples, even: float, softness: float
) -> Floats:
    """The probabilities, averaged with the votes of the nearest example for the tag and the nearest against.

    At the cosine `even`, a vote weighs as much as the probability.
    """

    def vote(voters: Mask) -> Floats:
        nearest = examples.query_cosines[:, voters].max(axis=1, initial=-1)
        return np.exp(np.minimum((nearest - even) / softness, 80))  # more would overflow float32

    for_tag, against = vote(examples.shown), vote(~examples.shown)
    return (probabilities + for_tag) / (1 + for_tag + against)

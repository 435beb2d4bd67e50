"""Spreading the errors on corrected keyframes to the keyframes that look like them."""

import numpy as np

from vidtag import Floats, Mask, Profile
from vidtag_plugins.refiners.taught.space import LookSpace

STRENGTH = 5.0
"""The log-odds by which a wholly wrong answer is moved."""
NOISE = 0.1
"""The variance that the regression allows each example's error."""


def moved_by_errors(
    probabilities: Floats, pictures: Floats, examples: Floats, errors: Floats, space: LookSpace
) -> Floats:
    """The probabilities, with their log-odds moved by Gaussian process regression on the examples' errors.

    `pictures` and `examples` are projected. An error is the right answer, 0 or 1, less the probability.
    """

    def kernel(cosines: Floats | float) -> Floats:
        return np.exp(np.subtract(cosines, 1) / space.reach)

    weights = np.linalg.solve(kernel(examples @ examples.T) + NOISE * np.eye(len(errors)), errors)
    # Without this floor, several examples would add up to move every picture.
    floor = kernel(space.unrelated)
    influence = np.maximum(kernel(pictures @ examples.T) - floor, 0) / (1 - floor)
    odds_ratio = np.exp(np.clip(STRENGTH * influence @ weights, -30, 30))
    return probabilities * odds_ratio / (probabilities * odds_ratio + (1 - probabilities))


def with_twins_answers(probabilities: Floats, cosines: Floats, shown: Mask, profile: Profile) -> Floats:
    """The probabilities, giving way to the answer of any example that is a near duplicate.

    `cosines` are pictures x examples, between the model's own vectors.
    """

    def vote(voters: Mask) -> Floats:
        excess = cosines[:, voters].max(axis=1, initial=-1) - profile.twin_cosine
        return np.exp(np.minimum(excess / profile.vote_softness, 80))  # more would overflow float32

    for_tag, against = vote(shown), vote(~shown)
    return (probabilities + for_tag) / (1 + for_tag + against)

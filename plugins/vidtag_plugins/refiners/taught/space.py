"""The space in which pictures are compared with examples, and the constants that hold in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from vidtag import Floats, Profile, unit

FITTED = Path(__file__).with_name("space.npz")


@dataclass(frozen=True, eq=False)
class LookSpace:
    """Vectors as differences from the average photo, so that unrelated pictures have a cosine of 0.

    The axes stress what words tell apart, and play down what varies among all photos anyway.
    `benchmarks/looks.py fit` makes them. Any other model keeps its own vectors, and its profile's cosines.
    """

    weights: Sequence[Sequence[float]]
    """For a picture's own tags and then for others: a bias, and the weights of `Matches.signals`."""
    least_agreement: Sequence[float]
    """For 2 photos, 3 and so on: the agreement that random photos seldom reach."""
    unrelated: float = 0.0
    """The cosine under which a correction has no influence."""
    reach: float = 0.6
    """The fall in cosine over which that influence shrinks by a factor of e."""
    mean: Floats | None = None
    axes: Floats | None = None

    @classmethod
    def of(cls, model: str, profile: Profile) -> "LookSpace":
        if model in fitted_spaces():
            return fitted_spaces()[model]
        slope = 1 / profile.vote_softness
        weights = (-slope * profile.picture_hit_cosine, slope, 0, 0)
        return cls([weights, weights], [profile.alike_cosine], profile.unrelated_cosine, profile.reach)

    def project(self, vectors: Floats) -> Floats:
        """Unit vectors of the model, along the last axis, as unit vectors of this space."""
        if self.mean is None or self.axes is None:
            return vectors
        flat = vectors.reshape(-1, len(self.mean))
        return unit((flat - self.mean) @ self.axes).reshape(*vectors.shape[:-1], self.axes.shape[1])


@cache
def fitted_spaces() -> dict[str, LookSpace]:
    """By model."""
    with np.load(FITTED) as arrays:
        space = LookSpace(
            weights=arrays["weights"].tolist(),
            least_agreement=arrays["least_agreement"].tolist(),
            mean=arrays["mean"],
            axes=arrays["axes"].astype(np.float32),
        )
        return {arrays["model"].item(): space}

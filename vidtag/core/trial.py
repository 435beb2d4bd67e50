"""What an evaluator is given: one method's answers beside the ground truth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidtag.core.arrays import Floats, Mask
from vidtag.core.labels import Labels
from vidtag.core.result import Result


@dataclass(frozen=True, eq=False)
class Trial:
    """One video's labelled moments, or one set of photos. Every array is items x `tags`.

    Intervals come from resampling trials, so an evaluator may be given the same one twice.
    """

    name: str
    tags: Sequence[str]
    """A tag has one spelling in all the trials of a run. A video's are in lower case."""
    scores: Floats
    """Higher means more relevant. Minus infinity where the method gave no score."""
    truth: Mask
    """Where the tag is there to see."""
    judged: Mask
    """Where a label or a verdict says yes or no. Elsewhere an answer is neither right nor wrong."""
    chosen: Mask
    """Where the method puts the tag: at this threshold, or among its best m."""
    given: Mask
    """The item's own tags, which the method was told."""
    times: Floats | None = None
    """For a video: each moment's time in seconds, in order."""
    result: Result | None = None
    """For a video: the method's whole answer."""
    labels: Labels | None = None
    """For a video: its labelled spans, decoys and shot boundaries."""
    unsure: Mask | None = None
    """Where a label or a verdict says that the answer is not to be scored."""
    by_verdict: Mask | None = None
    """Where the labels are silent and a verdict speaks."""

    @property
    def labelled(self) -> Mask:
        """Where a label says yes or no. Measure recall here, as verdicts cover only what a method found."""
        return self.judged if self.by_verdict is None else self.judged & ~self.by_verdict

    @property
    def unjudged(self) -> Mask:
        """Where nobody has looked."""
        return ~self.judged if self.unsure is None else ~(self.judged | self.unsure)

    @property
    def fully_labelled(self) -> Mask:
        """`labelled`, for only the tags whose labels cover every item."""
        gaps = self.unjudged if self.by_verdict is None else self.unjudged | self.by_verdict
        return self.labelled & ~np.any(gaps, axis=0)

    @property
    def right(self) -> Mask:
        return self.chosen & self.judged & self.truth

    @property
    def wrong(self) -> Mask:
        return self.chosen & self.judged & ~self.truth

    @property
    def missed(self) -> Mask:
        return ~self.chosen & self.judged & self.truth


def ratio(part: float, whole: float) -> float | None:
    """The share, or None where there is nothing to take a share of."""
    return float(part / whole) if whole else None

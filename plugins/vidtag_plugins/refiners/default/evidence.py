"""The signals that the default refiner weighs. `docs/accuracy.md` explains each."""

from typing import TYPE_CHECKING

import numpy as np

from vidtag import Candidates, Collection, unit
from vidtag_plugins.refiners.default.context import Context
from vidtag_plugins.refiners.default.matching import Background, Match, Signals
from vidtag_plugins.refiners.default.typical_photos import typical_photos

if TYPE_CHECKING:
    from vidtag_plugins.refiners.default.photos import PhotoEvidence

PLAIN_SIGNALS = frozenset({"bias", "whole", "nearby whole", "same shot whole"})
HABIT_SIGNALS = frozenset({"spread", "peak"})
PHOTO_SIGNALS = frozenset({"votes", "likeness"})

# In standard deviations above the everyday words, so they hold for any model.
_OUTSTANDING_REGION = 4.5
_MATCHING_THROUGHOUT = 3


class Evidence:
    """All that is known about how some pictures match some tags."""

    def __init__(
        self,
        queries: Collection,
        candidates: Candidates,
        background: Background,
        photos: "PhotoEvidence | None",
    ) -> None:
        self.candidates, self.background, self.photos = candidates, background, photos
        block = queries.blocks[candidates.text_block]
        self.has_regions = block.regions is not None
        self.typical_photos = typical_photos(candidates.profile)
        self.tags = background.familiar(candidates.vectors())
        self.match = Match.of(block, self.tags, background)
        self.context = Context.of(queries)

    def signals(self, columns: slice, regions: bool, photos: bool) -> Signals:
        """The plain signals of the candidates in `columns`, with those of `regions` and `photos` if asked."""
        whole = self.match.whole[:, columns]
        yield "bias", np.ones(1, np.float32)
        yield "whole", whole
        yield from self.context.signals("whole", whole)
        if regions:
            yield from self._region_signals(columns)
            yield from self._tag_signals(columns)
        if photos and self.photos:
            yield from self.photos.signals(self.candidates.tags[columns])

    def _region_signals(self, columns: slice) -> Signals:
        best, mean = self.match.best_region[:, columns], self.match.mean_region[:, columns]
        yield "best region", best
        yield "mean region", mean
        # Two bends in the line: a very good region adds little more, and many good ones add a lot.
        yield "outstanding region", (best - _OUTSTANDING_REGION).clip(0)
        yield "matching regions throughout", (mean - _MATCHING_THROUGHOUT).clip(0)
        yield from self.context.signals("region", best)

    def _tag_signals(self, columns: slice) -> Signals:
        """How general each tag is, and its habits: "sky" is a little like most photos, "koala" like a few."""
        tags = self.tags[columns]
        yield "generality", unit(tags) @ unit(self.background.mean)
        if self.typical_photos is not None:
            scores = self.background.standard_scores(self.typical_photos, tags)
            yield "spread", scores.std(axis=0)
            yield "peak", np.sort(scores, axis=0)[-3:].mean(axis=0)

"""The signals that the default refiner weighs. `docs/accuracy.md` explains each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from vidtag import Block, Box, Candidates, Collection, Floats, Ints, Mask, unit
from vidtag_plugins.refiners.default import phrases
from vidtag_plugins.refiners.default.appearance import Appearance, window_sizes
from vidtag_plugins.refiners.default.context import Context
from vidtag_plugins.refiners.default.matching import Match, Signals, habits
from vidtag_plugins.refiners.default.rivals import KnownWords
from vidtag_plugins.refiners.default.typical_photos import typical_photos

if TYPE_CHECKING:
    from vidtag_plugins.refiners.default.photos import PhotoEvidence

Kind = Literal["appearance", "regions", "plain"]
"""Kinds of evidence, each with all the signals of the next."""

PLAIN_SIGNALS = frozenset({"bias", "whole", "smoothed whole"})
HABIT_SIGNALS = frozenset({"spread", "peak", "prevalence"})
PRIOR_SIGNALS = frozenset({"generality", "word frequency", "prevalence"})
"""How common a thing is. That matters only for the words of a broad list, which nobody chose."""
APPEARANCE_SIGNALS = frozenset({"appearance", "smoothed appearance", "region over rivals"})
PHOTO_SIGNALS = frozenset({"votes", "likeness"})

# In standard deviations above the everyday words, so they hold for any model.
_OUTSTANDING_REGION = 4.5
_MATCHING_THROUGHOUT = 3
_SCORE_NOISE = 1.0
# In log-odds.
_APPEARANCE_NOISE = 2.0

_RARE_ZIPF = 2.5


class Evidence:
    """All that is known about how some pictures match some tags."""

    def __init__(
        self,
        queries: Collection,
        candidates: Candidates,
        words: KnownWords,
        photos: "PhotoEvidence | None",
    ) -> None:
        self.candidates, self.photos = candidates, photos
        self.words, self.background = words, words.background
        self._ids, self._block = queries.ids, queries.blocks[candidates.text_block]
        self._appearance = Appearance.for_block(self._block, candidates.profile)
        self.is_own = queries.carries(candidates.tags).sum(axis=0) > 0
        self.typical_photos = typical_photos(candidates.profile)
        self.tags = self.background.familiar(candidates.vectors())
        block = _without_smallest_regions(self._block) if self._appearance else self._block
        self.match = Match.of(block, self.tags, self.background)
        self.context = Context.of(queries, block.vectors, candidates.profile)

    @property
    def kinds(self) -> list[Kind]:
        """Those that these pictures have, the fullest first."""
        if self._appearance:
            return ["appearance", "regions", "plain"]
        return ["plain"] if self._block.regions is None else ["regions", "plain"]

    def signals(self, columns: slice, kind: Kind, photos: bool) -> Signals:
        """The signals of one kind for the candidates in `columns`, with those of `photos` if asked."""
        whole = self.match.whole[:, columns]
        yield "bias", np.ones(1, np.float32)
        yield "whole", whole
        yield "smoothed whole", self.context.smoothed(whole, _SCORE_NOISE)
        if kind != "plain":
            yield "whole over rivals", self.words.margins(self._block.vectors, self.tags[columns])
            yield from self._region_signals(columns)
            yield from self._tag_signals(columns)
        if kind == "appearance":
            yield from self._own_signals(columns)
        if photos and self.photos:
            yield from self.photos.signals(self.candidates.tags[columns])

    @cached_property
    def describes_whole(self) -> Mask:
        """For each candidate: whether it is an own tag that says how the picture was taken or made."""
        found = np.zeros_like(self.is_own)
        if self._appearance:
            found[self.is_own] = self.words.describe_whole_picture(self.tags[self.is_own])
        return found

    def with_whole_picture_words(self, logits: Floats) -> Floats:
        """The logits, with those tags judged by the whole picture alone. No thing in it is their rival."""
        if not self._appearance:
            return logits
        bias, weight = self._appearance.whole_picture
        return np.where(self.describes_whole, bias + weight * self.match.whole, logits)

    def close_ups(self, rows: Ints, columns: Ints) -> Floats:
        """For each pair of a query and an own tag, its appearance in a close-up. NaN without the picture."""
        logits = np.full(len(rows), np.nan)
        if not (self._appearance and self.candidates.close_ups):
            return logits
        regions = self._own_appearance[1][rows, columns]
        boxes = [_around(self._block.boxes[region]) for region in regions]
        crops = [(self._ids[row], box) for row, box in zip(rows, boxes, strict=True)]
        for pair, block in enumerate(self.candidates.close_ups(crops)):
            if block:
                logits[pair] = self._appearance_in(block, [columns[pair]])[0].item()
        return logits

    @cached_property
    def _own_appearance(self) -> tuple[Floats, Ints]:
        """Queries x candidates: `Appearance.logits` of the own tags, and zero for the rest."""
        logits, where = np.zeros_like(self.match.whole), np.zeros_like(self.match.where)
        if own := np.flatnonzero(self.is_own).tolist():
            logits[:, own], where[:, own] = self._appearance_in(self._block, own)
        return logits, where

    def _appearance_in(self, block: Block, columns: Sequence[int]) -> tuple[Floats, Ints]:
        assert self._appearance
        texts = [self.candidates.tags[column] for column in columns]
        return phrases.appearance_of(texts, block, self._appearance, self.words)

    def _own_signals(self, columns: slice) -> Signals:
        logits, where = self._own_appearance[0][:, columns], self._own_appearance[1][:, columns]
        yield "appearance", logits
        yield "smoothed appearance", self.context.smoothed(logits, _APPEARANCE_NOISE)
        assert self._block.regions is not None
        margins, rows = np.zeros_like(logits), np.arange(len(logits))
        for place in np.flatnonzero(self.is_own[columns]):
            regions = unit(self._block.regions[rows, where[:, place]])
            margins[:, [place]] = self.words.margins(regions, self.tags[columns][[place]])
        yield "region over rivals", margins

    def _region_signals(self, columns: slice) -> Signals:
        best, mean = self.match.best_region[:, columns], self.match.mean_region[:, columns]
        yield "best region", best
        yield "mean region", mean
        # Two bends in the line: a very good region adds little more, and many good ones add a lot.
        yield "outstanding region", (best - _OUTSTANDING_REGION).clip(0)
        yield "matching regions throughout", (mean - _MATCHING_THROUGHOUT).clip(0)
        yield "smoothed region", self.context.smoothed(best, _SCORE_NOISE)

    def _tag_signals(self, columns: slice) -> Signals:
        """How common each tag is, and its habits."""
        tags = self.tags[columns]
        yield "generality", self.background.generality(tags)
        yield "word frequency", _word_frequencies(self.candidates.tags[columns])
        if self.typical_photos is not None:
            yield "prevalence", self.words.prevalence(self.typical_photos, tags)
            yield from habits(tags, self.typical_photos, self.background)


def _word_frequencies(tags: Sequence[str]) -> Floats:
    """In English, on the Zipf scale. A word of another language counts as a rare one."""
    from wordfreq import zipf_frequency

    return np.array([zipf_frequency(tag, "en", "small", minimum=_RARE_ZIPF) for tag in tags], np.float32)


def _without_smallest_regions(block: Block) -> Block:
    """The smallest windows, which come last, match many words by chance unless rivals are weighed."""
    assert block.regions is not None
    count = int(window_sizes(block.boxes).argmax())
    return replace(block, regions=block.regions[:, :count], boxes=block.boxes[:count])


def _around(box: Box) -> Box:
    """The quarter of the picture that is centred on the box. Boxes near each other share one."""
    middle = np.add(box[:2], box[2:]) / 2
    x, y = (np.round(middle * 8) / 8).clip(0.25, 0.75).tolist()
    return x - 0.25, y - 0.25, x + 0.25, y + 0.25

"""How far a tag beats the everyday words, in windows of each size.

A regression that was fitted on labelled photos sums these margins into one signal, the tag's appearance.
It knows no class, so it holds for any tag.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vidtag import Block, Box, Floats, Ints, Profile
from vidtag_plugins.refiners.default.matching import ROWS_AT_ONCE, Background, habits, views
from vidtag_plugins.refiners.default.rivals import SYNONYM_COSINE
from vidtag_plugins.refiners.default.typical_photos import typical_photos

PART = "appearance"


@dataclass(frozen=True)
class Margins:
    """Named signals as queries x tags, and the region in which each tag's margin is widest."""

    signals: Mapping[str, Floats]
    where: Ints

    @classmethod
    def of(cls, block: Block, tags: Floats, background: Background, typical: Floats) -> "Margins":
        """`block` must have regions, and `tags` be `Background.familiar`."""
        assert block.regions is not None
        sizes = window_sizes(block.boxes)
        rivals = background.cosines(background.words, tags) <= SYNONYM_COSINE
        parts = []
        where = []
        for start in range(0, len(block.vectors), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            margins = _margins(views(block, rows), tags, background, rivals.astype(np.float32))
            parts.append(_summary(margins, sizes))
            where.append(margins[:, 1:].argmax(axis=1))
        signals = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        signals |= {"bias": np.ones(1, np.float32), **dict(habits(tags, typical, background))}
        return cls(signals, np.concatenate(where))


@dataclass(frozen=True)
class Appearance:
    """The regression over `Margins`, for one layout of windows."""

    weights: Mapping[str, float]
    typical: Floats
    colour: float
    """The weight of a named colour's `colour_shortfall`."""
    whole_picture: Sequence[float]
    """For a word that describes the whole picture: a bias, and the weight of its standard score."""

    @classmethod
    def for_block(cls, block: Block, profile: Profile) -> "Appearance | None":
        """The profile's regression, if it has one for the windows of this block."""
        part, typical = profile.parts.get(PART), typical_photos(profile)
        if part is None or typical is None or block.regions is None or len(block.boxes) != part["windows"]:
            return None
        return cls(part["weights"], typical, part["colour"], part["whole picture"])

    def logits(self, block: Block, tags: Floats, background: Background) -> tuple[Floats, Ints]:
        """Queries x tags: the log-odds that a photo like this shows the tag, and its likeliest region."""
        margins = Margins.of(block, tags, background, self.typical)
        total = np.zeros(margins.where.shape, np.float32)
        for name, weight in self.weights.items():
            total += weight * margins.signals[name]
        return total, margins.where


def window_sizes(boxes: Sequence[Box]) -> Ints:
    """Each box's rank by area, from 0 for the largest."""
    areas = np.round([(right - left) * (bottom - top) for left, top, right, bottom in boxes], 2)
    return np.unique(-areas, return_inverse=True)[1]


def _margins(pictures: Floats, tags: Floats, background: Background, rivals: Floats) -> Floats:
    """Queries x views x tags: each tag's standard score, less the soft maximum of its rivals'."""
    flat = pictures.reshape(-1, pictures.shape[-1])
    scores = background.standard_scores(flat, np.concatenate([tags, background.words]))
    own, words = np.split(scores, [len(tags)], axis=1)
    margins = own - np.log(np.exp(words) @ rivals)
    return margins.reshape(*pictures.shape[:2], len(tags))


def _summary(margins: Floats, sizes: Ints) -> dict[str, Floats]:
    signals = {"whole": margins[:, 0]}
    for size in np.unique(sizes):
        windows = margins[:, 1:][:, sizes == size]
        signals[f"best of size {size}"] = windows.max(axis=1)
        signals[f"mean of size {size}"] = windows.mean(axis=1)
    return signals

"""How well each picture, and each of its regions, matches a tag."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vidtag import Block, Floats, Ints, unit

Signals = Iterator[tuple[str, Floats]]
"""Named arrays that broadcast to queries x tags. They come one at a time, as each may be large."""

ROWS_AT_ONCE = 64
_NOISE = 0.2  # of the everyday words' mean variance


class Background:
    """The mean and covariance of the everyday words' vectors.

    Some pictures resemble every word, so a tag's match is measured against those of these words.
    """

    def __init__(self, words: Floats) -> None:
        self.mean = words.mean(axis=0)
        centred = words - self.mean
        self.covariance = centred.T @ centred / len(words)
        self._words = words

    @cached_property
    def words(self) -> Floats:
        """The everyday words, as a tag is scored."""
        return self.familiar(self._words)

    def familiar(self, tags: Floats) -> Floats:
        """The tags with less of what no everyday word varies in, which is mostly their language.

        Half of the length that a tag loses is given back, so that a foreign one is not just weaker.
        """
        shrinkage, usually_kept = self._shrinkage
        offsets = tags - self.mean
        kept = offsets @ shrinkage
        lengths = np.sqrt(np.linalg.norm(offsets, axis=1) * np.linalg.norm(kept, axis=1) / usually_kept)
        return self.mean + unit(kept) * lengths[:, None]

    @cached_property
    def _shrinkage(self) -> tuple[Floats, float]:
        """A Wiener filter for the everyday words, and the share of such a word's length that it keeps."""
        variance = np.trace(self.covariance)
        noise = _NOISE * variance / len(self.mean) * np.eye(len(self.mean), dtype=np.float32)
        shrinkage = np.linalg.solve(self.covariance + noise, self.covariance)
        return shrinkage, np.sqrt(np.sum(shrinkage @ self.covariance * shrinkage) / variance)

    def cosines(self, words: Floats, tags: Floats) -> Floats:
        """Words x tags: how alike they are, once both are centred on the everyday words."""
        return unit(words - self.mean) @ unit(tags - self.mean).T

    def generality(self, tags: Floats) -> Floats:
        """Higher for "animal" than for "koala": the cosine with the mean word."""
        return unit(tags) @ unit(self.mean)

    def standard_scores(self, pictures: Floats, tags: Floats) -> Floats:
        """Pictures x tags: how many standard deviations each tag stands above the everyday words."""
        spread = np.sqrt(np.einsum("nd,nd->n", pictures @ self.covariance, pictures).clip(1e-12))
        return (pictures / spread[:, None]) @ (tags - self.mean).T


def views(block: Block, rows: slice) -> Floats:
    """Pictures x (1 + regions) x dimensions: the unit vectors of the whole picture and of its regions."""
    assert block.regions is not None
    return np.concatenate([block.vectors[rows, None], unit(block.regions[rows])], axis=1)


def habits(tags: Floats, typical_photos: Floats, background: Background) -> Signals:
    """How each tag scores on ordinary photos: "sky" is a little like most, "koala" like a few."""
    scores = background.standard_scores(typical_photos, tags)
    yield "spread", scores.std(axis=0)
    yield "peak", np.sort(scores, axis=0)[-3:].mean(axis=0)


@dataclass(frozen=True)
class Match:
    """Standard scores, as queries x tags. Without regions, the whole picture is the only one."""

    whole: Floats
    best_region: Floats
    mean_region: Floats
    where: Ints
    """The number of the best region."""

    @classmethod
    def of(cls, block: Block, tags: Floats, background: Background) -> "Match":
        whole = background.standard_scores(block.vectors, tags)
        if block.regions is None:
            return cls(whole, whole, whole, np.zeros(whole.shape, np.uint8))
        match = cls(whole, np.empty_like(whole), np.empty_like(whole), np.empty(whole.shape, np.uint8))
        for start in range(0, len(whole), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            regions = unit(block.regions[rows])
            scores = background.standard_scores(regions.reshape(-1, regions.shape[-1]), tags)
            scores = scores.reshape(*regions.shape[:2], len(tags))
            match.best_region[rows], match.mean_region[rows] = scores.max(axis=1), scores.mean(axis=1)
            match.where[rows] = scores.argmax(axis=1)
        return match

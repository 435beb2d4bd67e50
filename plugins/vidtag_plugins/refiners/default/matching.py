"""How well each picture, and each of its regions, matches a tag."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from vidtag import Block, Floats, Ints, unit

Signals = Iterator[tuple[str, Floats]]
"""Named arrays that broadcast to queries x tags. They come one at a time, as each may be large."""

_ROWS_AT_ONCE = 64
_NOISE = 0.2  # of the everyday words' mean variance


class Background:
    """Everyday words. Some pictures resemble every word, so a match is measured against theirs."""

    def __init__(self, words: Floats) -> None:
        self.mean = words.mean(axis=0)
        centred = words - self.mean
        self.covariance = centred.T @ centred / len(words)
        variance = np.trace(self.covariance)
        noise = _NOISE * variance / len(self.mean) * np.eye(len(self.mean), dtype=np.float32)
        self._keep = np.linalg.solve(self.covariance + noise, self.covariance)
        self._usually_kept = np.sqrt(np.sum(self._keep @ self.covariance * self._keep) / variance)

    def familiar(self, tags: Floats) -> Floats:
        """The tags with less of what no everyday word varies in, which is mostly their language.

        Half of the length that a tag loses is given back, so that a foreign one is not just weaker.
        """
        offsets = tags - self.mean
        kept = offsets @ self._keep
        lengths = np.sqrt(np.linalg.norm(offsets, axis=1) * np.linalg.norm(kept, axis=1) / self._usually_kept)
        return self.mean + unit(kept) * lengths[:, None]

    def standard_scores(self, pictures: Floats, tags: Floats) -> Floats:
        """Pictures x tags: how many standard deviations each tag stands above the everyday words."""
        spread = np.sqrt(np.einsum("nd,nd->n", pictures @ self.covariance, pictures).clip(1e-12))
        return (pictures / spread[:, None]) @ (tags - self.mean).T


@dataclass(frozen=True)
class Match:
    """Queries x tags. Without regions, the whole picture is the only one."""

    whole: Floats
    best_region: Floats
    mean_region: Floats
    where: Ints

    @classmethod
    def of(cls, block: Block, tags: Floats, background: Background) -> "Match":
        whole = background.standard_scores(block.vectors, tags)
        if block.regions is None:
            return cls(whole, whole, whole, np.zeros(whole.shape, np.uint8))
        match = cls(whole, np.empty_like(whole), np.empty_like(whole), np.empty(whole.shape, np.uint8))
        for start in range(0, len(whole), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            regions = unit(block.regions[rows])
            scores = background.standard_scores(regions.reshape(-1, regions.shape[-1]), tags)
            scores = scores.reshape(*regions.shape[:2], len(tags))
            match.best_region[rows], match.mean_region[rows] = scores.max(axis=1), scores.mean(axis=1)
            match.where[rows] = scores.argmax(axis=1)
        return match


def habits(model: str, tags: Floats, background: Background) -> Signals:
    """How each tag scores on photos at large: "sky" is a little like most, "koala" very like a few."""
    if (photos := typical_photos(model)) is not None:
        scores = background.standard_scores(photos, tags)
        yield "spread", scores.std(axis=0)
        yield "peak", np.sort(scores, axis=0)[-3:].mean(axis=0)


@cache
def typical_photos(model: str) -> Floats | None:
    """The centres of clusters of photos, if they were made with this model."""
    with files(__package__).joinpath("typical_photos.npz").open("rb") as file, np.load(file) as arrays:
        return unit(arrays["directions"]) if arrays["model"] == model else None

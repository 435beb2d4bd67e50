"""The `combined` refiner. `benchmarks/fit_combined.py` fits its weights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from vidtag import (
    Candidates,
    Collection,
    Floats,
    Ints,
    NeighbourIndex,
    Scores,
    everyday_words,
    named,
    tag_key,
    unit,
)
from vidtag_plugins.refiners.combined.habits import Habits
from vidtag_plugins.refiners.combined.mixture import Mixture, Terms
from vidtag_plugins.refiners.combined.reference import Reference
from vidtag_plugins.refiners.combined.signals import reference_signals, trust, word_signals
from vidtag_plugins.refiners.default.matching import Background
from vidtag_plugins.refiners.shared.space import even_sample

PART = "photo_tags"
UNFITTED: Mapping[str, Terms] = {
    "new": {"shown": {"bias": -4, "text": 1, "lift": 1}, "learned": {"bias": 0, "odds": 1}},
    "own": {"shown": {"bias": -2, "text": 1, "lift": 1}, "learned": {"bias": 1, "gain": 1}},
}
"""For a model whose profile has no weights: even odds for a new tag at 4 standard deviations."""

_CELLS_AT_ONCE = 2_000_000
_PHOTOS_FOR_HABITS, _TAGS_FOR_HABITS = 2000, 300


@dataclass
class Combined:
    """The chance that a tag is right, from image-text similarity and from how a reference uses the tag.

    It leans on the reference as far as that predicts its own tags. The weights come from the model's
    profile. Without them, the scores only rank the tags.

    Args:
        k: How many neighbours vote. 0 leaves them out, which saves most of the time on a large folder.
        index: Finds the neighbours.
    """

    k: int = 50
    index: NeighbourIndex = named("exact")

    needs = ("text",)

    def __post_init__(self) -> None:
        if self.k < 0:
            raise ValueError("k must be at least 0")
        self.habits_: Habits | None = None

    def fit(self, reference: Collection) -> "Combined":
        self._prepare(reference)
        if self.reference_:
            self.reference_.ridge.fit(reference)
        return self

    def fitted(self) -> dict[str, Floats]:
        return self.reference_.ridge.fitted() if self.reference_ else {}

    def restore(self, reference: Collection, arrays: Mapping[str, Floats]) -> None:
        self._prepare(reference)
        if self.reference_:
            self.reference_.ridge.restore(reference, arrays)

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        fitted = candidates.profile.parts.get(PART)
        weights, values = fitted or UNFITTED, np.zeros((len(queries), len(candidates)), np.float32)
        step, nearest = max(1, _CELLS_AT_ONCE // max(len(candidates), 1)), []
        for start in range(0, len(queries) if len(candidates) else 0, step):
            part = queries.take(range(start, min(start + step, len(queries))))
            mixture, neighbours = self.mixture(part, candidates)
            own, new = mixture.chance(weights["own"]), mixture.chance(weights["new"])
            values[start : start + step] = np.where(part.carries(candidates.tags), own, new)
            nearest += [] if neighbours is None else [neighbours]
        return Scores(
            values,
            "probability" if fitted else "score",
            neighbours=np.vstack(nearest) if nearest else None,
        )

    def mixture(self, queries: Collection, candidates: Candidates) -> tuple[Mixture, Ints | None]:
        """What the profile's weights apply to, and each query's neighbours."""
        background = Background(candidates.vectors(everyday_words()))
        signals = word_signals(queries, candidates, background)
        if not self.reference_:
            return Mixture(signals, trust=np.zeros(1, np.float32)), None
        self.habits_ = self.habits_ or _learn_habits(self.reference_, candidates, background)
        evidence = self.reference_.evidence(queries, candidates, unit(candidates.vectors() - background.mean))
        signals |= reference_signals(evidence, self.habits_, len(self.reference_.photos))
        return Mixture(signals, trust(evidence, self.habits_, signals)), evidence.neighbours

    def _prepare(self, reference: Collection) -> None:
        self.reference_ = Reference(reference, self.index, self.k) if len(reference) else None
        self.habits_ = None  # learned at the first scoring, which brings the text encoder


def _learn_habits(reference: Reference, candidates: Candidates, background: Background) -> Habits:
    """From the reference's commonest tags, whatever the candidates are."""
    counts = reference.photos.tag_counts()
    spellings = {tag_key(tag): tag for tags in reference.photos.tags for tag in tags}
    if not (tags := [spellings[key] for key, uses in counts.most_common(_TAGS_FOR_HABITS) if uses > 1]):
        return Habits()
    photos = reference.photos.take(even_sample(len(reference.photos), _PHOTOS_FOR_HABITS))
    common = replace(candidates, tags=tags)
    evidence = reference.evidence(photos, common, unit(common.vectors() - background.mean))
    return Habits.learn(evidence, photos.carries(tags))

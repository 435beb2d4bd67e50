"""A refiner that learns tags from example pictures, without training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidtag import Candidates, Collection, Refiner, Scores, named, tag_key
from vidtag_plugins.refiners.taught.lesson import Lesson
from vidtag_plugins.refiners.taught.space import fitted_spaces


@dataclass
class Taught:
    """Another refiner's probabilities, helped by a tag's photos and by corrected keyframes.

    A tag whose words do not describe its examples, such as a pet's name, is searched for by their look.
    Photos count only if they agree on one. Errors on corrected keyframes are then spread to similar ones.
    """

    base: Refiner = named("default")

    def __post_init__(self) -> None:
        self.teach(Collection.empty(), (), ())
        self.teach_photos(Collection.empty(), ())

    def teach(self, examples: Collection, rejected: Sequence[Sequence[str]], unknown: Sequence[str]) -> None:
        """Take items that show the tags they carry, and do not show their `rejected` ones."""
        self.unknown_ = set(map(tag_key, unknown))
        self.examples_, self.rejected_ = examples, replace(examples, tags=rejected)

    def teach_photos(self, photos: Collection, general: Sequence[str]) -> None:
        """Take photos that were found for the tags they carry, and may not show them."""
        self.photos_, self.general_ = photos, set(map(tag_key, general))

    def fit(self, reference: Collection) -> "Taught":
        self.base.fit(reference)
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        scores = self.base.score(queries, candidates)
        unknown = [tag for tag in candidates.tags if tag_key(tag) in self.unknown_]
        values = np.where(np.isin(candidates.tags, unknown), 0, scores.values)
        scores = replace(scores, values=values, unjudged=[*scores.unjudged, *unknown])
        blocks = self.examples_.blocks or self.photos_.blocks
        if scores.scale != "probability" or not blocks or not len(queries):
            return scores
        name = max(
            blocks, key=lambda name: (blocks[name].model in fitted_spaces(), name in candidates.encoders)
        )
        taught = self.examples_, self.rejected_, self.photos_, self.general_
        lesson = Lesson(self.base, *taught, queries, candidates, name)
        return lesson.with_corrections(lesson.with_looks(scores))

"""Applying a refiner's examples to the scores of one set of queries."""

from collections.abc import Set
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vidtag import Candidates, Collection, Floats, Ints, Profile, Refiner, Scores, everyday_words, tag_key
from vidtag_plugins.refiners.default.context import Context, sigmoid
from vidtag_plugins.refiners.taught.agreement import agreeing
from vidtag_plugins.refiners.taught.errors import moved_by_errors, with_twins_answers
from vidtag_plugins.refiners.taught.looks import SIGHTING, Matches
from vidtag_plugins.refiners.taught.space import LookSpace

DESCRIBING = 1.5
"""Words describe their examples if they match them this many deviations above the everyday words."""
HOPELESS = 0.02
"""The base knows a tag if it gives most of the keyframes that show it at least this."""
PHOTO_OVERRULES, KEYFRAME_OVERRULES = 0.8, 0.99
"""A lone photo may be wrongly tagged, and a keyframe a hard case, so they overrule words only from here."""


@dataclass(frozen=True)
class _Look:
    """What one candidate looks like."""

    tag: str
    column: int
    examples: Floats
    """Its corrected keyframes and agreeing photos, projected."""
    photos: list[str]
    """The ids of those photos, the most typical first."""


@dataclass
class Lesson:
    """Examples, applied to one set of queries through the block `name`."""

    base: Refiner
    examples: Collection
    """Corrected keyframes, which carry the tags that they show."""
    rejected: Collection
    """The same keyframes, carrying the tags that they do not show."""
    photos: Collection
    general: Set[str]
    """By `tag_key`, the tags that describe a video as a whole."""
    queries: Collection
    candidates: Candidates
    name: str

    def __post_init__(self) -> None:
        self.block = self.queries.blocks[self.name]
        offered = self.candidates.profile
        self.profile = offered if offered.model in ("", self.block.model) else Profile(self.block.model)
        self.space = LookSpace.of(self.block.model, self.profile)
        self.shown = self.examples.carries(self.candidates.tags)
        self.looks: dict[int, _Look] = {}
        """Those that `with_looks` went by, by column."""

    def with_looks(self, scores: Scores) -> Scores:
        """The scores, with those of a look in place of words that are no help."""
        if not (looks := self._looks(scores)):
            return scores
        matches = Matches.of(self.block, [look.examples for look in looks], self.space)
        # The cautious weights suit a lone photo, which nothing confirms, and keyframes, which all look alike.
        is_agreed = np.array([len(look.photos) > 1 for look in looks])
        is_own = self.queries.carries([look.tag for look in looks]) & is_agreed
        context = Context.of(self.queries, self.block.vectors, self.profile)
        found = context.probabilities(matches.logits(is_own, self.space), SIGHTING)

        values = scores.values.copy()
        regions = None if scores.regions is None else scores.regions.copy()
        videos = np.unique(self.queries.videos or self.queries.ids, return_inverse=True)[1]
        for place, look in enumerate(looks):
            # Where the words do find the tag, the model knows it, and the examples were only hard ones.
            rows = ~np.isin(videos, videos[values[:, look.column] >= (scores.threshold or 0.5)])
            if not (is_agreed[place] or look.tag in scores.unjudged):
                rows &= found[:, place] >= (PHOTO_OVERRULES if look.photos else KEYFRAME_OVERRULES)
            if not rows.any():
                continue
            self.looks[look.column] = look
            values[rows, look.column] = found[rows, place]
            if regions is not None:
                regions[rows, look.column] = matches.regions[rows, place]
        evidence = {look.tag: look.photos for look in self.looks.values()}
        unjudged = [tag for tag in scores.unjudged if tag not in evidence]
        return replace(scores, values=values, regions=regions, unjudged=unjudged, examples=evidence)

    def with_corrections(self, scores: Scores) -> Scores:
        """The scores, moved towards the answers on the corrected keyframes that are alike."""
        judged = self.shown != self.rejected.carries(self.candidates.tags)
        if not judged.any():
            return scores
        # From here on, only the examples and the tags that have a correction.
        rows, columns = np.flatnonzero(judged.any(axis=1)), np.flatnonzero(judged.any(axis=0))
        examples = self.examples.take(rows)
        shown, judged = self.shown[np.ix_(rows, columns)], judged[np.ix_(rows, columns)]
        guesses = self._guesses(rows, columns)
        # An example among the queries has been scored in its context, which tells its error better.
        example_of_query = self.queries.rows_in(examples)
        is_example = example_of_query >= 0
        guesses[example_of_query[is_example]] = scores.values[np.ix_(is_example, columns)]

        vectors = examples.blocks[self.name].vectors
        pictures, projected = self.space.project(self.block.vectors), self.space.project(vectors)
        values = np.clip(scores.values, 0, 1, dtype=np.float64)
        for place, column in enumerate(columns.tolist()):
            used = judged[:, place]
            errors = (shown - guesses)[used, place]
            moved = moved_by_errors(values[:, column], pictures, projected[used], errors, self.space)
            cosines = self.block.vectors @ vectors[used].T
            moved = with_twins_answers(moved, cosines, shown[used, place], self.profile)
            is_own_example = np.isin(example_of_query, np.flatnonzero(used))
            # An example does not vote for itself, or its correction would spill over its range.
            rests_on_corrections = column in self.looks and not self.looks[column].photos
            own = 0 if rests_on_corrections else values[:, column]
            values[:, column] = np.where(is_own_example, own, moved)
        return replace(scores, values=values)

    def _looks(self, scores: Scores) -> list[_Look]:
        """Those of the tags that have examples, and whose words are unknown or do not describe them."""
        carried = self.photos.carries(self.candidates.tags)
        looks = []
        for column in np.flatnonzero(self.shown.any(axis=0) | carried.any(axis=0)).tolist():
            tag, rows = self.candidates.tags[column], np.flatnonzero(carried[:, column])
            photos = self.space.project(self._vectors(self.photos, rows))
            rows = rows[agreeing(photos, self.space, general=tag_key(tag) in self.general)]
            keyframes = self._vectors(self.examples, np.flatnonzero(self.shown[:, column]))
            vectors = np.concatenate([keyframes, self._vectors(self.photos, rows)])
            if len(vectors) and (tag in scores.unjudged or not self._knows(column, vectors)):
                ids = [self.photos.ids[row] for row in rows.tolist()]
                looks.append(_Look(tag, column, self.space.project(vectors), ids))
        return looks

    def _knows(self, column: int, examples: Floats) -> bool:
        """Whether the tag's words are of use. What a user corrects is often too small to describe a frame."""
        tag, rows = self.candidates.tags[column], np.flatnonzero(self.shown[:, column])
        if tag in everyday_words() or self._describes(tag, examples):
            return True
        return bool(len(rows) and np.median(self._base_guesses(rows, np.array([column]))) >= HOPELESS)

    def _describes(self, tag: str, examples: Floats) -> bool:
        """Whether the tag's words stand out among the everyday ones in most of its examples."""
        if self.name not in self.candidates.encoders:
            return False
        own = examples @ self.candidates.encoders[self.name]([tag])[0]
        usual = examples @ self._everyday_words.T
        return bool(np.median(own - usual.mean(axis=1) - DESCRIBING * usual.std(axis=1)) > 0)

    def _guesses(self, rows: Ints, columns: Ints) -> Floats:
        """The probabilities of some candidates in some examples, by the look or else by the base."""
        guesses, block = self._base_guesses(rows, columns), self.examples.blocks[self.name].take(rows)
        for place, column in enumerate(columns.tolist()):
            if column in self.looks:
                matches = Matches.of(block, [self.looks[column].examples], self.space)
                guesses[:, [place]] = sigmoid(matches.logits(np.zeros(1, bool), self.space))
        return guesses

    def _base_guesses(self, rows: Ints, columns: Ints) -> Floats:
        """What the base says of some examples, without being told their tags."""
        examples = replace(self.examples.take(rows), tags=[()] * len(rows))
        if not self.queries.blocks.keys() <= examples.blocks.keys():
            # It may need the other features, so take it to have been wrong.
            return np.where(self.shown[np.ix_(rows, columns)], 0.0, 0.9)
        tags = replace(self.candidates, tags=[self.candidates.tags[column] for column in columns.tolist()])
        return self.base.score(examples, tags).values.copy()

    def _vectors(self, pictures: Collection, rows: Ints) -> Floats:
        return pictures.blocks[self.name].vectors[rows] if len(rows) else self.block.vectors[:0]

    @cached_property
    def _everyday_words(self) -> Floats:
        return self.candidates.encoders[self.name](everyday_words())

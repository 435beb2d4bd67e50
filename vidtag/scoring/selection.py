"""From a refiner's scores to the tags that each picture gets. Keyframes and photos are decided alike."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vidtag.core.arrays import Floats, Ints, Mask
from vidtag.core.collection import Candidates, Collection, Scores
from vidtag.core.result import require_on_scale
from vidtag.inputs.vocabulary import specific_words
from vidtag.plugins.settings import Choices

SUGGESTIONS_CONSIDERED = 40
"""How many of a picture's best suggestions keep their scores."""
LEAST_REPORTED = {"probability": 0.05, "votes": 0.5, "score": -np.inf}
"""By scale: a suggestion that scores less is left out altogether, unless the threshold is lower still."""
ANY_EVIDENCE = -np.inf
"""As a suggestion threshold: every score but zero passes."""

_DIGITS = 4

ScoresByColumn = dict[int, float]


@dataclass(frozen=True)
class Thresholds:
    """The least scores at which a picture's own tag is kept, and at which another tag is suggested."""

    own: float
    suggested: float

    @classmethod
    def of(cls, scores: Scores, choices: Choices) -> "Thresholds":
        """The user's where they are given, and otherwise the refiner's."""
        require_on_scale(scores.scale, choices.threshold, choices.suggestion_threshold)
        own = (choices.threshold, scores.threshold)
        suggested = (choices.suggestion_threshold, choices.threshold, scores.suggestion_threshold, *own)
        return cls(_first_given(*own), _first_given(*suggested))


@dataclass(frozen=True)
class Selection:
    """One picture's tags, as columns of the candidates with their scores, best first."""

    kept: ScoresByColumn
    dropped: ScoresByColumn
    suggested: ScoresByColumn
    near_misses: ScoresByColumn

    @property
    def scores(self) -> ScoresByColumn:
        return self.kept | self.dropped | self.suggested | self.near_misses


def select_tags(
    pictures: Collection,
    candidates: Candidates,
    scores: Scores,
    thresholds: Thresholds,
    *,
    drop_synonyms: bool,
    offered: int | None = None,
    considered: int = SUGGESTIONS_CONSIDERED,
) -> Iterator[Selection]:
    """Each picture's selection. Only the first `offered` candidates may be suggested, or else all."""
    floor = min(LEAST_REPORTED[scores.scale], thresholds.suggested)
    vectors = candidates.vectors() if drop_synonyms and candidates.encoders else None
    is_specific = np.isin(candidates.tags, specific_words())
    for carried, values in zip(pictures.carries(candidates.tags), scores.values, strict=True):
        rounded = values.astype(np.float64).round(_DIGITS)
        kept, dropped = _split(_best_first(np.flatnonzero(carried), values), rounded, thresholds.own)
        eligible = values != 0 if thresholds.suggested == ANY_EVIDENCE else rounded >= floor
        others = np.flatnonzero((eligible & ~carried)[:offered])
        best = _best_first(others, values)[:considered]
        if vectors is not None:
            best = _without_synonyms(
                best, list(kept), vectors, is_specific, candidates.profile.synonym_cosine
            )
        yield Selection(kept, dropped, *_split(best, rounded, thresholds.suggested))


def _best_first(columns: Ints, values: Floats) -> Ints:
    return columns[np.argsort(-values[columns], kind="stable")]


def _split(columns: Ints, values: Floats, threshold: float) -> tuple[ScoresByColumn, ScoresByColumn]:
    """The columns that reach the threshold, and those that do not."""
    scores = dict(zip(columns.tolist(), values[columns].tolist(), strict=True))
    passing = {column: score for column, score in scores.items() if score >= threshold}
    return passing, {column: score for column, score in scores.items() if column not in passing}


def _without_synonyms(
    best: Ints, kept: list[int], vectors: Floats, is_specific: Mask, synonym_cosine: float
) -> Ints:
    """The columns of `best` that mean something else than each of `kept`, and than each earlier one.

    A specific word is close to its general one, as "macaw" is to "parrot", but says more.
    """
    columns = [*kept, *best]
    words, specific = vectors[columns], is_specific[columns]
    says_more = specific[:, None] & ~specific
    repeats_earlier = np.tril((words @ words.T > synonym_cosine) & ~says_more, k=-1)
    return best[~repeats_earlier[len(kept) :].any(axis=1)]


def _first_given(*values: float | None) -> float:
    return next(value for value in values if value is not None)

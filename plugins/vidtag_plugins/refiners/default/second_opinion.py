"""A second opinion: another, larger model scores the keyframes on which the first is in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from vidtag import Floats, Ints, Mask, SecondModel
from vidtag_plugins.refiners.default.context import THRESHOLD, logit_of
from vidtag_plugins.refiners.default.matching import views
from vidtag_plugins.refiners.default.rivals import KnownWords
from vidtag_plugins.refiners.default.second_look import with_revisions

SIGNALS = ("its whole", "its best view", "its margin over rivals")
DOUBT = 3.0
"""Log-odds within this of zero are doubtful: a probability from 0.05 to 0.95."""
SHARE = 0.3
"""Of a video's keyframes. At four times the cost each, they take about as long as the first model did."""
FEWEST_KEYFRAMES = 4
KEYFRAMES_PER_TAG = 12

_WHOLE_PICTURE = (0.0, 0.0, 1.0, 1.0)
_ROUNDING = 0.01


@dataclass(frozen=True)
class SecondOpinion:
    """The second model's view of some queries and tags."""

    model: SecondModel
    words: KnownWords
    ids: Sequence[str]
    tags: Sequence[str]

    def signals(self, rows: Ints, columns: Ints) -> Floats:
        """Pairs of a query and a tag x `SIGNALS`. NaN without the picture."""
        table = np.full((len(rows), len(SIGNALS)), np.nan)
        if not len(rows):
            return table
        pictures = np.unique(rows)
        blocks = self.model.close_ups([(self.ids[row], _WHOLE_PICTURE) for row in pictures])
        wanted, places = np.unique(columns, return_inverse=True)
        vectors = self.words.tags([self.tags[column] for column in wanted])
        for row, block in zip(pictures, blocks, strict=True):
            if block:
                seen = block.vectors if block.regions is None else views(block, slice(1))[0]
                tags = vectors[places[rows == row]]
                scores = self.words.background.standard_scores(seen, tags)
                margins = self.words.margins(seen, tags)
                table[rows == row] = np.column_stack([scores[0], scores.max(axis=0), margins.max(axis=0)])
        return table

    def revise(
        self, logits: Floats, is_own: Mask, own: Sequence[float], suggested: Sequence[float], sighting: float
    ) -> Floats:
        """The logits, revised on the `doubtful_keyframes`.

        `own` and `suggested` are weights: a bias, and those of the first logit and of the `SIGNALS`.
        An own tag reaches the probability `sighting` only if both models agree, as the larger one is the
        readier to read a picture's text as the thing.
        """
        chosen = doubtful_keyframes(logits, is_own)
        places, columns = np.nonzero(np.abs(logits[chosen]) < DOUBT)
        rows = chosen[places]
        table = np.column_stack([np.ones(len(rows)), logits[rows, columns], self.signals(rows, columns)])
        unsighted = logit_of(sighting) - _ROUNDING
        most = np.where(logits[rows, columns] > unsighted, np.inf, unsighted)
        second = np.where(is_own[columns], np.minimum(table @ own, most), table @ suggested)
        return with_revisions(logits, rows, columns, second)


def doubtful_keyframes(logits: Floats, is_own: Mask) -> Ints:
    """The rows that are worth a second opinion. The own tags choose in turn, and suggestions get the rest."""
    in_turn = chain(*zip_longest(*map(_most_doubtful, logits.T[is_own])))
    doubts = (np.abs(logits - 1) < 1).sum(axis=1, where=~is_own)
    for_suggestions = np.argsort(-doubts, kind="stable")[: np.count_nonzero(doubts)]
    rows = [row for row in dict.fromkeys(chain(in_turn, for_suggestions)) if row is not None]
    return np.array(rows[: max(FEWEST_KEYFRAMES, int(SHARE * len(logits)))], np.intp)


def _most_doubtful(logits: Floats) -> Ints:
    """One tag's best keyframe, which decides its verdict, and then those nearest the threshold."""
    distances = np.abs(logits - logit_of(THRESHOLD))
    distances[logits.argmax()] = -1
    rows = np.argsort(distances, kind="stable")
    return rows[np.abs(logits[rows]) < DOUBT][:KEYFRAMES_PER_TAG]

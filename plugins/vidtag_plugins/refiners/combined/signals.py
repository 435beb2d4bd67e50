"""The signals that the profile's weights apply to, and the trust in a reference, as queries x tags."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from vidtag import Candidates, Collection, Floats, everyday_words, unit
from vidtag_plugins.refiners.combined.habits import Habits
from vidtag_plugins.refiners.combined.mixture import weighted_sum
from vidtag_plugins.refiners.combined.reference import USUAL_GAP, Evidence
from vidtag_plugins.refiners.default.matching import Background

_NO_TRUST, _FULL_TRUST = 0.2, 0.4
"""Values of `Habits.explained`."""
_NEAREST_WORDS = 10
_UNKNOWN, _FAMILIAR = 0.25, 0.4
"""The generality of a made-up word is below the first, and that of an ordinary one above the second."""
# A word is as popular as can be when this share of the photos, and this many more, carry it.
_COMMON_SHARE, _COMMON_USES = 0.06, 16
_LEAST_WRONG_SHARE = 0.1
"""The weights were fitted on no reference that seemed cleaner."""


def word_signals(queries: Collection, candidates: Candidates, background: Background) -> dict[str, Floats]:
    """What the model knows without a reference."""
    pictures, tags = queries.blocks[candidates.text_block].vectors, candidates.vectors()
    words = candidates.vectors(everyday_words())
    text = background.standard_scores(pictures, tags)
    # A word such as "bird" has many everyday words close by, and "Madrid" few.
    generality = np.sort(background.cosines(tags, words), axis=1)[:, -_NEAREST_WORDS:].mean(axis=1)
    familiar = ((generality - _UNKNOWN) / (_FAMILIAR - _UNKNOWN)).clip(0, 1)
    return {
        "text": text,
        "best_word": background.standard_scores(pictures, words).max(axis=1, keepdims=True),
        "related": _relatedness(queries, candidates, unit(tags - background.mean)),
        "generality": generality,
        "familiar": familiar,
        "familiar_text": familiar * text,  # a poor match says nothing against a word that is not known
    }


def reference_signals(evidence: Evidence, habits: Habits, photos: int) -> dict[str, Floats]:
    """What a reference of that many photos adds."""
    prior, by_picture = evidence.signals["prior"], weighted_sum(habits.alone, evidence.signals)
    odds = np.where(evidence.has_other_tags, weighted_sum(habits.with_tags, evidence.signals), by_picture)
    share_of_common = np.minimum((evidence.uses + 2) / (_COMMON_SHARE * photos + _COMMON_USES), 1)
    return {
        "odds": odds,
        "gain": by_picture - prior,
        # Where people tag little, low odds are weak evidence of absence, so this has a floor.
        "lift": np.log((1 + np.exp((odds - prior).clip(max=30))) / 2) * evidence.support,
        "popularity": np.log(share_of_common * _COMMON_USES / 2),  # 0 without a reference
        "errors": np.log(np.full(1, max(habits.wrong_share, _LEAST_WRONG_SHARE), np.float32)),
    }


def trust(evidence: Evidence, habits: Habits, signals: Mapping[str, Floats]) -> Floats:
    """From 0 to 1: how far to lean on the reference. It rests on nothing but the reference's own tags."""
    gap, doubt = evidence.signals["gap"], float(np.interp(habits.explained, [_NO_TRUST, _FULL_TRUST], [1, 0]))
    # The model cannot stand in for the reference on a word that it does not see on the word's photos.
    leaning = (1 - doubt * gap.clip(0, 1)) * evidence.support
    # If it knows such a word, the word is a name where the reference predicts it, and elsewhere a mistake.
    mistake = signals["familiar"] * (1 - gap / USUAL_GAP).clip(0, 1) * expit(2 - 2 * signals["gain"])
    return leaning * (1 - mistake)


def _relatedness(queries: Collection, candidates: Candidates, meanings: Floats) -> Floats:
    """How close in meaning each tag is to the query's other tags."""
    own = queries.tag_matrix(candidates.tags)
    carried = own.toarray()
    closeness = (own @ meanings) @ meanings.T - carried
    return closeness / np.sqrt((carried.sum(axis=1, keepdims=True) - carried).clip(1))

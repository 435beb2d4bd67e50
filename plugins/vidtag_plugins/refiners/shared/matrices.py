"""Shared steps of the methods that refine a whole photos x tags matrix at once."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from vidtag import Candidates, Collection, Floats, Scores, VidtagError
from vidtag_plugins.refiners.shared.ranks import alphabetical_columns

MOST_TAGS = 5_000
MOST_CELLS = 50_000_000
DROPPED, ADDED = 0.1, 0.5
"""The thresholds drop and add this many tags for each that the users gave."""


def refine_tag_matrix(
    reference: Collection, queries: Collection, candidates: Candidates, refine: Callable[[csr_array], Floats]
) -> Scores:
    """Apply `refine` to the reference's tag matrix, and return the queries' rows with thresholds.

    A tag that no two photos share is not refined, and stays on the photo that has it.
    """
    tags, rows = reference.tag_matrix(candidates.tags), queries.rows_in(reference)
    columns = alphabetical_columns(candidates.tags)
    shared = columns[tags.sum(axis=0)[columns] > 1]
    if not (len(shared) and len(rows)):
        return Scores(tags[rows].toarray(), "score")
    if len(shared) > MOST_TAGS or len(shared) * len(reference) > MOST_CELLS:
        raise VidtagError(
            f"{len(reference):,} photos x {len(shared):,} tags is past this refiner's limit of {MOST_TAGS:,} "
            f"tags and {MOST_CELLS:,} pairs. Use fewer photos, or a neighbour method such as tagrel."
        )
    scores, given = refine(tags[:, shared]), tags[:, shared].astype(bool).toarray()
    values = np.where(tags[rows].astype(bool).toarray(), np.median(scores[given]), scores.min())
    values[:, shared] = scores[rows]
    own_threshold = float(np.quantile(scores[given], DROPPED, method="lower"))
    suggestion_scores = np.where(given, scores.min(), scores)
    suggestion_threshold = threshold_for_count(ADDED * given.sum(), suggestion_scores)
    return Scores(values, "score", own_threshold, suggestion_threshold)


def threshold_for_count(count: float, scores: Floats) -> float:
    """A threshold that at most `count` of the scores reach."""
    if not scores.size:
        return 1.0
    highest_left_out = np.quantile(scores, max(1 - count / scores.size, 0), method="higher")
    return float(np.nextafter(highest_left_out, np.inf, dtype=np.float32))

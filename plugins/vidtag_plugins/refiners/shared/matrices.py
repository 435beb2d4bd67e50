"""What the methods that rework a whole photos x tags matrix have in common."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from vidtag import Candidates, Collection, Floats, Scores, VidtagError
from vidtag_plugins.refiners.shared.ranks import by_name

MOST_TAGS = 5_000
MOST_CELLS = 50_000_000
DROPPED, ADDED = 0.1, 0.5
"""The thresholds drop and add this many tags for each that the users gave."""


def reworked(
    reference: Collection, queries: Collection, candidates: Candidates, rework: Callable[[csr_array], Floats]
) -> Scores:
    """The queries' rows of the reworked matrix. A tag that no two photos share stays where it is."""
    tags, rows = reference.tag_matrix(candidates.tags), queries.rows_in(reference)
    columns = by_name(candidates.tags)
    shared = columns[tags.sum(axis=0)[columns] > 1]
    if not (len(shared) and len(rows)):
        return Scores(tags[rows].toarray(), "score")
    if len(shared) > MOST_TAGS or len(shared) * len(reference) > MOST_CELLS:
        raise VidtagError(
            f"{len(reference):,} photos x {len(shared):,} tags is past this refiner's limit of {MOST_TAGS:,} "
            f"tags and {MOST_CELLS:,} pairs. Use fewer photos, or a neighbour method such as tagrel."
        )
    scores, given = rework(tags[:, shared]), tags[:, shared].astype(bool).toarray()
    values = np.where(tags[rows].astype(bool).toarray(), np.median(scores[given]), scores.min())
    values[:, shared] = scores[rows]
    own = float(np.quantile(scores[given], DROPPED, method="lower"))
    return Scores(values, "score", own, bar_for(ADDED * given.sum(), np.where(given, scores.min(), scores)))


def bar_for(count: float, scores: Floats) -> float:
    """A threshold that at most `count` of the scores reach."""
    if not scores.size:
        return 1.0
    highest_left_out = np.quantile(scores, max(1 - count / scores.size, 0), method="higher")
    return float(np.nextafter(highest_left_out, np.inf, dtype=np.float32))

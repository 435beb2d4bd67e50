"""What the methods that rework a whole photos x tags matrix have in common."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from vidtag import Candidates, Collection, Floats, VidtagError

MOST_TAGS = 5_000
MOST_CELLS = 50_000_000


def reworked(
    reference: Collection, queries: Collection, candidates: Candidates, rework: Callable[[csr_array], Floats]
) -> Floats:
    """The queries' rows of the reworked matrix. A tag that no two photos share is left as it is."""
    tags, rows = reference.tag_matrix(candidates.tags), queries.rows_in(reference)
    shared = np.flatnonzero(tags.sum(axis=0) > 1)
    if len(shared) > MOST_TAGS or len(shared) * len(reference) > MOST_CELLS:
        raise VidtagError(
            f"{len(reference):,} photos x {len(shared):,} tags is past this refiner's limit of {MOST_TAGS:,} "
            f"tags and {MOST_CELLS:,} pairs. Use fewer photos, or a neighbour method such as tagrel."
        )
    values = tags[rows].toarray()
    if len(shared) and len(rows):
        values[:, shared] = rework(tags[:, shared])[rows]
    return values

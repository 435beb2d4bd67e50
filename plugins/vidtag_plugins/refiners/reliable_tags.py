"""Reliable tags from image similarity (Kennedy, Slaney and Weinberger 2009)."""

from dataclasses import dataclass

import numpy as np

from vidtag import Candidates, Collection, NeighbourIndex, Scores, named
from vidtag_plugins.refiners.shared.neighbours import Voters, neighbour_matrix, require_k, usual_k


@dataclass
class ReliableTags:
    """How many different owners give the tag to a picture or to its nearest photos. Two make it reliable.

    Args:
        k: How many photos count as very similar, or a quarter of them if that is fewer.
        index: Finds the neighbours.
    """

    k: int = 20
    index: NeighbourIndex = named("exact")

    needs = ("photos", "owners")

    def __post_init__(self) -> None:
        require_k(self.k)

    def fit(self, reference: Collection) -> "ReliableTags":
        self.voters_ = Voters(
            self.index, reference, min(self.k, usual_k(len(reference))), one_per_owner=False
        )
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        reference, nearest = self.voters_.reference, self.voters_.find(queries).rows
        assert reference.owners is not None
        owners = np.array(
            [owner or photo for owner, photo in zip(reference.owners, reference.ids, strict=True)]
        )
        rows = queries.rows_in(reference)
        own = np.where(rows >= 0, owners[rows], [owner or "" for owner in queries.owners or [""] * len(rows)])
        nearest[owners[nearest] == own[:, None]] = -1

        # An owner's photos are counted together, at the place of the nearest one.
        near_owners = np.where(nearest >= 0, owners[nearest], "")
        first_places = (near_owners[:, :, None] == near_owners[:, None, :]).argmax(axis=2)
        tags = reference.tag_matrix(candidates.tags)
        values = queries.carries(candidates.tags).astype(np.float32)
        for place in range(self.voters_.k):
            one_owners_photos = neighbour_matrix(np.where(first_places == place, nearest, -1), len(reference))
            values += (one_owners_photos @ tags).toarray() > 0
        return Scores(values, "votes", threshold=2, suggestion_threshold=4, neighbours=nearest)

"""What tagged photos say: the paper's neighbour votes, and how alike the voters really are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vidtag import Collection, NeighbourIndex
from vidtag_plugins.refiners.default.matching import Signals
from vidtag_plugins.refiners.shared.neighbours import Voters, neighbour_matrix, tag_relevance

VOTERS = 10
_UNRELATED_COSINE = 0.6


class PhotoEvidence:
    def __init__(self, index: NeighbourIndex, photos: Collection, queries: Collection, block: str) -> None:
        self.photos = photos
        voters = Voters(index, replace(photos, blocks={block: photos.blocks[block]}), VOTERS)
        self.neighbours = voters.find(queries)

    def signals(self, tags: Sequence[str]) -> Signals:
        """Both are zero for a tag that no photo carries."""
        carried = self.photos.tag_matrix(tags)
        yield "votes", tag_relevance(self.neighbours, carried, weighted=True).clip(0) / VOTERS
        likeness = (1 - np.square(self.neighbours.distances) / 2 - _UNRELATED_COSINE).clip(0)
        yield (
            "likeness",
            np.log1p(
                10 * (neighbour_matrix(self.neighbours.rows, len(self.photos), likeness) @ carried).toarray()
            ),
        )

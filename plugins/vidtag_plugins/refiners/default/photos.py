"""Signals from tagged photos: neighbour votes, and how similar the voting photos are to the keyframe."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vidtag import Candidates, Collection, NeighbourIndex
from vidtag_plugins.refiners.default.matching import Signals
from vidtag_plugins.refiners.shared.neighbours import Voters, neighbour_matrix, tag_relevance

VOTERS = 10


class PhotoEvidence:
    """The tagged photos that are nearest to each query, and the signals that they give."""

    def __init__(
        self, index: NeighbourIndex, photos: Collection, queries: Collection, candidates: Candidates
    ) -> None:
        self.photos = photos
        self.unrelated_cosine = candidates.profile.unrelated_photo_cosine
        block = candidates.text_block
        voters = Voters(index, replace(photos, blocks={block: photos.blocks[block]}), VOTERS)
        self.neighbours = voters.find(queries)

    def signals(self, tags: Sequence[str]) -> Signals:
        """Both are zero for a tag that no photo carries."""
        carried = self.photos.tag_matrix(tags)
        yield "votes", tag_relevance(self.neighbours, carried, weighted=True).clip(0) / VOTERS
        cosines = 1 - np.square(self.neighbours.distances) / 2
        likeness = (cosines - self.unrelated_cosine).clip(0)
        likeness_by_tag = neighbour_matrix(self.neighbours.rows, len(self.photos), likeness) @ carried
        yield "likeness", np.log1p(10 * likeness_by_tag.toarray())

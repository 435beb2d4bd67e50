"""What tagged photos say: the paper's neighbour votes, and the likeness to each tag's own photos."""

from collections.abc import Sequence
from dataclasses import replace

from vidtag import Collection, NeighbourIndex, unit
from vidtag_plugins.refiners.default.matching import Signals
from vidtag_plugins.refiners.shared.neighbours import Voters, tag_relevance

VOTERS = 10
_PHOTOS_FOR_HALF_TRUST = 3


class PhotoEvidence:
    def __init__(self, index: NeighbourIndex, photos: Collection, queries: Collection, block: str) -> None:
        self.photos, self.queries, self.block = photos, queries, block
        voters = Voters(index, replace(photos, blocks={block: photos.blocks[block]}), VOTERS)
        self.neighbours = voters.find(queries)

    def signals(self, tags: Sequence[str]) -> Signals:
        """Each is zero for a tag that no photo carries."""
        carried = self.photos.tag_matrix(tags)
        counts = carried.sum(axis=0)
        trust = counts / (counts + _PHOTOS_FOR_HALF_TRUST)
        photos = self.photos.blocks[self.block].vectors
        centre = photos.mean(axis=0)
        prototypes = unit(carried.T @ (photos - centre))
        yield "has photos", trust
        yield "votes", tag_relevance(self.neighbours, carried, weighted=True) / VOTERS
        yield "prototype", trust * (unit(self.queries.blocks[self.block].vectors - centre) @ prototypes.T)

from dataclasses import dataclass

import numpy as np

from vidtag import Candidates, Collection, Scores, unit


@dataclass
class Default:
    """One calibrated probability from image-text similarity, regions, time and any photos' votes."""

    needs = ("text",)

    def fit(self, reference: Collection) -> None:
        self.reference_ = reference

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        block, texts = queries.blocks[candidates.text_block], candidates.vectors()
        regions = None if block.regions is None else (unit(block.regions) @ texts.T).argmax(axis=1)
        logits = 70 * (block.vectors @ texts.T - 0.11) + 2 * queries.carries(candidates.tags)
        return Scores(1 / (1 + np.exp(-logits)), suggestion_threshold=0.6, regions=regions)

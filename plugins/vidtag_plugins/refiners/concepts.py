"""Tag transfer in a space of concepts (Min, Choi, De Neve, Ro and Plataniotis 2009)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from vidtag import Block, Candidates, Collection, Floats, NeighbourIndex, Scores, named, unit
from vidtag_plugins.refiners.shared.keyframes import shot_means, shot_numbers
from vidtag_plugins.refiners.shared.neighbours import Voters, neighbour_matrix, require_k
from vidtag_plugins.refiners.tag_relevance import votes_beyond_chance

CONCEPTS = (
    "person face crowd animal bird food car boat airplane machine furniture room building street road stage "
    "stadium field forest tree flower mountain rock sand snow beach water sky cloud sunset night text screen "
    "drawing"
)


@dataclass
class ConceptSpace:
    """Votes of the photos in which the same concepts are detected as in the shot.

    Args:
        concepts: The words to detect, by how well a picture matches each.
        k: The most neighbours that vote, as for tagrel.
        index: Finds the neighbours.
    """

    concepts: tuple[str, ...] = tuple(CONCEPTS.split())
    k: int | None = None
    index: NeighbourIndex = named("exact")

    needs = ("photos", "text")

    def __post_init__(self) -> None:
        require_k(self.k)
        if len(self.concepts) < 2:
            raise ValueError("concepts must name at least two words")

    def fit(self, reference: Collection) -> "ConceptSpace":
        self.reference_ = reference
        return self

    def score(self, queries: Collection, candidates: Candidates) -> Scores:
        name, detectors = candidates.text_block, candidates.vectors(self.concepts).T
        reference_responses = self.reference_.blocks[name].vectors @ detectors
        mean, deviation = reference_responses.mean(axis=0), np.maximum(reference_responses.std(axis=0), 1e-6)

        def in_concept_space(items: Collection) -> Collection:
            responses = expit((items.blocks[name].vectors @ detectors - mean) / deviation)
            shots = shot_numbers(items)
            return replace(items, blocks={"concepts": Block(unit(shot_means(responses, shots))[shots])})

        voters = Voters(self.index, in_concept_space(self.reference_), self.k)
        found, tags = voters.find(in_concept_space(queries)), self.reference_.tag_matrix(candidates.tags)
        cosines: Floats = np.where(found.rows >= 0, 1 - found.distances**2 / 2, 0)
        expected_votes = cosines.sum(axis=1, keepdims=True) * tags.sum(axis=0) / len(reference_responses)
        values = (
            neighbour_matrix(found.rows, len(reference_responses), cosines) @ tags
        ).toarray() - expected_votes
        threshold = votes_beyond_chance(voters.k)
        return Scores(values, "votes", threshold, 2 * threshold, neighbours=found.rows)

"""Tags that no picture can confirm, told from the rest by linear probes on their text vectors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from vidtag import (
    CANNOT_BE_JUDGED,
    Floats,
    HasProfile,
    SupportsTexts,
    Tag,
    Video,
    everyday_words,
    named,
    tag_key,
)
from vidtag_plugins.filters.lists import entries

PART = "visual"
"""The part of the model's profile that holds the probes, each by its name, with a bias and weights."""
PROBES = {"video": ("visible", "loose"), "suggested": ("visible",), "general": ("general",)}
"""The labels to which each probe says yes. The first two say whether a tag of that origin can be seen."""
GENERAL_THRESHOLD = 0.6


class TextEncoder(SupportsTexts, HasProfile, Protocol):
    """A feature extractor that embeds text. The host gives every extractor its model's profile."""


@dataclass
class Visual:
    """Keeps from the pictures what none can confirm: names, topics, genres, opinions and sounds.

    That is a tag whose probability of being visible is below `threshold`, or below `suggestion_threshold`
    for a suggested tag. A video's own tags are still looked for in speech and writing.
    """

    encoder: TextEncoder = named("siglip2")
    threshold: float = 0.3
    suggestion_threshold: float = 0.6

    def __post_init__(self) -> None:
        if not (0 <= self.threshold <= 1 and 0 <= self.suggestion_threshold <= 1):
            raise ValueError("a threshold must be between 0 and 1")
        if PART not in self.encoder.profile.parts:
            raise ValueError("the encoder's profile has no probes for this filter; that of siglip2 does")

    def filter(self, tags: Sequence[Tag], video: Video | None) -> list[Tag]:
        unlisted = [
            tag.query for tag in tags if not tag.reason and tag_key(tag.query) not in _labels_by_key()
        ]
        vectors = dict(zip(unlisted, self.encoder.embed_texts(unlisted), strict=True)) if unlisted else {}
        return [tag if tag.reason else self._judged(tag, vectors.get(tag.query)) for tag in tags]

    def _judged(self, tag: Tag, vector: Floats | None) -> Tag:
        least = self.threshold if tag.origin == "video" else self.suggestion_threshold
        if self._probability(tag.origin, tag, vector) >= least:
            return tag
        if self._probability("general", tag, vector) >= GENERAL_THRESHOLD:
            return tag.as_general()
        return tag.filtered(CANNOT_BE_JUDGED)

    def _probability(self, probe_name: str, tag: Tag, vector: Floats | None) -> float:
        """What the named probe, a logistic regression, says of the tag. A listed tag has no vector."""
        if vector is None:
            return float(_labels_by_key()[tag_key(tag.query)] in PROBES[probe_name])
        probe = self.encoder.profile.parts[PART][probe_name]
        log_odds = vector @ probe["weights"] + probe["bias"]
        return 1 / (1 + math.exp(-log_odds))


def labelled_tags() -> dict[str, str]:
    """The tags that the probes are fitted on, with their labels."""
    listed = {text: label for label, texts in entries("visual").items() for text in texts}
    return listed | dict.fromkeys(everyday_words(), "visible")


@cache
def _labels_by_key() -> dict[str, str]:
    return {tag_key(text): label for text, label in labelled_tags().items()}

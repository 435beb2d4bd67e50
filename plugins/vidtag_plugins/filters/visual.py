"""Tags that no picture can confirm, told from the rest by a linear probe on their text vectors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from vidtag import Floats, HasProfile, SupportsTexts, Tag, Video, everyday_words, named, tag_key
from vidtag_plugins.filters.lists import entries
from vidtag_plugins.filters.rules import CANNOT_BE_JUDGED

PART = "visual"
"""The part of the model's profile that holds the probes, each by its name, with a bias and weights."""
KEPT = {"video": ("visible", "loose"), "suggested": ("visible",)}
"""The labels that pass, by the tag's origin."""


class TextEncoder(SupportsTexts, HasProfile, Protocol):
    """A feature extractor that embeds text. The host gives every extractor its model's profile."""


@dataclass
class Visual:
    """Drops what no picture can confirm: names, channels, topics, genres, opinions and sounds.

    A tag is dropped when the probability that it can be seen is below `threshold`, or below
    `suggestion_threshold` for a suggested tag.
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
        least = {"video": self.threshold, "suggested": self.suggestion_threshold}
        return [
            tag.filtered(CANNOT_BE_JUDGED) if chance < least[tag.origin] else tag
            for tag, chance in zip(tags, self.chances(tags), strict=True)
        ]

    def chances(self, tags: Sequence[Tag]) -> list[float]:
        """Each tag's probability that a picture can confirm it. A listed tag's is 0 or 1."""
        labels = _labels_by_key()
        unlisted = [tag.query for tag in tags if tag_key(tag.query) not in labels]
        vectors = dict(zip(unlisted, self.encoder.embed_texts(unlisted), strict=True)) if unlisted else {}

        def chance(tag: Tag) -> float:
            if label := labels.get(tag_key(tag.query)):
                return float(label in KEPT[tag.origin])
            return self._probability(tag.origin, vectors[tag.query])

        return list(map(chance, tags))

    def _probability(self, probe_name: str, vector: Floats) -> float:
        """What the named probe, a logistic regression, says of a tag's vector."""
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

"""The constants that hold for one model's vectors, and their JSON file."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vidtag.support.errors import VidtagError, one_line
from vidtag.support.files import atomic_path, read_text

Part = Mapping[str, Any]
"""One plugin's fitted constants, as JSON types."""

_NUMBER_LIST = re.compile(r"\[\n[-+\d\s.,e]+\]")


@dataclass(frozen=True)
class Profile:
    """Everything that is true only of one model's vectors.

    The defaults serve a model without a profile. They trust only vectors that are nearly identical.
    """

    model: str = ""
    """The vector space that it describes, as an extractor's `model` names it."""
    synonym_cosine: float = 0.99
    """Words this close are synonyms, or rivals for one thing, such as "coffee" and "tea"."""
    same_picture_cosine: float = 0.995
    """Two keyframes this close show the same picture."""
    twin_cosine: float = 0.99
    """Two keyframes this close are near duplicates, so a correction of one holds for the other."""
    alike_cosine: float = 0.95
    """Two keyframes this close are as likely as not to show the same thing."""
    picture_hit_cosine: float = 0.9
    """A keyframe or region this close to a picture is a hit when that picture is searched for."""
    unrelated_cosine: float = 0.9
    """Keyframes that are no closer than this say nothing about each other."""
    unrelated_photo_cosine: float = 0.9
    """The same for a keyframe and a tagged photo."""
    reach: float = 0.1
    """The fall in cosine over which a correction's influence shrinks by a factor of e."""
    vote_softness: float = 0.01
    """The same for the vote of the nearest corrected keyframe."""
    parts: Mapping[str, Part] = field(default_factory=dict, repr=False)
    """What plugins have fitted on this model, each under a name of its own."""
    made_by: Mapping[str, str] = field(default_factory=dict, repr=False)
    """For "cosines" and for each part: the command and the inputs that rebuild it."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name.endswith("_cosine") and not -1 <= value < 1:
                raise ValueError(f"{name} must be at least -1, and below 1")
        if not (self.reach > 0 and self.vote_softness > 0):
            raise ValueError("reach and vote_softness must be above 0")
        if not all(isinstance(table, Mapping) for table in (self.made_by, *self.parts.values())):
            raise ValueError("made_by and each part must be a mapping")

    @classmethod
    def read(cls, path: Path) -> Profile:
        try:
            return cls(**json.loads(read_text(path)))
        except (ValueError, TypeError, AttributeError) as error:
            raise VidtagError(
                f"{path} is not a model's profile ({one_line(error)}). Fix it, or delete it."
            ) from error

    def write(self, path: Path) -> None:
        indented = json.dumps(vars(self), indent=1, allow_nan=False)
        text = _NUMBER_LIST.sub(lambda numbers: json.dumps(json.loads(numbers[0])), indented)
        with atomic_path(path) as scratch:
            scratch.write_text(text + "\n", "utf-8")

    def with_parts(self, parts: Mapping[str, Part], made_by: str) -> Profile:
        """The profile with these parts added or replaced, and a note of how they were made."""
        notes = {**self.made_by, **dict.fromkeys(parts, made_by)}
        return replace(self, parts={**self.parts, **parts}, made_by=notes)

    def digest(self) -> str:
        """Changes whenever any constant does."""
        constants = {name: value for name, value in vars(self).items() if name != "made_by"}
        return hashlib.sha256(json.dumps(constants, sort_keys=True).encode()).hexdigest()[:32]

"""What a refiner is given to fit a model's profile on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from vidtag.core.arrays import Ints, Mask
from vidtag.core.collection import Candidates, Collection

TagGroup = Literal["own", "listed", "broad"]
"""A tag is the video's own, a word of the user's vocabulary, or a word of the built-in one."""


@dataclass(frozen=True, eq=False)
class LabelledVideo:
    """One video, with labels for some pairs of a keyframe and a tag."""

    keyframes: Collection
    candidates: Candidates
    groups: Sequence[TagGroup]
    """For each of the candidates. A word may stand twice, in different groups."""
    photos: Collection
    """The reference that a run on this video would get. It may be empty."""
    rows: Ints
    """For each label: its keyframe."""
    columns: Ints
    """For each label: its candidate."""
    visible: Mask
    """For each label: whether the keyframe shows the tag."""

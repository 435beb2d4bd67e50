"""The constants that hold for one model's vectors."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    synonym_cosine: float = 0.94
    """Words this close are synonyms, or rivals for one thing, such as "coffee" and "tea"."""
    same_picture_cosine: float = 0.97
    """Two keyframes this close show the same picture."""
    alike_cosine: float = 0.78
    """Two keyframes this close are as likely as not to show the same thing."""
    picture_hit_cosine: float = 0.75
    """A keyframe or region this close to a picture is a hit when that picture is searched for."""

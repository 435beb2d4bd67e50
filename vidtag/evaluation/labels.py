"""The ground truth of one video."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Interval = tuple[float, float]
"""From a start to an end, in seconds."""


@dataclass(frozen=True)
class Moment:
    time: float
    visible: tuple[str, ...]
    unsure: tuple[str, ...] = ()
    """Tags that are not scored at this moment."""
    absent: tuple[str, ...] = ()
    """Tags that are known not to be there, even where the labels are not exhaustive."""


@dataclass(frozen=True)
class Boundaries:
    """Transitions between shots, in frames. A cut is the first frame of the new shot."""

    fps: float
    cuts: tuple[int, ...] = ()
    gradual: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Labels:
    tags: tuple[str, ...] = ()
    """The input tags, whether or not they are ever on screen."""
    title: str = ""
    category: str | None = None
    moments: tuple[Moment, ...] = ()
    spans: Mapping[str, tuple[Interval, ...]] = field(default_factory=dict)
    """By tag: all the times at which it is on screen."""
    decoys: tuple[str, ...] = ()
    """Input tags that could be seen, and never are."""
    nonvisual: tuple[str, ...] = ()
    """Input tags that no picture can show."""
    boundaries: Boundaries | None = None
    exhaustive: bool = True
    """Whether a suggestion without a label is wrong. If not, it is unjudged."""

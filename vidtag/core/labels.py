"""The ground truth of one video."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from vidtag.core.result import Evidence

Interval = tuple[float, float]
"""From a start to an end, in seconds."""


@dataclass(frozen=True)
class Judgement:
    """A person's answer to whether a tag is seen, said or written from `start` to `end`."""

    video: str
    """A path, an address or a file name."""
    tag: str
    start: float
    end: float
    right: bool
    kind: Evidence = "seen"


@dataclass(frozen=True)
class Moment:
    time: float
    visible: tuple[str, ...]
    unsure: tuple[str, ...] = ()
    """Tags that are not scored at this moment."""


@dataclass(frozen=True)
class Boundaries:
    """Transitions between shots, in frames. A cut is the first frame of the new shot."""

    fps: float
    cuts: tuple[int, ...] = ()
    gradual: tuple[tuple[int, int], ...] = ()

    def __post_init__(self) -> None:
        if self.fps <= 0:
            raise ValueError("fps is not above 0")


@dataclass(frozen=True)
class Labels:
    """Single `moments`, or `spans`, or neither if `verdicts` are to settle everything."""

    tags: tuple[str, ...]
    """The input tags, whether or not they are ever on screen."""
    category: str | None = None
    moments: tuple[Moment, ...] = ()
    spans: Mapping[str, tuple[Interval, ...]] = field(default_factory=dict)
    """By tag: when it is on screen. No spans means never."""
    decoys: tuple[str, ...] = ()
    """Input tags that could be seen, and never are."""
    nonvisual: tuple[str, ...] = ()
    """Input tags that no picture can show."""
    boundaries: Boundaries | None = None
    exhaustive: bool = True
    """Whether a suggestion without a label is wrong. If not, it is unjudged."""
    verdicts: tuple[Judgement, ...] = ()

    def __post_init__(self) -> None:
        if self.moments and self.spans:
            raise ValueError("there are both moments and spans")
        intervals = [interval for spans in self.spans.values() for interval in spans]
        if any(moment.time < 0 for moment in self.moments) or any(not 0 <= a < b for a, b in intervals):
            raise ValueError("a time is negative, or an end is not after its start")
        if strays := {*map(self.key, self.decoys + self.nonvisual)} - {*map(self.key, self.tags)}:
            raise ValueError(f"the decoy or nonvisual tag {min(strays)!r} is not among the tags")

    @property
    def labelled(self) -> bool:
        return bool(self.moments or self.spans)

    @property
    def last_time(self) -> float:
        ends = [end for spans in self.spans.values() for _, end in spans]
        return max([*ends, *(moment.time for moment in self.moments)], default=0)

    @staticmethod
    def key(tag: str) -> str:
        """The spelling under which a tag meets its labels, and stands in `Trial.tags`."""
        return " ".join(unicodedata.normalize("NFC", tag.casefold()).split())

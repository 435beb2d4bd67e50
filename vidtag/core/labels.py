"""The ground truth of one video."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from vidtag.core.result import Evidence

Interval = tuple[float, float]
"""From a start to an end, in seconds."""
LabelledTimes = Mapping[Literal["visible", "said", "written", "unsure"], tuple[Interval, ...]]
"""When one tag is visible, said and written, and when the labeller could not tell."""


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
    sha256: str | None = None
    """Of the file that was judged, to tell it from another of its name."""


@dataclass(frozen=True)
class UnsureVerdict:
    """A `Judgement` on which the person could not decide."""

    video: str
    tag: str
    start: float
    end: float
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
    """One of `moments`, `spans` and `evidence`, or none if `verdicts` are to settle everything."""

    tags: tuple[str, ...]
    """The input tags, whether or not they are ever on screen."""
    category: str | None = None
    moments: tuple[Moment, ...] = ()
    spans: Mapping[str, tuple[Interval, ...]] = field(default_factory=dict)
    """By tag: when it is on screen. No spans means never."""
    decoys: tuple[str, ...] = ()
    """Input tags that could be seen, and never are. With `evidence`, they are not said or written either."""
    nonvisual: tuple[str, ...] = ()
    """Input tags that no picture can show."""
    boundaries: Boundaries | None = None
    exhaustive: bool = True
    """Whether a suggestion without a label is wrong. If not, it is unjudged."""
    verdicts: tuple[Judgement, ...] = ()
    evidence: Mapping[str, LabelledTimes] | None = None
    """By present input tag. Only these and the decoys are scored, so such labels are never `exhaustive`."""
    general: tuple[str, ...] = ()
    """With `evidence`: input tags that describe the video as a whole, and are not scored."""
    tolerance: float = 2.0
    """With `evidence`: the seconds by which a reported time may miss a labelled one."""
    unsure_verdicts: tuple[UnsureVerdict, ...] = ()

    def __post_init__(self) -> None:
        if self.moments and self.spans:
            raise ValueError("there are both moments and spans")
        intervals = [interval for spans in self.spans.values() for interval in spans]
        if any(moment.time < 0 for moment in self.moments) or any(not 0 <= a < b for a, b in intervals):
            raise ValueError("a time is negative, or an end is not after its start")
        if strays := {*map(self.key, self.decoys + self.nonvisual)} - {*map(self.key, self.tags)}:
            raise ValueError(f"the decoy or nonvisual tag {min(strays)!r} is not among the tags")
        if self.evidence is not None:
            self._check_evidence(self.evidence)
            object.__setattr__(self, "exhaustive", False)

    def _check_evidence(self, evidence: Mapping[str, LabelledTimes]) -> None:
        if self.moments or self.spans:
            raise ValueError("there is evidence as well as moments or spans. Keep one")
        if self.tolerance < 0:
            raise ValueError(f"the tolerance is {self.tolerance:g}. Give 0 or more seconds")
        own = set(map(self.key, self.tags)) - {""}
        listed: dict[str, str] = {}
        for group, tags in {"evidence": evidence, "decoys": self.decoys, "general": self.general}.items():
            for tag in tags:
                if self.key(tag) not in own:
                    raise ValueError(f"{tag!r} is in {group}, but not among the tags. Add it to them")
                if earlier := listed.get(self.key(tag)):
                    raise ValueError(f"{tag!r} is in {earlier}, and again in {group}. Keep one")
                listed[self.key(tag)] = group
        for tag, times in evidence.items():
            if not any(intervals for kind, intervals in times.items() if kind != "unsure"):
                raise ValueError(
                    f"{tag!r} is never visible, said or written. "
                    "Give it a time, or move it to decoys or general"
                )
            for kind, intervals in times.items():
                for start, end in intervals:
                    if not 0 <= start < end:
                        raise ValueError(
                            f"{tag!r} is {kind} from {start:g} to {end:g}. "
                            "Give a start of 0 or more, and a later end"
                        )

    @property
    def labelled(self) -> bool:
        return bool(self.moments or self.spans) or self.evidence is not None

    @property
    def visible_spans(self) -> Mapping[str, tuple[Interval, ...]]:
        """By tag: when it is on screen, from `spans` or `evidence`. No spans means never."""
        if self.evidence is None:
            return self.spans
        present = {tag: times.get("visible", ()) for tag, times in self.evidence.items()}
        return present | dict.fromkeys(self.decoys, ())

    @property
    def last_time(self) -> float:
        ends = [end for spans in self.spans.values() for _, end in spans]
        for times in (self.evidence or {}).values():
            ends += [end for intervals in times.values() for _, end in intervals]
        return max([*ends, *(moment.time for moment in self.moments)], default=0)

    @staticmethod
    def key(tag: str) -> str:
        """The spelling under which a tag meets its labels, and stands in `Trial.tags`."""
        return " ".join(unicodedata.normalize("NFC", tag.casefold()).split())

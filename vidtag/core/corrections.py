"""A user's corrections, and the keyframes that they leave as examples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vidtag.core.clock import shifted
from vidtag.core.collection import Block
from vidtag.core.result import Evidence, VideoFacts
from vidtag.support.files import fingerprint_of


@dataclass(frozen=True)
class Correction:
    """A user's statement that a tag is, or is not, seen, said or written from `start` to `end`."""

    id: int
    video: str
    """The video's id: its fingerprint, with a suffix if another file has the same one."""
    source: str
    tag: str
    start: float
    end: float
    present: bool
    sha256: str | None = None
    """Of the corrected file. None in an older correction, until its file is next opened."""
    picture_start: float | None = None
    """When the file's first frame shows in a player. None if the times count from that frame instead."""
    kind: Evidence = "seen"
    """Whether it is about the tag's being in the picture, said, or written."""

    def is_for(self, video: VideoFacts) -> bool:
        if "://" in video.source and self.source == video.source:  # each download may be another file
            return True
        if self.sha256 and video.sha256:
            return self.sha256 == video.sha256
        return fingerprint_of(self.video) == video.fingerprint

    def on_clock(self, picture_start: float | None) -> Correction:
        """The correction of the same pictures, in a file whose first frame shows at `picture_start`."""
        if picture_start is None or picture_start == self.picture_start:
            return self
        delay = picture_start - (self.picture_start or 0)
        start, end = (max(0.0, shifted(time, delay)) if delay else time for time in (self.start, self.end))
        return replace(self, start=start, end=end, picture_start=picture_start)


@dataclass(frozen=True, eq=False)
class Example:
    """A corrected keyframe, which does or does not show a tag."""

    tag: str
    present: bool
    video: str
    """Its video's name in a `Collection`."""
    time: float
    shot: int
    block: Block
    """Its vectors, as a block of one row."""
    likeness_to_rest: float | None = None
    """The median cosine of its correction's examples with the rest of their video, if that is known."""


@dataclass(frozen=True)
class CorrectionSet:
    """All the corrections that a run should follow. It is a plain value, so it can be sent to a worker."""

    corrections: Sequence[Correction] = ()
    examples: Sequence[Example] = ()
    notices: Sequence[str] = ()
    """For the result, if the corrections could not be read."""

"""The timeline from which every editor's format is written. Its times are whole frames."""

from dataclasses import dataclass
from typing import NamedTuple


class Frames(NamedTuple):
    """A range at its media's rate. It counts from timecode zero, not from the file's first frame."""

    start: int
    length: int

    @property
    def end(self) -> int:
        return self.start + self.length


@dataclass(frozen=True)
class Media:
    """A video file."""

    name: str
    url: str
    rate: float
    drop_frame: bool
    frames: Frames
    width: int
    height: int
    channels: int


@dataclass(frozen=True)
class MarkedPlace:
    """A span or a mention."""

    tag: str
    kind: str
    frames: Frames
    quotation: str


@dataclass(frozen=True)
class Marker:
    """The places that start on one frame. It is as long as the longest."""

    name: str
    frames: Frames
    colour: str
    note: str
    spans: list[MarkedPlace]
    mentions: list[MarkedPlace]


@dataclass(frozen=True)
class Clip:
    media: Media
    frames: Frames
    markers: list[Marker]


@dataclass(frozen=True)
class Timeline:
    name: str
    start: int
    clips: list[Clip]

    @property
    def format(self) -> Media:
        """The media whose rate and size the timeline takes."""
        return self.clips[0].media

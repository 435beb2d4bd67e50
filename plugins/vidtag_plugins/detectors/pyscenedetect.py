"""PySceneDetect's detectors, fed from vidtag's decode. They see every frame, so they take longer."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import cv2
from scenedetect import FrameTimecode, SceneDetector, detectors
from scenedetect.common import Timecode

from vidtag import Frame, Transition

_WIDTH = 256
_MICROSECOND = Fraction(1, 1_000_000)
_NOMINAL_RATE = 30.0


@dataclass
class Adaptive:
    """PySceneDetect's adaptive detector: a change of colour that stands out from its neighbours'."""

    threshold: float = 3.0
    least_change: float = 15.0
    shortest_shot: float = 0.5

    def __post_init__(self) -> None:
        _require_not_negative(self)

    def detect(self, frames: Iterator[Frame]) -> Iterator[Transition]:
        detector = detectors.AdaptiveDetector(
            self.threshold, self.shortest_shot, min_content_val=self.least_change
        )
        return _cuts(detector, frames)


@dataclass
class Content:
    """PySceneDetect's content detector: a change of hue, saturation and brightness past a threshold."""

    threshold: float = 27.0
    shortest_shot: float = 0.5

    def __post_init__(self) -> None:
        _require_not_negative(self)

    def detect(self, frames: Iterator[Frame]) -> Iterator[Transition]:
        return _cuts(detectors.ContentDetector(self.threshold, self.shortest_shot), frames)


@dataclass
class Hash:
    """PySceneDetect's hash detector: a change of the perceptual hash."""

    threshold: float = 0.35
    shortest_shot: float = 0.5

    def __post_init__(self) -> None:
        _require_not_negative(self)

    def detect(self, frames: Iterator[Frame]) -> Iterator[Transition]:
        return _cuts(detectors.HashDetector(self.threshold, min_scene_len=self.shortest_shot), frames)


@dataclass
class Histogram:
    """PySceneDetect's histogram detector: a change in the spread of brightness."""

    threshold: float = 0.2
    shortest_shot: float = 0.5

    def __post_init__(self) -> None:
        _require_not_negative(self)

    def detect(self, frames: Iterator[Frame]) -> Iterator[Transition]:
        return _cuts(detectors.HistogramDetector(self.threshold, min_scene_len=self.shortest_shot), frames)


@dataclass
class Threshold:
    """PySceneDetect's threshold detector: fades through black, and nothing else."""

    threshold: float = 12.0
    shortest_shot: float = 0.5

    delay = 5.0

    def __post_init__(self) -> None:
        _require_not_negative(self)

    def detect(self, frames: Iterator[Frame]) -> Iterator[Transition]:
        return _cuts(detectors.ThresholdDetector(self.threshold, self.shortest_shot), frames)


def _cuts(detector: SceneDetector, frames: Iterator[Frame]) -> Iterator[Transition]:
    """Feed the frames to one of PySceneDetect's detectors, and yield the cuts that it reports."""
    size = timecode = None
    for frame in frames:
        picture = frame.picture()
        # Its detectors fail if the size changes.
        size = size or (_WIDTH, max(1, round(_WIDTH * picture.shape[0] / picture.shape[1])))
        timecode = FrameTimecode(Timecode(round(frame.time / _MICROSECOND), _MICROSECOND), _NOMINAL_RATE)
        pixels = cv2.cvtColor(cv2.resize(picture, size), cv2.COLOR_RGB2BGR)
        yield from (Transition(cut.seconds) for cut in detector.process_frame(timecode, pixels))
    if timecode is not None:
        yield from (Transition(cut.seconds) for cut in detector.post_process(timecode))


def _require_not_negative(plugin: object) -> None:
    for option, value in vars(plugin).items():
        if not value >= 0:
            raise ValueError(f"{option} must not be negative")

"""The wrapper around a shot detector."""

from collections.abc import Iterable, Iterator

from vidtag.core.frame import Frame, Transition
from vidtag.core.protocols import ShotDetector
from vidtag.plugins.guard import Guarded


class CheckedDetector(Guarded):
    @property
    def delay(self) -> float:
        return self._optional("delay", 2.0)

    @property
    def skips_frames(self) -> bool:
        return self._optional("skips_frames", False)

    def detect(self, frames: Iterator[Frame]) -> Iterator[Transition]:
        answer = self.plugin_as(ShotDetector).detect(frames)
        for transition in answer if isinstance(answer, Iterable) else [answer]:
            if not isinstance(transition, Transition):
                raise self.misbehaved(f"gave {type(transition).__name__}, not vidtag.Transition")
            self._finite_array([transition.start, transition.end or 0], "detect")
            yield transition

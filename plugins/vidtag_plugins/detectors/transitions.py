"""The default shot detector."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vidtag import Frame, Transition


@dataclass
class TransitionDetector:
    """Finds cuts."""

    delay = 0.0
    skips_frames = True

    def detect(self, frames: Iterator[Frame]) -> Iterator[Transition]:
        before, usual = None, 0.0
        for frame in frames:
            luma = frame.thumbnail[0].astype(np.int16)
            change = 0.0 if before is None else float(np.abs(luma - before).mean())
            if change > max(15, 2.5 * usual):
                yield Transition(frame.time)
            before, usual = luma, (usual + change) / 2

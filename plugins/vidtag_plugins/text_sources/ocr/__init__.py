"""The `ocr` text source: the lines of text that are written on screen, and when."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from vidtag import TimedText, Video

SCRIPTS = ("Latin", "Han", "Hiragana", "Katakana")


@dataclass
class Ocr:
    """Reads slides, code, captions and signs in Latin, Chinese and Japanese script, with PP-OCRv6."""

    kind: ClassVar[str] = "written"
    samples_pictures: ClassVar[bool] = True
    version: ClassVar[int] = 2

    rate: float = 3.0
    """How many pictures a second are examined."""
    resolution: int = 720
    """Pictures whose shorter side has more pixels than this are scaled down to it."""
    min_confidence: float = 0.8
    """Lines that are read with less confidence than this are left out."""

    def __post_init__(self) -> None:
        if not 0 < self.rate <= 30:
            raise ValueError("rate must be above 0 and at most 30")
        if self.resolution < 64:
            raise ValueError("resolution must be at least 64")
        if not 0 <= self.min_confidence <= 1:
            raise ValueError("min_confidence must be from 0 to 1")

    def read(self, video: Video, spoken_language: Callable[[], str | None]) -> TimedText | None:
        # Imported here, so that listing the plugins does not load PyAV.
        from vidtag_plugins.text_sources.ocr.reading import read_lines

        lines = read_lines(video.path, self.rate, self.resolution)
        legible = tuple(line for line in lines if line.confidence >= self.min_confidence)
        return TimedText(legible, scripts=SCRIPTS)

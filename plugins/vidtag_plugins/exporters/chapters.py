"""Chapters, for YouTube's description box and for video files."""

import re
from dataclasses import dataclass
from pathlib import Path

from vidtag import Result, VidtagError, clock
from vidtag_plugins.exporters.common import PlaceExporter, one_line, save_text
from vidtag_plugins.exporters.scenes import find_scenes

YOUTUBE_CHAPTERS, YOUTUBE_SECONDS = 3, 10
"""The fewest chapters that YouTube shows, and the shortest."""


@dataclass
class YouTubeChapters(PlaceExporter):
    """Chapters to paste into a YouTube description."""

    shortest: float = 10.0
    extensions = (".txt",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.shortest >= YOUTUBE_SECONDS:
            raise ValueError(f"shortest must be {YOUTUBE_SECONDS} or more, or YouTube ignores the chapters")

    def write(self, result: Result, path: Path) -> None:
        scenes = find_scenes(result, self.shortest, YOUTUBE_CHAPTERS, whole_seconds=True, kinds=self.kinds)
        if len(scenes) < YOUTUBE_CHAPTERS:
            duration = result.video.duration
            too_short = duration < YOUTUBE_CHAPTERS * self.shortest
            why = f"it lasts only {int(duration)} s" if too_short else "its shots do not divide that way"
            raise VidtagError(
                f"{result.video.source} cannot have YouTube chapters: there must be {YOUTUBE_CHAPTERS}, "
                f"of {self.shortest:g} s or more each, and {why}. The ffmetadata format has no such rule."
            )
        lines = [f"{clock(scene.start, 0):0>5} {_escape_for_youtube(scene.name)}\n" for scene in scenes]
        save_text(path, "".join(lines))


@dataclass
class FfMetadata(PlaceExporter):
    """Chapters that FFmpeg can put into an MP4 or MKV file."""

    shortest: float = 3.0
    extensions = (".ffmetadata", ".ffmeta")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.shortest > 0:
            raise ValueError("shortest must be more than 0")

    def write(self, result: Result, path: Path) -> None:
        lines = [";FFMETADATA1", _title_line(one_line(result.video.title))]
        for scene in find_scenes(result, self.shortest, kinds=self.kinds):
            times = [f"START={round(scene.start * 1000)}", f"END={round(scene.end * 1000)}"]
            lines += ["", "[CHAPTER]", "TIMEBASE=1/1000", *times, _title_line(scene.name)]
        save_text(path, "\n".join(lines) + "\n")


def _escape_for_youtube(name: str) -> str:
    """Replace angle brackets, which YouTube refuses, and the colon in a time, which starts a chapter."""
    return re.sub(r"(?<=\d):(?=\d)", "\N{RATIO}", name).replace("<", "‹").replace(">", "›")


def _title_line(text: str) -> str:
    # FFmpeg joins a line that ends in a backslash to the next one, even if the backslash is escaped.
    return "title=" + re.sub(r"[=;#\\]", r"\\\g<0>", text) + " " * text.endswith("\\")

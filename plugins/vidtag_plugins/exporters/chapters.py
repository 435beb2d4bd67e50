"""A result's sections as chapters, for YouTube's description box and for video files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vidtag import Result, Section, VidtagError, clock, sections_of
from vidtag_plugins.exporters.common import one_line, save_text

YOUTUBE_CHAPTERS, YOUTUBE_SECONDS = 3, 10
"""The fewest chapters that YouTube shows, and the shortest."""


@dataclass
class YouTubeChapters:
    """Chapters to paste into a YouTube description."""

    shortest: float = 10.0
    """Seconds. A shorter section is joined to a neighbour."""

    extensions = (".txt",)

    def __post_init__(self) -> None:
        if not self.shortest >= YOUTUBE_SECONDS:
            raise ValueError(f"shortest must be {YOUTUBE_SECONDS} or more, or YouTube ignores the chapters")

    def write(self, result: Result, path: Path) -> None:
        sections = sections_of(result)
        edges = [*(round(each.start) for each in sections), int(sections[-1].end)]
        in_seconds = list(map(Section, edges, edges[1:], (each.title for each in sections)))
        chapters = _without_short_ones(in_seconds, self.shortest)
        if len(chapters) < YOUTUBE_CHAPTERS:
            duration = result.video.duration
            too_short = duration < YOUTUBE_CHAPTERS * self.shortest
            why = f"it lasts only {int(duration)} s" if too_short else "its sections do not divide that way"
            raise VidtagError(
                f"{result.video.source} cannot have YouTube chapters: there must be {YOUTUBE_CHAPTERS}, "
                f"of {self.shortest:g} s or more each, and {why}. The ffmetadata format has no such rule."
            )
        lines = [f"{clock(each.start, 0):0>5} {_escape_for_youtube(each.title)}\n" for each in chapters]
        save_text(path, "".join(lines))


@dataclass
class FfMetadata:
    """Chapters that FFmpeg can put into an MP4 or MKV file."""

    shortest: float = 0.0
    """Seconds. A shorter section is joined to a neighbour."""

    extensions = (".ffmetadata", ".ffmeta")

    def __post_init__(self) -> None:
        if not self.shortest >= 0:
            raise ValueError("shortest must be 0 or more")

    def write(self, result: Result, path: Path) -> None:
        lines = [";FFMETADATA1", _title_line(result.video.title)]
        for chapter in _without_short_ones(sections_of(result), self.shortest):
            times = [f"START={round(chapter.start * 1000)}", f"END={round(chapter.end * 1000)}"]
            lines += ["", "[CHAPTER]", "TIMEBASE=1/1000", *times, _title_line(chapter.title)]
        save_text(path, "\n".join(lines) + "\n")


def _without_short_ones(sections: Sequence[Section], shortest: float) -> list[Section]:
    """The sections, with each short one joined to a neighbour. The longer of the two gives the title."""
    joined: list[Section] = []
    for section in sections:
        while joined and _are_one(joined[-1], section, shortest, is_last=section.end == sections[-1].end):
            earlier = joined.pop()
            section = replace(max(earlier, section, key=_seconds), start=earlier.start, end=section.end)
        joined.append(section)
    return joined


def _are_one(earlier: Section, section: Section, shortest: float, is_last: bool) -> bool:
    is_short = _seconds(earlier) < shortest or (is_last and _seconds(section) < shortest)
    return is_short or earlier.title == section.title


def _seconds(section: Section) -> float:
    return section.end - section.start


def _escape_for_youtube(title: str) -> str:
    """Replace angle brackets, which YouTube refuses, and the colon in a time, which starts a chapter."""
    return re.sub(r"(?<=\d):(?=\d)", "\N{RATIO}", one_line(title)).replace("<", "‹").replace(">", "›")


def _title_line(title: str) -> str:
    text = one_line(title)
    # FFmpeg joins a line that ends in a backslash to the next one, even if the backslash is escaped.
    return "title=" + re.sub(r"[=;#\\]", r"\\\g<0>", text) + " " * text.endswith("\\")

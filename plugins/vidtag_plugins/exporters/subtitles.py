"""Subtitles that name the tags that are seen, said and written."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

from vidtag import Result, TagResult
from vidtag_plugins.exporters.common import (
    KINDS,
    READING_SECONDS,
    PlaceExporter,
    kind_of,
    one_line,
    save_text,
)

# Players show neither mark. They keep the `captions` text source from reading these files as speech.
VTT_MARK = "NOTE Written by vidtag. These cues name tags, and are not speech."
SRT_MARK = " \t \t"  # SRT has no comments, so this ends the first line of times

ROW_LABELS = {"seen": "", "said": "Said: ", "written": "Written: "}
"""A cue has a row for each kind of evidence, which starts with this."""


@dataclass(frozen=True)
class _Cue:
    start: int
    end: int
    """In milliseconds, as `start` is."""
    text: str


@dataclass
class _Subtitles(PlaceExporter):
    most_suggested: int = 3
    """The most suggested tags that a row names, after the video's own."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.most_suggested < 0:
            raise ValueError("most_suggested must be 0 or more")

    def _cues(self, result: Result) -> Iterator[_Cue]:
        """Cues never overlap, as many players show only one at a time."""
        for text, run in groupby(self._stretches(result), key=lambda cue: cue.text):
            cues = list(run)
            if text:
                yield _Cue(cues[0].start, cues[-1].end, text)

    def _stretches(self, result: Result) -> Iterator[_Cue]:
        changes: defaultdict[int, list[tuple[str, int, int]]] = defaultdict(list)
        for number, tag in enumerate(result.tags):
            for place in self.places(tag):
                kind = kind_of(place)
                until = place.end if kind == "seen" else max(place.end, place.start + READING_SECONDS)
                changes[round(max(0, place.start) * 1000)].append((kind, number, 1))
                changes[round(until * 1000)].append((kind, number, -1))
        showing: dict[str, Counter[int]] = {kind: Counter() for kind in KINDS}
        for start, end in pairwise(sorted(changes)):
            for kind, number, change in changes[start]:
                showing[kind] += Counter({number: change})
            rows = (self._row(kind, [result.tags[n] for n in sorted(showing[kind])]) for kind in KINDS)
            yield _Cue(start, end, "\n".join(filter(None, rows)))

    def _row(self, kind: str, tags: list[TagResult]) -> str:
        own = [tag for tag in tags if tag.origin == "video"]
        names = ", ".join(one_line(tag.tag) for tag in [*own, *tags[len(own) :][: self.most_suggested]])
        return names and ROW_LABELS[kind] + names


@dataclass
class WebVtt(_Subtitles):
    """WebVTT subtitles that name what is seen, said and written."""

    extensions = (".vtt",)

    def write(self, result: Result, path: Path) -> None:
        cues = (f"{_times(cue, '.')}\n{html.escape(cue.text, quote=False)}\n" for cue in self._cues(result))
        save_text(path, "\n".join(["WEBVTT\n", f"{VTT_MARK}\n", *cues]))


@dataclass
class SubRip(_Subtitles):
    """SRT subtitles that name what is seen, said and written."""

    extensions = (".srt",)

    def write(self, result: Result, path: Path) -> None:
        blocks = []
        for number, cue in enumerate(self._cues(result), 1):
            mark = SRT_MARK if number == 1 else ""
            blocks.append(f"{number}\n{_times(cue, ',')}{mark}\n{_inert(cue.text)}\n\n")
        save_text(path, "".join(blocks))


def _inert(text: str) -> str:
    """SRT has no escapes, so an invisible character breaks up whatever a player would take for markup."""
    return re.sub(r"[<{\\]|&(?=#?\w+;)|--(?=>)", "\\g<0>\N{WORD JOINER}", text)


def _times(cue: _Cue, point: str) -> str:
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}"
        for ms in (cue.start, cue.end)
    )

"""Subtitles that name what is on screen."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

from vidtag import Result
from vidtag_plugins.exporters.common import one_line, save_text

# Players show neither mark. They keep the `captions` text source from reading these files as speech.
VTT_MARK = "NOTE Written by vidtag. These cues name tags, and are not speech."
SRT_MARK = "\N{WORD JOINER}" * 2  # SRT has no comments, so this ends the first cue's text


@dataclass(frozen=True)
class _Cue:
    start: int
    end: int
    """In milliseconds, as `start` is."""
    text: str


@dataclass
class _Subtitles:
    most_suggested: int = 3
    """The most suggested tags that a cue names, after the video's own."""

    def __post_init__(self) -> None:
        if self.most_suggested < 0:
            raise ValueError("most_suggested must be 0 or more")

    def _cues(self, result: Result) -> Iterator[_Cue]:
        """Cues never overlap, as many players show only one at a time."""
        for text, run in groupby(self._stretches(result), key=lambda cue: cue.text):
            cues = list(run)
            if text:
                yield _Cue(cues[0].start, cues[-1].end, text)

    def _stretches(self, result: Result) -> Iterator[_Cue]:
        changes: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for number, tag in enumerate(result.tags):
            for span in tag.spans:
                changes[round(span.start * 1000)].append((number, 1))
                changes[round(span.end * 1000)].append((number, -1))
        showing: Counter[int] = Counter()
        for start, end in pairwise(sorted(changes)):
            for number, change in changes[start]:
                showing += Counter({number: change})
            tags = [result.tags[number] for number in sorted(showing)]
            own = [tag for tag in tags if tag.origin == "video"]
            named = [*own, *tags[len(own) :][: self.most_suggested]]
            yield _Cue(start, end, ", ".join(one_line(tag.tag) for tag in named))


@dataclass
class WebVtt(_Subtitles):
    """WebVTT subtitles that name what is on screen."""

    extensions = (".vtt",)

    def write(self, result: Result, path: Path) -> None:
        cues = (f"{_times(cue, '.')}\n{html.escape(cue.text, quote=False)}\n" for cue in self._cues(result))
        save_text(path, "\n".join(["WEBVTT\n", f"{VTT_MARK}\n", *cues]))


@dataclass
class SubRip(_Subtitles):
    """SRT subtitles that name what is on screen."""

    extensions = (".srt",)

    def write(self, result: Result, path: Path) -> None:
        blocks = []
        for number, cue in enumerate(self._cues(result), 1):
            mark = SRT_MARK if number == 1 else ""
            blocks.append(f"{number}\n{_times(cue, ',')}\n{_inert(cue.text)}{mark}\n\n")
        save_text(path, "".join(blocks))


def _inert(text: str) -> str:
    """SRT has no escapes, so an invisible character breaks up whatever a player would take for markup."""
    return re.sub(r"[<{\\]|&(?=#?\w+;)|--(?=>)", "\\g<0>\N{WORD JOINER}", text)


def _times(cue: _Cue, point: str) -> str:
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}"
        for ms in (cue.start, cue.end)
    )

"""Exporters that cut the spans and mentions out of the video, with their sound."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vidtag import Footage, Result, Span, TagResult, VideoFacts, VidtagError, clock, progress, tag_key
from vidtag_plugins.exporters.clips.encoding import Cut, encode
from vidtag_plugins.exporters.common import (
    KINDS,
    CuttingExporter,
    Place,
    kind_of,
    one_line,
    warn_if_fetched,
)

NAME_BYTES = 60


class _Part(NamedTuple):
    """A time range of one video."""

    video: VideoFacts
    start: float
    end: float


@dataclass
class _VideoExporter(CuttingExporter):
    """The options and the encoding that `Clips` and `Reel` share."""

    tag: str | None = None
    """By default, all of the video's own tags that are found, or failing those, the suggestions."""
    suggestions: bool = False
    """Whether suggested tags count as well as the video's own."""
    crf: int = 18
    """H.264 quality, from 1 (best) to 51."""

    needs = ("sound",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.crf <= 51:
            raise ValueError("crf must be from 1 to 51")

    def write(self, result: Result, path: Path) -> None:
        self.write_all([result], path)

    def write_all(self, results: Sequence[Result], path: Path) -> None:
        files = self._files(results, path)
        seconds = sum(end - start for parts in files.values() for _, start, end in parts)
        if not seconds:
            what = f"The tag {self.tag!r} is never" if self.tag else "No tag is"
            raise VidtagError(
                f"{what} {self.kinds_in_words}, so there is nothing to cut. Choose a tag that is."
            )
        footage = {}
        for video in dict.fromkeys(part.video for parts in files.values() for part in parts):
            footage[video] = Footage.of(video)
            warn_if_fetched(video, footage[video].has_sound)
        with progress("Cutting", seconds) as advance:
            for file, parts in files.items():
                cuts = [Cut(footage[video], start, end) for video, start, end in parts]
                encode(cuts, file, self.crf, advance)

    def _files(self, results: Sequence[Result], path: Path) -> dict[Path, list[_Part]]:
        """Each file to write, with the parts of videos that go into it."""
        raise NotImplementedError

    def _tags_to_cut(self, result: Result) -> list[TagResult]:
        if self.tag is not None:
            return [tag for tag in result.tags if tag_key(tag.tag) == tag_key(self.tag)]
        own = [tag for tag in result.tags if tag.origin == "video" and self.places(tag)]
        return own + (result.suggested if self.suggestions or not own else [])


@dataclass
class Clips(_VideoExporter):
    """A folder with an MP4 file for each place where a tag is seen, said or written."""

    extensions = ("/",)
    folder = True

    def file_names(self, results: Sequence[Result]) -> list[str]:
        return [file.name for file in self._files(results, Path())]

    def _files(self, results: Sequence[Result], path: Path) -> dict[Path, list[_Part]]:
        files, taken = {}, set()
        for result in results:
            stem = _for_file_name(Path(result.video.path or result.video.source).stem)
            for tag in self._tags_to_cut(result):
                places = self.places(tag)
                for span in self.ranges_to_cut(places, result.video.duration):
                    name = f"{_for_file_name(tag.tag)}_{stem}_{_time_for_file_name(span.start)}"
                    name += _kinds_for_file_name(places, span)
                    while name.casefold() in taken:
                        name += "_"
                    taken.add(name.casefold())
                    files[path / f"{name}.mp4"] = [_Part(result.video, span.start, span.end)]
        return files


@dataclass
class Reel(_VideoExporter):
    """One MP4 file with those places one after another."""

    extensions = (".mp4",)

    def _files(self, results: Sequence[Result], path: Path) -> dict[Path, list[_Part]]:
        parts = []
        for result in results:
            places = [place for tag in self._tags_to_cut(result) for place in self.places(tag)]
            spans = self.ranges_to_cut(places, result.video.duration)
            parts += [_Part(result.video, span.start, span.end) for span in spans]
        return {path: parts}


def _kinds_for_file_name(places: Sequence[Place], clip: Span) -> str:
    """Such as "_said" or "_seen-written". A clip in which the tag is only seen gets nothing."""
    held = {kind_of(place) for place in places if place.start <= clip.end and place.end >= clip.start}
    return "" if held == {"seen"} else "_" + "-".join(kind for kind in KINDS if kind in held)


def _time_for_file_name(seconds: float) -> str:
    """A time without colons, such as 1h02m03.4s."""
    return re.sub(r"(\d+):(\d\d\.\d)$", r"\1m\2s", clock(seconds)).replace(":", "h")


def _for_file_name(text: str) -> str:
    """The text made safe for any file system and shell: of ASCII, only letters and digits are kept."""
    words = re.sub(r"[^0-9A-Za-z\x80-\U0010ffff]+", "-", one_line(text))
    storable = words.encode(sys.getfilesystemencoding(), "ignore")[:NAME_BYTES]
    return storable.decode(sys.getfilesystemencoding(), "ignore").strip("-") or "clip"

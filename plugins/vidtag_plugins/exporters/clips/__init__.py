"""Exporters that cut the spans out of the video, with their sound."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vidtag import Footage, Result, TagResult, VideoFacts, VidtagError, clock, merge_spans, progress, tag_key
from vidtag_plugins.exporters.clips.encoding import Cut, encode
from vidtag_plugins.exporters.common import one_line, warn_if_fetched

NAME_BYTES = 60


class _Part(NamedTuple):
    """A time range of one video."""

    video: VideoFacts
    start: float
    end: float


@dataclass
class _VideoExporter:
    """The options and the encoding that `Clips` and `Reel` share."""

    tag: str | None = None
    """By default, all of the video's own tags that are seen, or failing those, the suggestions."""
    suggestions: bool = False
    """Whether suggested tags count as well as the video's own."""
    crf: int = 18
    """H.264 quality, from 1 (best) to 51."""

    def __post_init__(self) -> None:
        if not 1 <= self.crf <= 51:
            raise ValueError("crf must be from 1 to 51")

    def write(self, result: Result, path: Path) -> None:
        self.write_all([result], path)

    def write_all(self, results: Sequence[Result], path: Path) -> None:
        files = self._files(results, path)
        seconds = sum(end - start for parts in files.values() for _, start, end in parts)
        if not seconds:
            what = f"The tag {self.tag!r} is never" if self.tag else "No tag is"
            raise VidtagError(f"{what} on screen, so there is nothing to cut. Choose a tag that is seen.")
        footage = {}
        for video in dict.fromkeys(part.video for parts in files.values() for part in parts):
            warn_if_fetched(video)
            footage[video] = Footage.of(video)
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
        return result.seen + (result.suggested if self.suggestions or not result.seen else [])


@dataclass
class Clips(_VideoExporter):
    """A folder with an MP4 file for each span."""

    extensions = ("/",)
    folder = True

    def file_names(self, results: Sequence[Result]) -> list[str]:
        return [file.name for file in self._files(results, Path())]

    def _files(self, results: Sequence[Result], path: Path) -> dict[Path, list[_Part]]:
        files, taken = {}, set()
        for result in results:
            stem = _for_file_name(Path(result.video.path or result.video.source).stem)
            for tag in self._tags_to_cut(result):
                for span in tag.spans:
                    name = f"{_for_file_name(tag.tag)}_{stem}_{_time_for_file_name(span.start)}"
                    while name.casefold() in taken:
                        name += "_"
                    taken.add(name.casefold())
                    files[path / f"{name}.mp4"] = [_Part(result.video, span.start, span.end)]
        return files


@dataclass
class Reel(_VideoExporter):
    """One MP4 file with the spans one after another."""

    extensions = (".mp4",)

    def _files(self, results: Sequence[Result], path: Path) -> dict[Path, list[_Part]]:
        parts = []
        for result in results:
            spans = [span for tag in self._tags_to_cut(result) for span in tag.spans]
            parts += [_Part(result.video, span.start, span.end) for span in merge_spans(spans)]
        return {path: parts}


def _time_for_file_name(seconds: float) -> str:
    """A time without colons, such as 1h02m03.4s."""
    return re.sub(r"(\d+):(\d\d\.\d)$", r"\1m\2s", clock(seconds)).replace(":", "h")


def _for_file_name(text: str) -> str:
    """The text made safe for any file system and shell: of ASCII, only letters and digits are kept."""
    words = re.sub(r"[^0-9A-Za-z\x80-\U0010ffff]+", "-", one_line(text))
    storable = words.encode(sys.getfilesystemencoding(), "ignore")[:NAME_BYTES]
    return storable.decode(sys.getfilesystemencoding(), "ignore").strip("-") or "clip"

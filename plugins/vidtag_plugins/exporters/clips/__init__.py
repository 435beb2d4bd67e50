"""The spans as video, with their sound."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from vidtag import Footage, Result, TagResult, VidtagError, clock, progress, tag_key
from vidtag_plugins.exporters.clips.encoding import Cut, encode
from vidtag_plugins.exporters.common import joined, one_line, warn_if_fetched

NAME_BYTES = 60


@dataclass
class _Spans:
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
        files = self._files(list(self._chosen(results)), path)
        seconds = sum(cut.end - cut.start for cuts in files.values() for cut in cuts)
        if not seconds:
            what = f"The tag {self.tag!r} is never" if self.tag else "No tag is"
            raise VidtagError(f"{what} on screen, so there is nothing to cut. Choose a tag that is seen.")
        with progress("Cutting", seconds) as advance:
            for file, cuts in files.items():
                encode(cuts, file, self.crf, advance)

    def _files(self, chosen: Sequence[tuple[Footage, list[TagResult]]], path: Path) -> dict[Path, list[Cut]]:
        raise NotImplementedError

    def _chosen(self, results: Sequence[Result]) -> Iterator[tuple[Footage, list[TagResult]]]:
        for result in results:
            tags = result.seen + (result.suggested if self.suggestions or not result.seen else [])
            if self.tag is not None:
                tags = [tag for tag in result.tags if tag.spans and tag_key(tag.tag) == tag_key(self.tag)]
            if tags:
                warn_if_fetched(result.video)
                yield Footage.of(result.video), tags


@dataclass
class Clips(_Spans):
    """A folder with an MP4 file for each span."""

    extensions = ("/",)
    folder = True

    def _files(self, chosen: Sequence[tuple[Footage, list[TagResult]]], path: Path) -> dict[Path, list[Cut]]:
        files, taken = {}, set()
        for footage, tags in chosen:
            for text, span in [(tag.tag, span) for tag in tags for span in tag.spans]:
                time = re.sub(r"(\d+):(\d\d\.\d)$", r"\1m\2s", clock(span.start)).replace(":", "h")
                name = f"{_for_file_name(text)}_{_for_file_name(footage.path.stem)}_{time}"
                while name.casefold() in taken:
                    name += "_"
                taken.add(name.casefold())
                files[path / f"{name}.mp4"] = [Cut(footage, span.start, span.end)]
        return files


@dataclass
class Reel(_Spans):
    """One MP4 file with the spans one after another."""

    extensions = (".mp4",)

    def _files(self, chosen: Sequence[tuple[Footage, list[TagResult]]], path: Path) -> dict[Path, list[Cut]]:
        stretches = [
            (footage, joined(span for tag in tags for span in tag.spans)) for footage, tags in chosen
        ]
        return {path: [Cut(footage, *stretch) for footage, parts in stretches for stretch in parts]}


def _for_file_name(text: str) -> str:
    """Safe on every system, and in a shell: of ASCII, only letters and digits are kept."""
    words = re.sub(r"[^0-9A-Za-z\x80-\U0010ffff]+", "-", one_line(text))
    storable = words.encode(sys.getfilesystemencoding(), "ignore")[:NAME_BYTES]
    return storable.decode(sys.getfilesystemencoding(), "ignore").strip("-") or "clip"

"""The wrapper around a text source."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from vidtag.core.media import Video
from vidtag.core.protocols import SupportsFiles, SupportsSpokenLanguage, TextSource
from vidtag.core.timed_text import Line, TextKind, TimedText, Word
from vidtag.plugins.guard import Guarded
from vidtag.plugins.registry import PluginInfo


class CheckedTextSource(Guarded):
    def __init__(self, plugin: object, info: PluginInfo, options: Mapping[str, Any], fresh: bool) -> None:
        super().__init__(plugin, info, options, fresh)
        self.name = info.name
        self.kind: TextKind = self._optional("kind", "said")
        if self.kind not in get_args(TextKind):
            raise self.misbehaved(f"has the kind {self.kind!r}, not one of {get_args(TextKind)}")

    @property
    def fallback(self) -> bool:
        return self._optional("fallback", False)

    @property
    def samples_pictures(self) -> bool:
        return self._optional("samples_pictures", False)

    @property
    def detects_language(self) -> bool:
        return self.plugin_has(SupportsSpokenLanguage)

    def detect_language(self, video: Video) -> str | None:
        return self.plugin_as(SupportsSpokenLanguage).spoken_language(video)

    def list_files(self, video: Video) -> list[Path]:
        """The files that it reads besides the video."""
        if not self.plugin_has(SupportsFiles):
            return []
        return [Path(path) for path in self.plugin_as(SupportsFiles).files(video)]

    def read(self, video: Video, spoken_language: Callable[[], str | None]) -> TimedText | None:
        """The plugin's text, with its lines in time order and in plain numbers."""
        text = self.plugin_as(TextSource).read(video, spoken_language)
        if text is None:
            return None
        if not isinstance(text, TimedText):
            raise self.misbehaved(f"returned {type(text).__name__}, not vidtag.TimedText or None")
        lines = sorted(map(self._checked_line, text.lines), key=lambda line: line.start)
        return replace(text, lines=tuple(lines))

    def _checked_line(self, line: Line) -> Line:
        if not (isinstance(line, Line) and all(isinstance(word, Word) for word in line.words)):
            raise self.misbehaved("returned lines or words that are not vidtag.Line and vidtag.Word")
        box = None if line.box is None else tuple(map(float, line.box))
        if box is not None and len(box) != 4:
            raise self.misbehaved("returned a box that is not left, top, right and bottom")
        words = tuple(Word(*self._checked_fields(word)) for word in line.words)
        return Line(*self._checked_fields(line), words, box)

    def _checked_fields(self, timed: Line | Word) -> tuple[str, float, float, float]:
        self._finite_array([timed.start, timed.end, timed.confidence], "read")
        if not (isinstance(timed.text, str) and timed.start <= timed.end and 0 <= timed.confidence <= 1):
            raise self.misbehaved(
                "returned text that is no string, ends before it starts, or has a confidence outside 0 to 1"
            )
        storable = timed.text.encode(errors="replace").decode()
        return storable, float(timed.start), float(timed.end), float(timed.confidence)

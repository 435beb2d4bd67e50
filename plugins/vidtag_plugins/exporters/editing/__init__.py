"""Timelines for video editors, with the tags as markers."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

from vidtag import Result, VidtagError
from vidtag_plugins.exporters.common import CuttingExporter, save_text
from vidtag_plugins.exporters.editing.building import build_timeline


@dataclass
class _TimelineExporter(CuttingExporter):
    """The options and the writing that all the timeline formats share."""

    cut: bool = False
    """Whether to lay out only the marked places, and not the whole video. Any `pad` implies it."""
    suggestions: bool = True
    """Whether suggested tags count too."""
    writer: ClassVar[str]
    """The module that writes the format. It is imported late, as OpenTimelineIO may be missing."""

    def write(self, result: Result, path: Path) -> None:
        self.write_all([result], path)

    def write_all(self, results: Sequence[Result], path: Path) -> None:
        timeline = build_timeline(results, self, self.cut or self.pad > 0, self.suggestions)
        save_text(path, import_module(f"{__name__}.{self.writer}").to_text(timeline))


@dataclass
class Otio(_TimelineExporter):
    """An OpenTimelineIO timeline with the tags as markers."""

    extensions = (".otio",)
    writer = "otio"


@dataclass
class Edl(_TimelineExporter):
    """A CMX 3600 edit decision list with the tags as locators."""

    extensions = (".edl",)
    writer = "edl"


@dataclass
class Xmeml(_TimelineExporter):
    """Final Cut Pro 7 XML, for Premiere and Resolve, with the tags as markers."""

    extensions = (".xml",)
    writer = "xmeml"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (find_spec("opentimelineio") and find_spec("otio_fcp_adapter")):
            raise VidtagError(
                "Final Cut Pro 7 XML needs OpenTimelineIO, which vidtag installs only where it has a wheel. "
                "Use .otio, .edl or .fcpxml, or build it: pip install otio-fcp-adapter"
            )


@dataclass
class Fcpxml(_TimelineExporter):
    """Final Cut Pro XML with the tags as markers and keyword ranges."""

    extensions = (".fcpxml",)
    writer = "fcpxml"

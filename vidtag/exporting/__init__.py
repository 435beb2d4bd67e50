"""From results to files: choosing the exporters, checking the paths first, and writing safely."""

from vidtag.exporting.outputs import Exports, export
from vidtag.exporting.paths import check_output, video_inputs

__all__ = ["Exports", "check_output", "export", "video_inputs"]

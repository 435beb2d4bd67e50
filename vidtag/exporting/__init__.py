"""Writing results, reports and photo tags to files or standard output."""

from vidtag.exporting.paths import check_output, video_inputs
from vidtag.exporting.results import ResultOutputs

__all__ = ["ResultOutputs", "check_output", "video_inputs"]

"""A result in the shape of Google Video Intelligence's reply to LABEL_DETECTION and SHOT_CHANGE_DETECTION."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from vidtag import Result, TagResult
from vidtag_plugins.exporters.common import save_text


@dataclass
class VideoIntelligence:
    """Google Video Intelligence's JSON, with labels for the video, its shots and its keyframes."""

    extensions = (".google.json",)

    def write(self, result: Result, path: Path) -> None:
        self.write_all([result], path)

    def write_all(self, results: Sequence[Result], path: Path) -> None:
        reply = {"annotationResults": [_Annotator(result).annotations() for result in results]}
        save_text(path, json.dumps(reply, indent=1, ensure_ascii=False) + "\n")


class _Annotator:
    """Builds the annotations of one video."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.tags = [tag for tag in result.tags if tag.spans]
        self.cuts = [shot.start for shot in result.shots]
        # A confidence is between 0 and 1, so scores of other scales become shares of the highest.
        self.highest_score = max([1.0, *(span.score for tag in self.tags for span in tag.spans)])

    def annotations(self) -> dict[str, Any]:
        video = self.result.video
        return {
            "inputUri": video.source,
            "segment": _segment(0, video.duration),
            "segmentLabelAnnotations": [
                _label(tag, segments=[self._video_segment(tag)]) for tag in self.tags
            ],
            "shotLabelAnnotations": [_label(tag, segments=self._shot_segments(tag)) for tag in self.tags],
            "frameLabelAnnotations": [_label(tag, frames=self._frame_labels(tag)) for tag in self.tags],
            "shotAnnotations": [_segment(shot.start, shot.end) for shot in self.result.shots],
        }

    def _video_segment(self, tag: TagResult) -> dict[str, Any]:
        best = max(span.score for span in tag.spans)
        return {"segment": _segment(0, self.result.video.duration), "confidence": self._confidence(best)}

    def _shot_segments(self, tag: TagResult) -> list[dict[str, Any]]:
        """Each span, divided at the cuts within it."""
        segments = []
        for span in tag.spans:
            cuts = self.cuts[bisect_right(self.cuts, span.start) : bisect_left(self.cuts, span.end)]
            for start, end in pairwise([span.start, *cuts, span.end]):
                segments.append({"segment": _segment(start, end), "confidence": self._confidence(span.score)})
        return segments

    def _frame_labels(self, tag: TagResult) -> list[dict[str, Any]]:
        edges = [time for span in tag.spans for time in (span.start, span.end)]
        scored = sorted((self.result.keyframes[row].time, score) for row, score in tag.scores.items())
        return [
            {"timeOffset": _offset(time), "confidence": self._confidence(score)}
            for time, score in scored
            if bisect_right(edges, time) % 2  # within a span
        ]

    def _confidence(self, score: float) -> float:
        return round(min(1, max(0, score / self.highest_score)), 4)


def _label(tag: TagResult, **places: list[dict[str, Any]]) -> dict[str, Any]:
    return {"entity": {"description": tag.tag}, **places}


def _segment(start: float, end: float) -> dict[str, str]:
    return {"startTimeOffset": _offset(start), "endTimeOffset": _offset(end)}


def _offset(seconds: float) -> str:
    return f"{seconds:.6f}s"

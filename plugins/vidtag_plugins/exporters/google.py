"""A result in the shape of Google Video Intelligence's reply: its labels, shots and text on screen.

What is said is left out. The format's field for speech is a whole transcript, with times only for each word.
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from vidtag import Mention, Result, TagResult, merge_spans
from vidtag_plugins.exporters.common import save_text


@dataclass
class VideoIntelligence:
    """Google Video Intelligence's JSON, with labels for what is seen, and text for what is written."""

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
            "textAnnotations": self._texts(),
        }

    def _texts(self) -> list[dict[str, Any]]:
        """Each quotation of text on screen once, although several tags may be written in it."""
        written = [m for tag in self.result.tags for m in tag.mentions if m.kind == "written" and m.text]
        by_text: dict[str, list[Mention]] = {}
        for mention in sorted(written, key=lambda mention: mention.start):
            by_text.setdefault(mention.text, []).append(mention)
        return [
            {
                "text": text,
                "segments": [
                    {"segment": _segment(mention.start, mention.end), "confidence": round(mention.score, 4)}
                    for mention in merge_spans(mentions)
                ],
            }
            for text, mentions in by_text.items()
        ]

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

"""A folder of labelled talks, localized once, for the scripts that fit suggestions and sections."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import vidtag
from vidtag.core.analysis import Analysis
from vidtag.scoring.suggesting.suggester import Suggester


@dataclass(frozen=True)
class Talk:
    name: str
    labels: dict[str, Any]
    """Its entry in truth.json."""
    video: vidtag.Video
    result: vidtag.Result
    analysis: Analysis
    suggester: Suggester


def read_talks(folder: Path, localizer: vidtag.Localizer) -> list[Talk]:
    talks = []
    for name, labels in json.loads((folder / "truth.json").read_text("utf-8")).items():
        video = localizer.fetch(folder / name, labels["tags"])
        result, analysis = localizer.run(video)
        suggester = localizer.suggester(video, analysis, localizer.vocabulary)
        talks.append(Talk(name, labels, video, result, analysis, suggester))
    return talks

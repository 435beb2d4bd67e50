"""Checks on what sources, detectors, filters and indexes return, so that a wrong answer names its plugin."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.core.collection import Block, Neighbours
from vidtag.core.frame import Frame, Transition
from vidtag.core.media import Video
from vidtag.core.tags import Tag
from vidtag.plugins.guard import Guarded


class CheckedSource(Guarded):
    def fetch(self, source: str) -> Video:
        video = self._member("fetch")(source)
        if not isinstance(video, Video) or not isinstance(video.path, str | Path):
            raise self.misbehaved("did not return a vidtag.Video with a path from fetch")
        if not isinstance(video.tags, tuple | list) or not all(isinstance(tag, str) for tag in video.tags):
            raise self.misbehaved("returned a video whose tags are not a tuple of strings")
        return replace(video, path=Path(video.path))


class CheckedDetector(Guarded):
    def detect(self, frames: Iterator[Frame]) -> Iterator[Transition]:
        answer = self._member("detect")(frames)
        for transition in answer if isinstance(answer, Iterable) else [answer]:
            if not isinstance(transition, Transition):
                raise self.misbehaved(f"gave {type(transition).__name__}, not vidtag.Transition")
            self._numbers([transition.start, transition.end or 0], "detect")
            yield transition


class CheckedFilter(Guarded):
    def filter(self, tags: Sequence[Tag], video: Video | None) -> list[Tag]:
        answer = self._member("filter")(list(tags), video)
        judged = list(answer) if isinstance(answer, Iterable) else [answer]
        if [isinstance(tag, Tag) and tag.text for tag in judged] != [tag.text for tag in tags]:
            raise self.misbehaved("did not return each tag that it was given, in order")
        return judged


class CheckedIndex(Guarded):
    _size = 0

    def fit(self, block: Block) -> "CheckedIndex":
        self._size = len(block.vectors)
        self._member("fit")(block)
        return self

    def search(self, vectors: Floats, k: int) -> Neighbours:
        found = self._member("search")(vectors, k)
        if not (isinstance(found, Neighbours) and are_rows(found.rows, len(vectors), self._size)):
            raise self.misbehaved("did not return vidtag.Neighbours with rows of its block for each query")
        if not found.rows.shape == np.shape(found.distances) == (len(vectors), k):
            raise self.misbehaved(
                f"did not return {len(vectors)} x {k} rows and distances, padded if need be"
            )
        self._numbers(np.where(found.rows >= 0, found.distances, 0), "search")
        return found


CHECKED: dict[str, type[Guarded]] = {
    "source": CheckedSource,
    "detector": CheckedDetector,
    "filter": CheckedFilter,
    "index": CheckedIndex,
}


def are_rows(rows: Any, queries: int, size: int) -> bool:
    """Whether it is a table that gives each query row numbers below `size`, or -1."""
    is_table = isinstance(rows, np.ndarray) and rows.ndim == 2 and rows.dtype.kind == "i"
    return is_table and len(rows) == queries and rows.min(initial=-1) >= -1 and rows.max(initial=-1) < size

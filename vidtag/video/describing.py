"""Turns a video's keyframes into thumbnails and vectors, as they arrive."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from vidtag.core.arrays import Image
from vidtag.core.collection import Block
from vidtag.inputs.photos import to_jpeg
from vidtag.plugins.checked import CheckedExtractor
from vidtag.support.parallel import in_parallel
from vidtag.video.repeats import RecentPictures


class Description(NamedTuple):
    thumbnail: bytes
    blocks: dict[str, Block]
    """Of one row each, by the name of the extractor."""


class _Showing(NamedTuple):
    picture: Image
    number: int
    """Equal for the pictures that look the same."""
    is_first: bool


class Describer:
    """Describes the pictures of one video. One that it has seen before gets the earlier one's vectors."""

    def __init__(self, extractors: Sequence[CheckedExtractor], thumbnail_side: int) -> None:
        self._extractors, self._thumbnail_side = extractors, thumbnail_side
        self._batch_size = min((extractor.batch_size for extractor in extractors), default=1)
        self._recent = RecentPictures()
        self._blocks: list[dict[str, Block]] = []

    def describe(self, pictures: Iterable[Image]) -> list[Description]:
        showings = (_Showing(picture, *self._recent.identify(picture)) for picture in pictures)
        descriptions = []
        for thumbnails, blocks in in_parallel(self._describe_batch, self._batches(showings)):
            self._blocks += blocks
            descriptions += [Description(jpeg, self._blocks[number]) for jpeg, number in thumbnails]
        return descriptions

    def _batches(self, showings: Iterator[_Showing]) -> Iterator[list[_Showing]]:
        while batch := list(islice(showings, self._batch_size)):
            yield batch

    def _describe_batch(
        self, batch: list[_Showing]
    ) -> tuple[list[tuple[bytes, int]], list[dict[str, Block]]]:
        """Each picture's thumbnail and number, and the blocks of those that are new."""
        thumbnails = [(to_jpeg(showing.picture, self._thumbnail_side), showing.number) for showing in batch]
        if not (new := [showing.picture for showing in batch if showing.is_first]):
            return thumbnails, []
        blocks = {extractor.name: extractor.describe(new) for extractor in self._extractors}
        rows = np.arange(len(new))[:, None]
        return thumbnails, [{name: block.take(row) for name, block in blocks.items()} for row in rows]

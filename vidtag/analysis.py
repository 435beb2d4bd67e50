"""All that is known of a video before any tag. It is what gets cached, indexed and sent between machines."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidtag.arrays import Image
from vidtag.cache import Cache, cache_key
from vidtag.collection import Block, Collection
from vidtag.engine import Engine
from vidtag.features import Extractor
from vidtag.files import fingerprint
from vidtag.hashing import content_hash
from vidtag.parallel import batches, in_parallel
from vidtag.photos import load_image, to_jpeg
from vidtag.result import Keyframe, Shot, VideoFacts

THUMBNAIL_SIDE = 384
DECODING_VERSION = 3
"""Part of each cached analysis's key. Raise it when a file would get other times or pictures."""


@dataclass(frozen=True)
class Timeline:
    """What one pass over a video's frames finds."""

    duration: float
    shots: tuple[Shot, ...]
    keyframes: tuple[Keyframe, ...]
    frame_rate: float | None = None
    width: int | None = None
    height: int | None = None
    timecode: str | None = None
    damage: str | None = None
    """A sentence on where and why decoding stopped, if it did not reach the end."""
    picture_start: float = 0.0
    """The seconds on the player's clock at which the first frame shows."""


@dataclass(frozen=True, eq=False)
class Analysis:
    fingerprint: str
    timeline: Timeline
    blocks: Mapping[str, Block]
    thumbnails: Sequence[bytes]
    sha256: str = ""
    """Of the whole file."""

    def collection(self, tags: Sequence[str] = ()) -> Collection:
        """The keyframes, each carrying `tags`."""
        keyframes = self.timeline.keyframes
        return Collection(
            ids=[f"{self.fingerprint}@{keyframe.time}" for keyframe in keyframes],
            blocks=self.blocks,
            tags=[tuple(tags)] * len(keyframes),
            videos=[self.fingerprint] * len(keyframes),
            shots=np.array([keyframe.shot for keyframe in keyframes], dtype=np.intp),
            times=np.array([keyframe.time for keyframe in keyframes]),
        )

    def completed(self, extractors: Sequence[Extractor]) -> Analysis:
        """With the blocks of the extractors that had to learn from photos first, from the thumbnails."""
        blocks = dict(self.blocks)
        for extractor in extractors:
            if extractor.learns:
                groups = batches(self.thumbnails, extractor.batch_size)
                images = ([load_image(thumbnail) for thumbnail in group] for group in groups)
                blocks[extractor.name] = Block.joined(list(in_parallel(extractor.describe, images)))
        return replace(self, blocks={extractor.name: blocks[extractor.name] for extractor in extractors})

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        facts = {
            "fingerprint": self.fingerprint,
            "sha256": self.sha256,
            "timeline": asdict(self.timeline),
            "blocks": [[name, block.metric, block.model, block.boxes] for name, block in self.blocks.items()],
            "thumbnail_sizes": [len(thumbnail) for thumbnail in self.thumbnails],
        }
        arrays: dict[str, NDArray[Any]] = {
            "facts": np.frombuffer(json.dumps(facts).encode(), np.uint8),
            "thumbnails": np.frombuffer(b"".join(self.thumbnails), np.uint8),
        }
        for number, block in enumerate(self.blocks.values()):
            arrays[f"vectors{number}"] = block.vectors
            if block.regions is not None:
                arrays[f"regions{number}"] = block.regions
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Analysis:
        facts = json.loads(arrays["facts"].tobytes())
        timeline = facts["timeline"]
        timeline["shots"] = tuple(Shot(**shot) for shot in timeline["shots"])
        timeline["keyframes"] = tuple(Keyframe(**keyframe) for keyframe in timeline["keyframes"])
        blocks = {
            name: Block(
                arrays[f"vectors{n}"], metric, model, arrays.get(f"regions{n}"), tuple(map(tuple, boxes))
            )
            for n, (name, metric, model, boxes) in enumerate(facts["blocks"])
        }
        offsets = pairwise(accumulate(facts["thumbnail_sizes"], initial=0))
        thumbnails = [arrays["thumbnails"][start:end].tobytes() for start, end in offsets]
        return cls(facts["fingerprint"], Timeline(**timeline), blocks, thumbnails, facts.get("sha256", ""))


def analyse(engine: Engine, path: Path) -> Analysis:
    """The file's analysis, from the cache or from one decode that feeds the extractors as it goes."""
    detector = engine.build("detector", str(engine.choices.detector))
    extractors = [extractor for extractor in engine.extractors if not extractor.learns]
    sha256, cache = content_hash(path), Cache("analyses")
    key = cache_key(DECODING_VERSION, sha256, detector, [e.key for e in extractors], engine.settings.fast)
    if not engine.settings.fresh and (arrays := cache.load_arrays(key)):
        return Analysis.from_arrays(arrays)

    from vidtag.video.scan import Scan

    def describe(images: list[Image]) -> tuple[list[bytes], list[Block]]:
        return [to_jpeg(image, THUMBNAIL_SIDE) for image in images], [e.describe(images) for e in extractors]

    scan = Scan(path, detector, fast=engine.settings.fast)
    size = min((extractor.batch_size for extractor in extractors), default=1)
    parts = list(in_parallel(describe, _grouped(iter(scan), size)))
    blocks = {e.name: Block.joined([part[n] for _, part in parts]) for n, e in enumerate(extractors)}
    thumbnails = [jpeg for jpegs, _ in parts for jpeg in jpegs]
    analysis = Analysis(fingerprint(path), scan.timeline, blocks, thumbnails, sha256)
    del parts
    cache.save_arrays(key, analysis.to_arrays())
    cache.put(cache_key(sha256, analysis.timeline.keyframes), key.encode())
    return analysis


def cached_thumbnails(video: VideoFacts, keyframes: tuple[Keyframe, ...]) -> Sequence[bytes]:
    """The thumbnails of the analysis that chose these keyframes, or none if it is no longer cached."""
    cache = Cache("analyses")
    key = cache.get(cache_key(video.sha256 or video.fingerprint, keyframes))
    arrays = key and cache.load_arrays(key.decode())
    return Analysis.from_arrays(arrays).thumbnails if arrays else ()


def _grouped(images: Iterator[Image], size: int) -> Iterator[list[Image]]:
    while group := list(islice(images, size)):
        yield group

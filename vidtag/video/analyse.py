"""From a video file to its `Analysis`, through the cache."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from vidtag.core.analysis import Analysis
from vidtag.core.arrays import Image
from vidtag.core.collection import Block
from vidtag.core.result import Keyframe, VideoFacts
from vidtag.inputs.photos import load_image, to_jpeg
from vidtag.plugins.checked import CheckedExtractor
from vidtag.plugins.engine import Engine
from vidtag.support.cache import Cache, cache_key
from vidtag.support.files import fingerprint
from vidtag.support.hashing import content_hash
from vidtag.support.parallel import batches, in_parallel

THUMBNAIL_SIDE = 384
DECODING_VERSION = 3
"""Part of each cached analysis's key. Raise it when a file would get other times or pictures."""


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


def with_learned_blocks(analysis: Analysis, extractors: Sequence[CheckedExtractor]) -> Analysis:
    """Adds the blocks of the extractors that had to learn from photos first. They describe the thumbnails."""
    blocks = {}
    for extractor in extractors:
        if extractor.learns:
            groups = batches(analysis.thumbnails, extractor.batch_size)
            images = ([load_image(thumbnail) for thumbnail in group] for group in groups)
            blocks[extractor.name] = Block.joined(list(in_parallel(extractor.describe, images)))
        else:
            blocks[extractor.name] = analysis.blocks[extractor.name]
    return replace(analysis, blocks=blocks)


def cached_thumbnails(video: VideoFacts, keyframes: tuple[Keyframe, ...]) -> Sequence[bytes]:
    """The thumbnails of the analysis that chose these keyframes, or none if it is no longer cached."""
    cache = Cache("analyses")
    key = cache.get(cache_key(video.sha256 or video.fingerprint, keyframes))
    arrays = key and cache.load_arrays(key.decode())
    return Analysis.from_arrays(arrays).thumbnails if arrays else ()


def _grouped(images: Iterator[Image], size: int) -> Iterator[list[Image]]:
    while group := list(islice(images, size)):
        yield group

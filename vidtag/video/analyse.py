"""From a video file to its `Analysis`, through the cache."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from vidtag.core.analysis import Analysis, Timeline
from vidtag.core.arrays import Floats, Image
from vidtag.core.collection import Block
from vidtag.core.result import Keyframe, VideoFacts
from vidtag.inputs.photos import load_image
from vidtag.plugins.checked import CheckedExtractor
from vidtag.plugins.engine import Engine
from vidtag.support.cache import Cache, cache_key
from vidtag.support.files import fingerprint
from vidtag.support.hashing import content_hash
from vidtag.support.memory import release_freed_memory
from vidtag.support.parallel import batches, in_parallel
from vidtag.support.progress import progress
from vidtag.video.describing import Describer, Description
from vidtag.video.edges import with_edges
from vidtag.video.shared_decode import SharedDecode

if TYPE_CHECKING:
    from vidtag.video.scan import Scan

THUMBNAIL_SIDE = 384
DECODING_VERSION = 5
"""Part of each cached analysis's key. Raise it when a file would get other times or pictures."""


def analyse(engine: Engine, path: Path, shared: SharedDecode | None = None) -> Analysis:
    """The file's analysis, from the cache or from a decode that feeds the extractors as it goes."""
    detector = engine.build("detector", str(engine.choices.detector))
    extractors = [extractor for extractor in engine.extractors if not extractor.learns]
    sha256, cache = content_hash(path), Cache("analyses")
    fast = engine.settings.fast
    # Only a model that reads text has vectors that follow what a tag could name.
    edge_model = None if fast else next((e for e in extractors if e.reads_text), None)
    models = [e.key for e in extractors], edge_model and edge_model.profile.twin_cosine
    key = cache_key(DECODING_VERSION, sha256, detector, models, fast)
    if not engine.settings.fresh and (arrays := cache.load_arrays(key)):
        return Analysis.from_arrays(arrays)

    from vidtag.video.scan import Scan

    scan, describer = Scan(path, detector, fast, shared), Describer(extractors, THUMBNAIL_SIDE)
    descriptions = describer.describe(scan)
    timeline = scan.timeline
    if edge_model and scan.unsure_starts:
        timeline, descriptions = _look_between_keyframes(scan, descriptions, describer, edge_model)
    release_freed_memory()
    blocks = {e.name: Block.joined([each.blocks[e.name] for each in descriptions]) for e in extractors}
    thumbnails = [each.thumbnail for each in descriptions]
    analysis = Analysis(fingerprint(path), timeline, blocks, thumbnails, sha256)
    del descriptions, describer
    release_freed_memory()
    cache.save_arrays(key, analysis.to_arrays())
    cache.put(cache_key(sha256, analysis.timeline.keyframes), key.encode())
    return analysis


def _look_between_keyframes(
    scan: Scan, descriptions: list[Description], describer: Describer, model: CheckedExtractor
) -> tuple[Timeline, list[Description]]:
    """The scan's timeline and descriptions, with those of the further frames that its edges need."""
    from vidtag.video.footage import Footage

    footage, keyframes = Footage(scan.path), scan.timeline.keyframes
    described = {keyframe.time: each for keyframe, each in zip(keyframes, descriptions, strict=True)}

    def pictures(times: list[float]) -> Iterator[Image]:
        with progress("Finding edges", len(times)) as advance:
            for picture in footage.pictures(times):
                advance()
                yield picture

    def vectors_at(times: Sequence[float]) -> list[Floats]:
        if new := [time for time in times if time not in described]:
            described.update(zip(new, describer.describe(pictures(new)), strict=True))
        return [described[time].blocks[model.name].vectors[0] for time in times]

    keyframes = tuple(with_edges(keyframes, scan.unsure_starts, vectors_at, model.profile.twin_cosine))
    return replace(scan.timeline, keyframes=keyframes), [described[keyframe.time] for keyframe in keyframes]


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

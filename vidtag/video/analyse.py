"""From a video file to its `Analysis`, through the cache."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vidtag.core.analysis import Analysis, Timeline
from vidtag.core.arrays import Floats
from vidtag.core.collection import Block
from vidtag.core.result import Keyframe, VideoFacts
from vidtag.inputs.photos import load_image
from vidtag.plugins.checked import CheckedDetector, CheckedExtractor
from vidtag.plugins.engine import Engine
from vidtag.support.cache import Cache, cache_key
from vidtag.support.files import fingerprint
from vidtag.support.hashing import content_hash
from vidtag.support.parallel import batches, in_parallel
from vidtag.video.describing import Describer, Description
from vidtag.video.edges import with_edges

THUMBNAIL_SIDE = 384
DECODING_VERSION = 4
"""Part of each cached analysis's key. Raise it when a file would get other times or pictures."""


def analyse(engine: Engine, path: Path) -> Analysis:
    """The file's analysis, from the cache or from a decode that feeds the extractors as it goes."""
    detector = engine.build("detector", str(engine.choices.detector))
    extractors = [extractor for extractor in engine.extractors if not extractor.learns]
    sha256, cache = content_hash(path), Cache("analyses")
    key = cache_key(DECODING_VERSION, sha256, detector, [e.key for e in extractors], engine.settings.fast)
    if not engine.settings.fresh and (arrays := cache.load_arrays(key)):
        return Analysis.from_arrays(arrays)

    timeline, descriptions = _watch(path, detector, extractors, engine.settings.fast)
    blocks = {e.name: Block.joined([each.blocks[e.name] for each in descriptions]) for e in extractors}
    thumbnails = [each.thumbnail for each in descriptions]
    analysis = Analysis(fingerprint(path), timeline, blocks, thumbnails, sha256)
    del descriptions
    cache.save_arrays(key, analysis.to_arrays())
    cache.put(cache_key(sha256, analysis.timeline.keyframes), key.encode())
    return analysis


def _watch(
    path: Path, detector: CheckedDetector, extractors: Sequence[CheckedExtractor], fast: bool
) -> tuple[Timeline, list[Description]]:
    """Decode the file, and then any more frames that its edges need. There is a description a keyframe."""
    from vidtag.video.footage import Footage
    from vidtag.video.scan import Scan

    scan, describer = Scan(path, detector, fast), Describer(extractors, THUMBNAIL_SIDE)
    descriptions = describer.describe(scan)
    timeline = scan.timeline
    # Only a model that reads text has vectors that follow what a tag could name.
    reader = next((extractor for extractor in extractors if extractor.reads_text), None)
    if fast or not (reader and scan.unsure_starts):
        return timeline, descriptions

    footage = Footage(path)
    described = dict(zip((keyframe.time for keyframe in timeline.keyframes), descriptions, strict=True))

    def vectors_at(times: Sequence[float]) -> list[Floats]:
        if new := [time for time in times if time not in described]:
            described.update(zip(new, describer.describe(footage.pictures(new)), strict=True))
        return [described[time].blocks[reader.name].vectors[0] for time in times]

    keyframes = with_edges(timeline.keyframes, scan.unsure_starts, vectors_at, reader.profile.twin_cosine)
    return replace(timeline, keyframes=tuple(keyframes)), [described[each.time] for each in keyframes]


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

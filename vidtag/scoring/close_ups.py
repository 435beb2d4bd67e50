"""Parts of a video's keyframes, described as pictures of their own for a refiner that asks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vidtag.core.analysis import Analysis
from vidtag.core.collection import Block, Candidates, CloseUps, SecondModel
from vidtag.core.geometry import Box
from vidtag.inputs.photos import load_image
from vidtag.plugins.checked import CheckedExtractor
from vidtag.plugins.engine import Engine
from vidtag.support.cache import Cache, cache_key
from vidtag.support.parallel import in_parallel


def with_close_ups(candidates: Candidates, analysis: Analysis, engine: Engine) -> Candidates:
    """The candidates, with the means to look at the video's keyframes again."""
    if not candidates.encoders:
        return candidates
    first, second = engine.build("feature", candidates.text_block), engine.second_opinion
    model = SecondModel(second.model, second.embed_texts, close_ups_of(analysis, second)) if second else None
    return replace(candidates, close_ups=close_ups_of(analysis, first), second_model=model)


def close_ups_of(analysis: Analysis, extractor: CheckedExtractor) -> CloseUps:
    """Crops come from the thumbnails, which a library stores too, so a search sees what `localize` does."""
    thumbnails = dict(zip(analysis.collection().ids, analysis.thumbnails, strict=False))

    def describe(crops: Sequence[tuple[str, Box]]) -> list[Block | None]:
        wanted = [(item, box) for item, box in dict.fromkeys(crops) if item in thumbnails]
        blocks = in_parallel(lambda crop: _describe(thumbnails[crop[0]], crop[1], extractor), wanted)
        described = dict(zip(wanted, blocks, strict=True))
        return [described.get(crop) for crop in crops]

    return describe


def _describe(thumbnail: bytes, box: Box, extractor: CheckedExtractor) -> Block:
    cache, key = Cache("close-ups"), cache_key(extractor.key, thumbnail, box)
    if arrays := cache.load_arrays(key):
        whole = extractor.block(arrays["vectors"])
        return replace(whole, regions=arrays.get("regions"), boxes=extractor.boxes)
    picture = load_image(thumbnail)
    height, width = picture.shape[:2]
    left, top = np.floor(np.multiply(box[:2], (width, height))).astype(int)
    right, bottom = np.ceil(np.multiply(box[2:], (width, height))).astype(int)
    block = extractor.describe([np.ascontiguousarray(picture[top:bottom, left:right])])
    regions = {} if block.regions is None else {"regions": block.regions}
    cache.save_arrays(key, {"vectors": block.vectors, **regions})
    return block

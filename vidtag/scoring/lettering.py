"""Telling a thing from its printed name.

Image-text models read, so a slide that says "koala" scores like a koala. Where a word of a tag is written
on a keyframe that scores well for it, the keyframe is scored again with its text painted over.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from vidtag.core.analysis import Analysis
from vidtag.core.arrays import Floats, Image, Ints, Mask
from vidtag.core.collection import Collection
from vidtag.core.geometry import Box
from vidtag.core.result import Keyframe, Mention
from vidtag.core.tags import Tag
from vidtag.inputs.photos import load_image
from vidtag.plugins.checked import CheckedExtractor, CheckedRefiner
from vidtag.scoring.results import ScoredKeyframes
from vidtag.scoring.selection import Thresholds
from vidtag.scoring.text import VideoText
from vidtag.scoring.verdicts import least_unsure
from vidtag.support.cache import Cache, cache_key
from vidtag.support.parallel import in_parallel

_SLACK_SECONDS = 0.5
"""Text is timed to about this much."""
_CONTEXT_SECONDS = 60
"""The keyframes this near to one without its text are scored with it, as they may bear on its score."""
_MARGIN = 0.2
"""Of a line's height, painted over on each side of its box."""


def discount_lettering(
    scored: ScoredKeyframes,
    analysis: Analysis,
    text: VideoText,
    tags: Sequence[Tag],
    thresholds: Thresholds,
    refiner: CheckedRefiner,
    extractor: CheckedExtractor,
) -> ScoredKeyframes:
    """The scores, lowered where they rest on a tag's being written and not on the thing itself."""
    if not (text.has_writing and analysis.thumbnails):
        return scored
    values = scored.scores.values.copy()
    doubtful: dict[int, Mask] = {}
    is_erased = np.zeros(len(values), bool)
    for tag in (tag for tag in tags if tag.reason is None):
        column = scored.column_of(tag)
        threshold = thresholds.own if tag.origin == "video" else thresholds.suggested
        is_high = values[:, column] >= min(threshold, least_unsure(threshold, scored.scores.unsure_threshold))
        if is_high.any():
            rows = is_high & _written_on(analysis.timeline.keyframes, text.written_words(tag))
            doubtful |= {column: rows} if rows.any() else {}
            is_erased |= rows if tag.origin == "video" else rows & (values[:, column] >= threshold)
    # A word that would not be suggested anyway is not worth the model's time, so it loses its score.
    for column, rows in doubtful.items():
        values[rows & ~is_erased, column] = 0
    if not is_erased.any():
        return replace(scored, scores=replace(scored.scores, values=values))

    near = _near(analysis.timeline.keyframes, is_erased)
    names = [scored.candidates.tags[column] for column in doubtful]
    # Without another look at the pictures, which would show the text.
    candidates = replace(scored.candidates, tags=names, close_ups=None, second_model=None)
    again = refiner.score(_without_text(scored.keyframes, near, is_erased, analysis, extractor), candidates)
    regions = None if scored.scores.regions is None else scored.scores.regions.copy()
    for place, (column, rows) in enumerate(doubtful.items()):
        rows = rows & is_erased
        values[rows, column] = np.minimum(values[rows, column], again.values[rows[near], place])
        if regions is not None and again.regions is not None:
            regions[rows, column] = again.regions[rows[near], place]
    return replace(scored, scores=replace(scored.scores, values=values, regions=regions))


def _near(keyframes: Sequence[Keyframe], chosen: Mask) -> Ints:
    """The rows of the keyframes within `_CONTEXT_SECONDS` of a chosen one."""
    times = np.array([keyframe.time for keyframe in keyframes])
    firsts = np.searchsorted(times[chosen], times - _CONTEXT_SECONDS)
    return np.flatnonzero(firsts < np.searchsorted(times[chosen], times + _CONTEXT_SECONDS))


def _written_on(keyframes: Sequence[Keyframe], mentions: Sequence[Mention]) -> Mask:
    """For each keyframe, whether one of the mentions is written on it."""
    times = np.array([keyframe.time for keyframe in keyframes])
    written = np.zeros(len(times), dtype=bool)
    for mention in mentions:
        written |= (mention.start - _SLACK_SECONDS <= times) & (times < mention.end + _SLACK_SECONDS)
    return written


def _without_text(
    keyframes: Collection, rows: Ints, is_erased: Mask, analysis: Analysis, extractor: CheckedExtractor
) -> Collection:
    """A copy of these rows, with the vectors of the erased ones made again from pictures without text."""
    taken = keyframes.take(rows)
    block, places = taken.blocks[extractor.name], np.flatnonzero(is_erased[rows])
    described = in_parallel(lambda row: _describe(analysis, row, extractor), rows[places].tolist())
    for place, erased in zip(places, described, strict=True):
        block.vectors[place] = erased["vectors"]
        if block.regions is not None:
            block.regions[place] = erased["regions"][: block.regions.shape[1]]
    return taken


def _describe(analysis: Analysis, row: int, extractor: CheckedExtractor) -> Mapping[str, Floats]:
    """One keyframe's vectors without its text, from the cache if they are there."""
    timeline, time = analysis.timeline, analysis.timeline.keyframes[row].time
    lines = (line for each in analysis.transcripts if each.kind == "written" for line in each.text.lines)
    boxes = [
        line.box
        for line in lines
        if line.box and line.start - _SLACK_SECONDS <= time < line.end + _SLACK_SECONDS
    ]
    cache, key = Cache("keyframes-without-text"), cache_key(extractor.key, analysis.thumbnails[row], boxes)
    if arrays := cache.load_arrays(key):
        return arrays
    picture = load_image(analysis.thumbnails[row]).copy()
    aspect = timeline.width / timeline.height if timeline.width and timeline.height else None
    for box in boxes:
        _paint_over(picture, _within_crop(box, picture, aspect))
    block = extractor.describe([picture])
    arrays = {"vectors": block.vectors[0]}
    if block.regions is not None:
        arrays["regions"] = block.regions[0]
    cache.save_arrays(key, arrays)
    return arrays


def _within_crop(box: Box, picture: Image, frame_aspect: float | None) -> Box:
    """A box of the whole frame as a box of the keyframe, which is the frame's middle if it had bars."""
    height, width = picture.shape[:2]
    widening = width / height / frame_aspect if frame_aspect else 1
    across, down = min(widening, 1), min(1 / widening, 1)
    left, top, right, bottom = (edge - 0.5 for edge in box)
    return 0.5 + left / across, 0.5 + top / down, 0.5 + right / across, 0.5 + bottom / down


def _paint_over(picture: Image, box: Box) -> None:
    """Fill the box with the median colour along its edges."""
    height, width = picture.shape[:2]
    left, top, right, bottom = np.multiply(box, (width, height, width, height))
    margin = 1 + _MARGIN * min(bottom - top, right - left)
    rows = slice(max(0, round(top - margin)), max(0, round(bottom + margin)))
    columns = slice(max(0, round(left - margin)), max(0, round(right + margin)))
    patch = picture[rows, columns]
    if patch.size:
        edges = np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
        patch[:] = np.median(edges, axis=0)

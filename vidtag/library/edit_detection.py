"""Decides whether a file is an edit of an indexed video or a different recording.

It looks for identical frames. Embeddings would not do: two takes in one room are as close as two frames of
one take.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from sqlite_utils import Database

from vidtag.core.analysis import Analysis
from vidtag.core.arrays import Floats, Image, Ints
from vidtag.core.result import Keyframe
from vidtag.inputs.photos import load_image
from vidtag.library import vectors
from vidtag.support.errors import VidtagError

# Pictures are compared by the correlation of small grey copies.
_SAME_FRAME_CORRELATION = 0.99
_EXACT_FRAME_CORRELATION = 0.998
_SIMILAR_CORRELATION = 0.5
_SIDE = 32
_BLANK_CONTRAST = 2.0  # grey levels
_SAME_CUT_SECONDS = 0.2
_SEARCH_SECONDS = 3.0
_MATCHES_SAMPLED = 6
_BRIEF_SECONDS = 1.5

_FrameSearch = Callable[[int], Floats]
"""From an old keyframe's row, its correlations with the new file's frames where it is likeliest to be."""


@dataclass(frozen=True)
class Thumbnails:
    """A video's keyframes, with a thumbnail for each."""

    keyframes: Sequence[Keyframe]
    jpegs: Sequence[bytes]

    @classmethod
    def of(cls, analysis: Analysis) -> Thumbnails:
        return cls(analysis.timeline.keyframes, analysis.thumbnails)

    @classmethod
    def stored(cls, db: Database, video: str) -> Thumbnails:
        keyframes = vectors.keyframes(db, video)
        return cls(keyframes, vectors.thumbnails(db, video, range(len(keyframes))))

    def shot_ends(self) -> Floats:
        """The end of each shot, in seconds from the first frame."""
        ends = {keyframe.shot: keyframe.end for keyframe in self.keyframes}
        return np.array(list(ends.values())) - self.keyframes[0].start


def is_edit(old: Thumbnails, new: Thumbnails, new_file: Path) -> bool:
    """Whether half of the shorter video is in the other too, or both have the same cuts and look alike."""
    if not (old.jpegs and new.jpegs):
        return False
    old_grey = np.stack([_grey_vector(load_image(thumbnail)) for thumbnail in old.jpegs])
    new_grey = np.stack([_grey_vector(load_image(thumbnail)) for thumbnail in new.jpegs])
    # Blank frames are in many recordings, so they count only where there is nothing else.
    old_rows = np.flatnonzero(old_grey.std(axis=1) > _BLANK_CONTRAST)
    new_rows = np.flatnonzero(new_grey.std(axis=1) > _BLANK_CONTRAST)
    if not (len(old_rows) and len(new_rows)):
        same_shape = old_grey.shape == new_grey.shape
        return same_shape and bool(np.abs(old_grey - new_grey).max() <= _BLANK_CONTRAST)
    new_pictures = _standardised(new_grey[new_rows])
    old_pictures = max(
        _rotations(_standardised(old_grey[old_rows])),
        key=lambda rotated: (rotated @ new_pictures.T).max(axis=1).mean(),
    )
    correlations = old_pictures @ new_pictures.T
    # For each old keyframe, its correlation with the most similar new one, and which that is.
    best_correlations, nearest = correlations.max(axis=1), new_rows[correlations.argmax(axis=1)]
    if (
        _have_same_cuts(old, new) and np.median(best_correlations) >= _SIMILAR_CORRELATION
    ):  # graded, captioned or partly covered
        return True

    def search_file(row: int) -> Floats:
        # After a trim the keyframes fall on other frames, so the old ones are looked for in the file itself.
        return _correlations_near(new_file, new.keyframes[nearest[row]].time, old_pictures[row])

    if correlations.min() >= _SIMILAR_CORRELATION:
        return _is_edit_of_fixed_shot(best_correlations, search_file)
    shorter = min(correlations.shape)
    needed = math.ceil(shorter / 2)
    if shorter == 2 and len(old.shot_ends()) > 1 and len(new.shot_ends()) > 1:
        needed = 2  # one could be a title card that two films share
    return _shares_frames(needed, best_correlations, search_file)


def _is_edit_of_fixed_shot(best_correlations: Floats, search_file: _FrameSearch) -> bool:
    """Whether the new file has every old keyframe, or both show the same brief event.

    Any two recordings by a fixed camera share its empty scene, so matching that is not enough.
    """
    unmatched_rows = _sampled(np.flatnonzero(best_correlations < _SAME_FRAME_CORRELATION))
    searches = [search_file(row) for row in unmatched_rows]
    has_every_keyframe = all(search.max() >= _SAME_FRAME_CORRELATION for search in searches)
    if has_every_keyframe or any(map(_is_brief_exact_match, searches)):
        return True
    matched_rows = _sampled(np.flatnonzero(best_correlations >= _SAME_FRAME_CORRELATION))
    return any(_is_brief_exact_match(search_file(row)) for row in matched_rows)


def _shares_frames(needed: int, best_correlations: Floats, search_file: _FrameSearch) -> bool:
    """Whether the new file has `needed` of the old keyframes. A long video is judged from a sample."""
    if (best_correlations >= _SAME_FRAME_CORRELATION).sum() >= needed:
        return True
    step = max(1, needed // _MATCHES_SAMPLED)
    found = 0
    for row in np.argsort(-best_correlations)[: 2 * needed : step]:
        if best_correlations[row] < _SIMILAR_CORRELATION:
            break
        matches_keyframe = best_correlations[row] >= _SAME_FRAME_CORRELATION
        if matches_keyframe or search_file(row).max() >= _SAME_FRAME_CORRELATION:
            found += 1
        if found * step >= needed:
            return True
    return False


def _sampled(rows: Ints) -> Ints:
    return rows[:: max(1, len(rows) // _MATCHES_SAMPLED)]


def _have_same_cuts(old: Thumbnails, new: Thumbnails) -> bool:
    """Whether both have cuts, at the same times. Two uncut recordings of one length do not count."""
    before, after = old.shot_ends(), new.shot_ends()
    return len(before) == len(after) > 1 and bool(np.abs(before - after).max() <= _SAME_CUT_SECONDS)


def _correlations_near(path: Path, time: float, wanted: Floats) -> Floats:
    """The correlation of `wanted` with each frame of the seconds around `time`."""
    from vidtag.video.footage import Footage

    try:
        footage = Footage(path)
        start = max(0.0, time - _SEARCH_SECONDS)
        times = np.arange(start, start + 2 * _SEARCH_SECONDS, 1 / footage.frame_rate).tolist()
        return np.array(
            [_standardised(_grey_vector(picture)) @ wanted for picture in footage.pictures(times)]
        )
    except (VidtagError, OSError):
        return np.zeros(1, np.float32)


def _is_brief_exact_match(correlations: Floats) -> bool:
    """Whether a search found the exact frame, and the scene looked like that only briefly."""
    seconds = 2 * _SEARCH_SECONDS * (correlations >= _SAME_FRAME_CORRELATION).mean()
    return bool(correlations.max() >= _EXACT_FRAME_CORRELATION and seconds <= _BRIEF_SECONDS)


def _rotations(pictures: Floats) -> list[Floats]:
    squares = pictures.reshape(-1, _SIDE, _SIDE)
    return [np.rot90(squares, turns, axes=(1, 2)).reshape(pictures.shape) for turns in range(4)]


def _grey_vector(picture: Image) -> Floats:
    grey = Pillow.fromarray(picture).convert("L").resize((_SIDE, _SIDE), Pillow.Resampling.BILINEAR)
    return np.asarray(grey, np.float32).ravel()


def _standardised(pictures: Floats) -> Floats:
    """Scale to mean 0 and length 1, so that the dot product of two pictures is their correlation."""
    centred = pictures - pictures.mean(axis=-1, keepdims=True)
    standardised: Floats = centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-6)
    return standardised

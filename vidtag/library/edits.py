"""Whether a file is an edit of an indexed video or another recording, judged by their pictures.

Embeddings cannot say: two takes in one room are as close as two frames of one take. So this looks for the
very same frames.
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
_SAME_FRAME = 0.99
_EXACT_FRAME = 0.998
_SIMILAR = 0.5
_SIDE = 32
_BLANK_CONTRAST = 2.0  # grey levels
_SAME_CUT_SECONDS = 0.2
_SEARCH_SECONDS = 3.0
_MATCHES_SAMPLED = 6
_PASSING_SECONDS = 1.5

_Search = Callable[[int], Floats]
"""From an old keyframe's row, its correlations with the new file's frames where it is likeliest to be."""


@dataclass(frozen=True)
class Pictures:
    """A video's keyframes, with a thumbnail for each."""

    keyframes: Sequence[Keyframe]
    thumbnails: Sequence[bytes]

    @classmethod
    def of(cls, analysis: Analysis) -> Pictures:
        return cls(analysis.timeline.keyframes, analysis.thumbnails)

    @classmethod
    def stored(cls, db: Database, video: str) -> Pictures:
        keyframes = vectors.keyframes(db, video)
        return cls(keyframes, vectors.thumbnails(db, video, range(len(keyframes))))

    def shot_ends(self) -> Floats:
        """In seconds from the first frame."""
        ends = {keyframe.shot: keyframe.end for keyframe in self.keyframes}
        return np.array(list(ends.values())) - self.keyframes[0].start


def is_edit(old: Pictures, new: Pictures, new_file: Path) -> bool:
    """Whether half of the shorter video is in the other too, or both have the same cuts and look alike."""
    if not (old.thumbnails and new.thumbnails):
        return False
    old_small = np.stack([_small(load_image(thumbnail)) for thumbnail in old.thumbnails])
    new_small = np.stack([_small(load_image(thumbnail)) for thumbnail in new.thumbnails])
    # Blank frames are in many recordings, so they count only where there is nothing else.
    old_rows = np.flatnonzero(old_small.std(axis=1) > _BLANK_CONTRAST)
    new_rows = np.flatnonzero(new_small.std(axis=1) > _BLANK_CONTRAST)
    if not (len(old_rows) and len(new_rows)):
        same_shape = old_small.shape == new_small.shape
        return same_shape and bool(np.abs(old_small - new_small).max() <= _BLANK_CONTRAST)
    new_pictures = _standardised(new_small[new_rows])
    old_pictures = max(
        _rotations(_standardised(old_small[old_rows])),
        key=lambda turned: (turned @ new_pictures.T).max(axis=1).mean(),
    )
    correlations = old_pictures @ new_pictures.T
    # For each old keyframe, its correlation with the most similar new one, and which that is.
    best, nearest = correlations.max(axis=1), new_rows[correlations.argmax(axis=1)]
    if _have_same_cuts(old, new) and np.median(best) >= _SIMILAR:  # graded, captioned or partly covered
        return True

    def look_for(row: int) -> Floats:
        # After a trim the keyframes fall on other frames, so the old ones are looked for in the file itself.
        return _correlations_near(new_file, new.keyframes[nearest[row]].time, old_pictures[row])

    if correlations.min() >= _SIMILAR:
        return _is_edit_of_fixed_shot(best, look_for)
    shorter = min(correlations.shape)
    needed = math.ceil(shorter / 2)
    if shorter == 2 and len(old.shot_ends()) > 1 and len(new.shot_ends()) > 1:
        needed = 2  # one could be a title card that two films share
    return _shares_frames(needed, best, look_for)


def _is_edit_of_fixed_shot(best: Floats, look_for: _Search) -> bool:
    """Two recordings by a fixed camera share its empty scene, so that proves nothing.

    Either the new file has every old keyframe, or both caught the same passing moment.
    """
    searches = [look_for(row) for row in _sampled(np.flatnonzero(best < _SAME_FRAME))]
    if all(search.max() >= _SAME_FRAME for search in searches) or any(map(_is_passing, searches)):
        return True
    return any(_is_passing(look_for(row)) for row in _sampled(np.flatnonzero(best >= _SAME_FRAME)))


def _shares_frames(needed: int, best: Floats, look_for: _Search) -> bool:
    """Whether the new file has so many of the old keyframes. For a long video it is judged from a sample."""
    if (best >= _SAME_FRAME).sum() >= needed:
        return True
    step = max(1, needed // _MATCHES_SAMPLED)
    found = 0
    for row in np.argsort(-best)[: 2 * needed : step]:
        if best[row] < _SIMILAR:
            break
        found += best[row] >= _SAME_FRAME or look_for(row).max() >= _SAME_FRAME
        if found * step >= needed:
            return True
    return False


def _sampled(rows: Ints) -> Ints:
    return rows[:: max(1, len(rows) // _MATCHES_SAMPLED)]


def _have_same_cuts(old: Pictures, new: Pictures) -> bool:
    """A camera's own file has no cuts, so this never holds for two recordings of one length."""
    before, after = old.shot_ends(), new.shot_ends()
    return len(before) == len(after) > 1 and bool(np.abs(before - after).max() <= _SAME_CUT_SECONDS)


def _correlations_near(path: Path, time: float, wanted: Floats) -> Floats:
    """The correlation of `wanted` with each frame of the seconds around `time`."""
    from vidtag.video.footage import Footage

    try:
        footage = Footage(path)
        start = max(0.0, time - _SEARCH_SECONDS)
        times = np.arange(start, start + 2 * _SEARCH_SECONDS, 1 / footage.frame_rate).tolist()
        return np.array([_standardised(_small(picture)) @ wanted for picture in footage.pictures(times)])
    except (VidtagError, OSError):
        return np.zeros(1, np.float32)


def _is_passing(correlations: Floats) -> bool:
    """Whether a search found the very frame, and the scene looked like that only briefly."""
    seconds = 2 * _SEARCH_SECONDS * (correlations >= _SAME_FRAME).mean()
    return bool(correlations.max() >= _EXACT_FRAME and seconds <= _PASSING_SECONDS)


def _rotations(pictures: Floats) -> list[Floats]:
    squares = pictures.reshape(-1, _SIDE, _SIDE)
    return [np.rot90(squares, turns, axes=(1, 2)).reshape(pictures.shape) for turns in range(4)]


def _small(picture: Image) -> Floats:
    grey = Pillow.fromarray(picture).convert("L").resize((_SIDE, _SIDE), Pillow.Resampling.BILINEAR)
    return np.asarray(grey, np.float32).ravel()


def _standardised(pictures: Floats) -> Floats:
    """With mean 0 and length 1, so that the product of two is their correlation."""
    centred = pictures - pictures.mean(axis=-1, keepdims=True)
    standardised: Floats = centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-6)
    return standardised

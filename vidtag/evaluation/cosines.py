"""Estimating a profile's cosines from how close a model puts unrelated pictures and words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.core.profile import Profile

# Each distance, 1 - cosine, as a share of the median distance between unrelated items. Models differ
# greatly in that median, so it is measured. The shares are SigLIP 2's, whose medians are 0.45 and 0.18.
_PICTURE_SHARES = {
    "same_picture_cosine": 0.07,
    "twin_cosine": 0.13,
    "alike_cosine": 0.49,
    "picture_hit_cosine": 0.56,
    "unrelated_photo_cosine": 0.89,
    "unrelated_cosine": 1.0,
}
_REACH_SHARE = 0.67
_SOFTNESS_SHARE = 0.045
_SYNONYM_SHARE = 0.33

_KEYFRAMES_SAMPLED = 2000
_LEAST_DISTANCE = 0.01  # keeps every cosine below 1, even if the model tells nothing apart


def with_estimated_cosines(profile: Profile, videos: Sequence[Floats], words: Floats) -> Profile:
    """The profile with cosines that suit these unit vectors: each video's keyframes, and everyday words."""
    keyframes = np.concatenate(videos)
    video_of = np.repeat(np.arange(len(videos)), [len(video) for video in videos])
    sample = np.random.default_rng(0).permutation(len(keyframes))[:_KEYFRAMES_SAMPLED]
    keyframes, video_of = keyframes[sample], video_of[sample]
    in_different_videos = video_of[:, None] != video_of
    picture_distance = _median_distance((keyframes @ keyframes.T)[in_different_videos])
    word_distance = _median_distance(words @ words.T)
    cosines = {name: round(1 - share * picture_distance, 4) for name, share in _PICTURE_SHARES.items()}
    return replace(
        profile,
        **cosines,  # type: ignore[arg-type]
        synonym_cosine=round(1 - _SYNONYM_SHARE * word_distance, 4),
        reach=round(_REACH_SHARE * picture_distance, 4),
        vote_softness=round(_SOFTNESS_SHARE * picture_distance, 4),
    )


def _median_distance(cosines: Floats) -> float:
    return float(np.clip(1 - np.median(cosines), _LEAST_DISTANCE, 2))

"""How well a phrase suits a video's pictures, by the image-text model."""

from collections.abc import Callable, Sequence

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.inputs.vocabulary import everyday_words


def picture_fit(
    embed: Callable[[Sequence[str]], Floats], pictures: Floats, phrases: Sequence[str]
) -> list[float]:
    """For each phrase, how far its best keyframe lifts it above the other phrases, in standard deviations.

    Each keyframe's cosines are first measured against everyday words, which makes them alike for any model.
    """
    if len(phrases) < 2 or not len(pictures):
        return [0.0] * len(phrases)
    usual = embed(everyday_words()) @ pictures.T
    scores = (embed(phrases) @ pictures.T - usual.mean(axis=0)) / np.maximum(usual.std(axis=0), 1e-6)
    best = scores.max(axis=1)
    return ((best - best.mean()) / max(best.std(), 1)).tolist()

"""How well a phrase suits a video's pictures, by the image-text model."""

from collections.abc import Callable, Sequence

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.inputs.vocabulary import everyday_words

_NEARLY_ALL = 0.99


def picture_fit(
    embed: Callable[[Sequence[str]], Floats], pictures: Floats, phrases: Sequence[str]
) -> list[float]:
    """For each phrase, how much better than the other phrases it suits its best keyframe.

    Only what beats nearly all everyday words counts. So a talking head, which suits no phrase, favours none.
    """
    if not (phrases and len(pictures)):
        return [0.0] * len(phrases)
    everyday = embed(everyday_words()) @ pictures.T

    def best_scores(cosines: Floats) -> Floats:
        return ((cosines - everyday.mean(axis=0)) / np.maximum(everyday.std(axis=0), 1e-6)).max(axis=1)

    by_chance = np.quantile(best_scores(everyday), _NEARLY_ALL)
    fits = np.sqrt(np.maximum(0, best_scores(embed(phrases) @ pictures.T) - by_chance))
    return (fits - fits.mean()).tolist()

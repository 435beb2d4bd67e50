"""Which of a tag's photos agree on a look, and which are strays."""

import math

import numpy as np

from vidtag import Floats, Ints
from vidtag_plugins.refiners.taught.space import LookSpace

CORE_SHARE = 0.6
"""The share of the photos that must agree: 9 of 15."""
STRAY_SHARE = 0.25
"""A photo is a stray if it is less like the core than this share of the core's own likeness."""
GENERAL_MARGIN = 0.15
"""Photos of "cute" or "beautiful" are a little alike, so such a tag's bar moves this far towards 1."""


def agreeing(photos: Floats, space: LookSpace, general: bool = False) -> Ints:
    """The rows of the projected photos that share a look, most typical first. Empty if they share none."""
    if len(photos) < 2:
        return np.arange(0 if general else len(photos))
    level, likeness = agreement(photos)
    bar = space.least_agreement[min(len(photos) - 2, len(space.least_agreement) - 1)]
    if level < (bar + GENERAL_MARGIN * (1 - bar) if general else bar):
        return np.zeros(0, np.intp)
    rows = np.argsort(-likeness, kind="stable")
    return rows[likeness[rows] >= space.unrelated + STRAY_SHARE * (level - space.unrelated)]


def agreement(photos: Floats) -> tuple[float, Floats]:
    """The mean cosine within the core of two or more photos, and each photo's mean cosine with that core.

    The core is what is left when the photo that is least like the others is taken out, again and again.
    """
    cosines = photos @ photos.T
    np.fill_diagonal(cosines, 0)
    in_core = np.ones(len(photos), bool)
    size = math.ceil(CORE_SHARE * len(photos))
    while in_core.sum() > size:
        in_core[np.where(in_core, cosines @ in_core, np.inf).argmin()] = False
    likeness = cosines @ in_core / (size - in_core)
    return float(likeness[in_core].mean()), likeness

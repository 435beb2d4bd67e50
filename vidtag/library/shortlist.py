"""Which keyframes a search scores in full: the likeliest ones, each with its neighbours in time."""

from collections.abc import Mapping

import numpy as np

from vidtag.arrays import Floats, Ints

CONTEXT = 5
"""Keyframes on each side of a likely one. The scorer draws on them."""
_AS_LIKELY = 0.5  # standard deviations


def shortlist(cosines: Mapping[str, Floats], budget: int) -> dict[str, Ints]:
    """By video, for each keyframe, the one whose score it takes, or -1. About `budget` take their own.

    `cosines` are keyframes x cues. Where a stretch goes on past the context just as likely, it takes the
    score at the context's edge, so that one long scene is one whole hit and does not spend the budget.
    """
    videos = list(cosines)
    offsets = np.cumsum([0, *(len(cosines[video]) for video in videos)])
    if offsets[-1] <= budget:
        return {video: np.arange(len(cosines[video])) for video in videos}
    every = np.concatenate(list(cosines.values()))
    promise = ((every - every.mean(axis=0)) / np.maximum(every.std(axis=0), 1e-6)).max(axis=1)
    stand_ins = np.full(len(promise), -1)
    chosen: set[int] = set()
    for seed in np.argsort(-promise, kind="stable"):
        if budget <= 0:
            break
        if stand_ins[seed] >= 0:
            continue
        place = int(np.searchsorted(offsets, seed, side="right")) - 1
        rows = slice(offsets[place], offsets[place + 1])
        budget -= _claim(stand_ins[rows], promise[rows], seed - rows.start)
        chosen.add(place)
    return {videos[place]: stand_ins[offsets[place] : offsets[place + 1]] for place in sorted(chosen)}


def _claim(stand_ins: Ints, promise: Floats, seed: int) -> int:
    """Mark one video's keyframes around `seed`, and return how many more there are to score."""
    context = np.arange(max(0, seed - CONTEXT), min(len(promise), seed + CONTEXT + 1))
    added = int((stand_ins[context] != context).sum())
    stand_ins[context] = context
    for edge, step in ((context[0], -1), (context[-1], 1)):
        likely = promise[edge::step] >= promise[seed] - _AS_LIKELY
        likely[1:] &= stand_ins[edge::step][1:] < 0
        stand_ins[edge::step][: likely.size if likely.all() else likely.argmin()] = edge
    return added

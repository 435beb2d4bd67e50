"""Which rows of a collection belong to one video, or to one shot."""

from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise

import numpy as np

from vidtag import Collection, Floats, Ints


def each_video(keyframes: Collection) -> Iterator[tuple[slice, Collection]]:
    """Each video's rows, and its keyframes."""
    sizes = [len(list(rows)) for _, rows in groupby(keyframes.videos or [""] * len(keyframes))]
    for start, stop in pairwise(accumulate(sizes, initial=0)):
        yield slice(start, stop), keyframes.take(range(start, stop))


def shot_numbers(items: Collection) -> Ints:
    """Each item's shot, counted from 0 through all the videos. A photo is a shot of its own."""
    if items.shots is None:
        return np.arange(len(items))
    keys = list(zip(items.videos or [""] * len(items), items.shots, strict=True))
    starts_new_shot = [key != previous for previous, key in pairwise(keys[:1] + keys)]
    return np.cumsum(starts_new_shot, dtype=np.intp)


def shot_means(values: Floats, shots: Ints) -> Floats:
    """The mean of the keyframes' rows within each shot."""
    _, starts, sizes = np.unique(shots, return_index=True, return_counts=True)
    return np.add.reduceat(values, starts) / sizes[:, None].astype(values.dtype)

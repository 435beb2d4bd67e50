"""Resampling asks about each trial hundreds of times, so what is worked out for one is kept."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from vidtag import Trial

T = TypeVar("T")


def once_a_trial(work: Callable[[Trial], T]) -> Callable[[Trial], T]:
    known: WeakKeyDictionary[Trial, T] = WeakKeyDictionary()

    def recall(trial: Trial) -> T:
        if trial not in known:
            known[trial] = work(trial)
        return known[trial]

    return recall


def total(counts: Iterable[Mapping[Any, Any]]) -> Counter[Any]:
    sums: Counter[Any] = Counter()
    for count in counts:
        sums.update(count)
    return sums

"""Helpers to count over trials. Counts are cached, as bootstrap resampling reuses each trial many times."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from vidtag import Trial

T = TypeVar("T")


def cached_per_trial(function: Callable[[Trial], T]) -> Callable[[Trial], T]:
    """A decorator that keeps the function's result for as long as the trial exists."""
    results: WeakKeyDictionary[Trial, T] = WeakKeyDictionary()

    def cached(trial: Trial) -> T:
        if trial not in results:
            results[trial] = function(trial)
        return results[trial]

    return cached


def total(counts: Iterable[Mapping[Any, Any]]) -> Counter[Any]:
    """The counts added up by key."""
    sums: Counter[Any] = Counter()
    for count in counts:
        sums.update(count)
    return sums

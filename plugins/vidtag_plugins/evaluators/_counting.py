"""Helpers to count over trials. Counts are cached, as bootstrap resampling reuses each trial many times."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from vidtag import Labels, TagResult, Trial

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


def own_results(trial: Trial) -> dict[str, TagResult]:
    """The result of each of the video's own tags, by its key. Of a repeated tag, the first counts."""
    assert trial.result
    return {Labels.key(tag.tag): tag for tag in reversed(trial.result.tags) if tag.origin == "video"}

"""A sliding-window rate limiter whose state lasts from one run to the next."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from threading import Lock
from time import time
from typing import NamedTuple

from vidtag.services import deadline
from vidtag.support.cache import Cache
from vidtag.support.errors import Throttled

LONGEST_WAIT = 120
"""Seconds. A service that cannot be called sooner counts as throttled, whatever the run's deadline."""
LONGEST_PAUSE = 24 * 3600
_MARGIN = 1.02
"""The service starts its clock a little later than we do: when the request arrives."""


class Rate(NamedTuple):
    """At most `calls` calls in any period of `seconds`."""

    calls: int
    seconds: float


class RateLimiter:
    """Delays calls to keep within the rates. Runs share the times of their calls through the cache."""

    def __init__(self, name: str, key: str, rates: Sequence[Rate]) -> None:
        self._name, self._key = name, key
        self._rates = [Rate(calls, seconds * _MARGIN) for calls, seconds in rates]
        self._calls: list[float] = []
        self._paused_until = 0.0
        self._lock = Lock()

    def acquire(self) -> None:
        """Wait until a call is allowed, and count it. Raises `Throttled` if the wait is too long."""
        while (seconds := self._try_acquire()) > 0:
            if seconds > LONGEST_WAIT or not deadline.sleep(seconds):
                raise self.throttled(seconds)

    def pause(self, seconds: float) -> None:
        """Allow no call, in this run or another, for `seconds`."""
        with self._lock:
            self._load_state()
            self._paused_until = max(self._paused_until, time() + min(seconds, LONGEST_PAUSE))
            self._save_state()

    def throttled(self, seconds: float) -> Throttled:
        """The error that tells the user to run again in `seconds`."""
        wait = f"{math.ceil(seconds)} s" if seconds < LONGEST_WAIT else f"{math.ceil(seconds / 60)} minutes"
        return Throttled(f"{self._name} is at its rate limit. Run again in {wait} to get the rest.")

    def _try_acquire(self) -> float:
        """Count a call if one is allowed now. Returns the seconds until one is."""
        with self._lock:
            self._load_state()
            full = [rate for rate in self._rates if len(self._calls) >= rate.calls]
            window_ends = [self._calls[-rate.calls] + rate.seconds for rate in full]
            wait = max([self._paused_until, *window_ends]) - time()
            if wait <= 0 and self._rates:
                self._calls.append(time())
                self._save_state()
            return wait

    def _load_state(self) -> None:
        with suppress(TypeError, ValueError):  # nothing is stored, or nothing readable
            paused_until, calls = json.loads(Cache("service-pace").get(self._key) or b"")
            self._paused_until = max(self._paused_until, paused_until)
            self._calls = sorted({*self._calls, *calls})
        oldest = time() - max((rate.seconds for rate in self._rates), default=0)
        self._calls = [call for call in self._calls if call > oldest]

    def _save_state(self) -> None:
        state = json.dumps([self._paused_until, self._calls]).encode()
        Cache("service-pace").put(self._key, state, LONGEST_PAUSE * _MARGIN)

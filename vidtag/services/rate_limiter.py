"""Keeping to a service's rate limits, from one run to the next."""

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
"""Seconds. A service that cannot be called sooner counts as throttled, however patient the run."""
LONGEST_REST = 24 * 3600
_MARGIN = 1.02
"""The service starts its clock a little later than we do: when the request arrives."""


class Rate(NamedTuple):
    calls: int
    seconds: float


class RateLimiter:
    """The times of recent calls and of the end of any rest, which all runs share through the cache."""

    def __init__(self, name: str, key: str, rates: Sequence[Rate]) -> None:
        self._name, self._key = name, key
        self._rates = [Rate(calls, seconds * _MARGIN) for calls, seconds in rates]
        self._calls: list[float] = []
        self._rest_until = 0.0
        self._lock = Lock()

    def take_turn(self) -> None:
        """Wait until a call is allowed, and count it."""
        while (seconds := self._claim()) > 0:
            if seconds > LONGEST_WAIT or not deadline.sleep(seconds):
                raise self.throttled(seconds)

    def rest(self, seconds: float) -> None:
        """Allow no call, in this run or another, for `seconds`."""
        with self._lock:
            self._recall()
            self._rest_until = max(self._rest_until, time() + min(seconds, LONGEST_REST))
            self._remember()

    def throttled(self, seconds: float) -> Throttled:
        wait = f"{math.ceil(seconds)} s" if seconds < LONGEST_WAIT else f"{math.ceil(seconds / 60)} minutes"
        return Throttled(f"{self._name} is at its rate limit. Run again in {wait} to get the rest.")

    def _claim(self) -> float:
        """Count a call if one is allowed now. Returns the seconds until one is."""
        with self._lock:
            self._recall()
            full = [rate for rate in self._rates if len(self._calls) >= rate.calls]
            wait = max([self._rest_until, *(self._calls[-r.calls] + r.seconds for r in full)]) - time()
            if wait <= 0 and self._rates:
                self._calls.append(time())
                self._remember()
            return wait

    def _recall(self) -> None:
        with suppress(TypeError, ValueError):  # nothing is stored, or nothing readable
            rest_until, calls = json.loads(Cache("service-pace").get(self._key) or b"")
            self._rest_until = max(self._rest_until, rest_until)
            self._calls = sorted({*self._calls, *calls})
        oldest = time() - max((rate.seconds for rate in self._rates), default=0)
        self._calls = [call for call in self._calls if call > oldest]

    def _remember(self) -> None:
        state = json.dumps([self._rest_until, self._calls]).encode()
        Cache("service-pace").put(self._key, state, LONGEST_REST * _MARGIN)

"""How long a run is still willing to wait for services."""

import math
import time
from contextvars import ContextVar
from threading import Condition


class Deadline:
    """Endless at first. Threads that are asleep learn at once that it has been limited."""

    def __init__(self) -> None:
        self._deadline = math.inf
        self._changed = Condition()

    @property
    def spent(self) -> bool:
        return time.monotonic() >= self._deadline

    def limit(self, seconds: float) -> None:
        with self._changed:
            self._deadline = min(self._deadline, time.monotonic() + seconds)
            self._changed.notify_all()

    def sleep(self, seconds: float) -> bool:
        """False as soon as it is clear that the sleep would outlast the deadline."""
        end = time.monotonic() + seconds
        with self._changed:
            return not self._changed.wait_for(lambda: self._deadline <= end, seconds)


current: ContextVar[Deadline] = ContextVar("deadline")
"""That of the run which this thread works for."""


def sleep(seconds: float) -> bool:
    return current.get(Deadline()).sleep(seconds)

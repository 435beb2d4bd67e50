"""The time at which a run stops waiting for services."""

import math
import time
from contextvars import ContextVar
from threading import Condition


class Deadline:
    """A deadline that threads share. There is none until `limit` sets it, which wakes sleeping threads."""

    def __init__(self) -> None:
        self._deadline = math.inf
        self._changed = Condition()

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self._deadline

    def limit(self, seconds: float) -> None:
        """Bring the deadline forward to at most `seconds` from now."""
        with self._changed:
            self._deadline = min(self._deadline, time.monotonic() + seconds)
            self._changed.notify_all()

    def sleep(self, seconds: float) -> bool:
        """Sleep and return True, or return False as soon as the sleep would outlast the deadline."""
        end = time.monotonic() + seconds
        with self._changed:
            return not self._changed.wait_for(lambda: self._deadline <= end, seconds)


current: ContextVar[Deadline] = ContextVar("deadline")
"""The deadline of the run that this thread works for."""


def sleep(seconds: float) -> bool:
    """`Deadline.sleep` under this thread's deadline, if it has one."""
    return current.get(Deadline()).sleep(seconds)

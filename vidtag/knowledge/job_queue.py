"""Background work that a run can walk away from."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from queue import PriorityQueue
from threading import Condition, Thread

from vidtag.plugins.checked import CheckedExpander, CheckedPhotoSource
from vidtag.services import deadline
from vidtag.support.errors import ServiceError

Provider = CheckedExpander | CheckedPhotoSource
"""A plugin that is asked about a video's tags."""


@dataclass(frozen=True, eq=False)
class JobGroup:
    """One plugin's jobs of one sort, and how many may run at once."""

    plugin: Provider
    threads: int = 1


@dataclass(frozen=True, order=True)
class _Job:
    priority: float
    number: int
    work: Callable[[], None] | None = field(default=None, compare=False)


class JobQueue:
    """Runs jobs on daemon threads. An executor's would hold the process until a silent server timed out."""

    def __init__(self) -> None:
        self.deadline = deadline.Deadline()
        self.faults: dict[JobGroup, ServiceError] = {}
        """The first of each lane."""
        self._queues: dict[JobGroup, PriorityQueue[_Job]] = {}
        self._numbers = count()
        self._unfinished: Counter[JobGroup] = Counter()
        self._changed = Condition()
        self._error: Exception | None = None
        self._dismissed = False

    def add(self, lane: JobGroup, work: Callable[[], None], priority: float = 0) -> None:
        """A lane's jobs start by priority, lowest first, and then in the order of their adding."""
        with self._changed:
            if self._dismissed:
                return
            if lane not in self._queues:
                self._queues[lane] = PriorityQueue()
                for _ in range(lane.threads):
                    Thread(target=self._work, args=[lane], name="vidtag gathering", daemon=True).start()
            self._unfinished[lane] += 1
            self._queues[lane].put(_Job(priority, next(self._numbers), work))

    def busy_lanes(self, wait: float = 0) -> list[JobGroup]:
        """The lanes that still have work after at most `wait` seconds. Raises what a job raised."""
        with self._changed:
            self._changed.wait_for(lambda: self._error or not self._unfinished.total(), wait)
            if self._error:
                raise self._error
            return list(+self._unfinished)

    def dismiss(self) -> None:
        """Start no more jobs, and cut short the waits of those that are running."""
        with self._changed:
            self._dismissed = True
            for lane, queue in self._queues.items():
                for _ in range(lane.threads):
                    queue.put(_Job(-math.inf, 0))
        self.deadline.limit(0)

    def _work(self, lane: JobGroup) -> None:
        deadline.current.set(self.deadline)
        while work := self._queues[lane].get().work:
            try:
                work()
            except ServiceError as fault:
                self.faults.setdefault(lane, fault)
            except Exception as error:  # noqa: BLE001 - `busy_lanes` raises it in the run's own thread
                self._error = self._error or error
            with self._changed:
                self._unfinished[lane] -= 1
                self._changed.notify_all()

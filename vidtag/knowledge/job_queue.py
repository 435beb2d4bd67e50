"""A queue of background jobs that can be cancelled without waiting for the running ones."""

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
    """None tells a worker thread to stop."""


class JobQueue:
    """Runs jobs on daemon threads. An executor's would hold the process until a silent server timed out."""

    def __init__(self) -> None:
        self.deadline = deadline.Deadline()
        self.faults: dict[JobGroup, ServiceError] = {}
        """The first `ServiceError` of each group."""
        self._queues: dict[JobGroup, PriorityQueue[_Job]] = {}
        self._numbers = count()
        self._unfinished: Counter[JobGroup] = Counter()
        self._changed = Condition()
        self._error: Exception | None = None
        self._cancelled = False

    def add(self, group: JobGroup, work: Callable[[], None], priority: float = 0) -> None:
        """Queue a job. A group's jobs start by priority, lowest first, and then first in, first out."""
        with self._changed:
            if self._cancelled:
                return
            if group not in self._queues:
                self._queues[group] = PriorityQueue()
                for _ in range(group.threads):
                    Thread(target=self._run_worker, args=[group], name="vidtag lookup", daemon=True).start()
            self._unfinished[group] += 1
            self._queues[group].put(_Job(priority, next(self._numbers), work))

    def busy_groups(self, wait: float = 0) -> list[JobGroup]:
        """The groups that still have work after at most `wait` seconds. Raises what a job raised."""
        with self._changed:
            self._changed.wait_for(lambda: self._error or not self._unfinished.total(), wait)
            if self._error:
                raise self._error
            return [group for group, jobs in self._unfinished.items() if jobs > 0]

    def cancel(self) -> None:
        """Start no more jobs, and cut short the waits of those that are running."""
        with self._changed:
            self._cancelled = True
            for group, queue in self._queues.items():
                for _ in range(group.threads):
                    queue.put(_Job(-math.inf, 0))
        self.deadline.limit(0)

    def _run_worker(self, group: JobGroup) -> None:
        deadline.current.set(self.deadline)
        while work := self._queues[group].get().work:
            try:
                work()
            except ServiceError as fault:
                self.faults.setdefault(group, fault)
            except Exception as error:  # noqa: BLE001 - `busy_groups` raises it in the run's own thread
                self._error = self._error or error
            with self._changed:
                self._unfinished[group] -= 1
                self._changed.notify_all()

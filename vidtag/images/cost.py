"""The time and memory that a block of code takes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

_SECONDS_BETWEEN_READINGS = 0.01


@dataclass
class Cost:
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_mb: float = 0.0
    """How far the process's resident memory rose above its level at the start."""


@contextmanager
def measure_cost() -> Iterator[Cost]:
    """Fill in the yielded `Cost`. Memory is sampled, as tracing it would slow Python's loops severalfold."""
    cost, process, finished = Cost(), psutil.Process(), threading.Event()
    at_start = process.memory_info().rss

    def read_memory() -> None:
        cost.peak_mb = max(cost.peak_mb, (process.memory_info().rss - at_start) / 1e6)

    def keep_reading() -> None:
        while not finished.wait(_SECONDS_BETWEEN_READINGS):
            read_memory()

    reader = threading.Thread(target=keep_reading, daemon=True)
    reader.start()
    start, cpu_start = time.perf_counter(), time.process_time()
    try:
        yield cost
    finally:
        cost.seconds, cost.cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        finished.set()
        reader.join()
        read_memory()

"""Turns a function that calls back with items into an iterator, as the shot detector drives the decode."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import Queue
from threading import Event
from typing import TypeVar

T = TypeVar("T")


class _Cancelled(BaseException):
    """Unwinds the producer. It is no Exception, so that a plugin in between is not blamed for it."""


def iterate_in_thread(produce: Callable[[Callable[[T | None], None]], None]) -> Iterator[T]:
    """Run `produce` in a thread, and yield each item that it passes to its callback, through a short queue.

    Once the iterator is closed, the callback stops the producer. Passing None checks for only that.
    """
    items: Queue[T | None] = Queue(maxsize=4)
    cancelled = Event()

    def emit(item: T | None) -> None:
        if cancelled.is_set():
            raise _Cancelled
        if item is not None:
            items.put(item)

    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(produce, emit)
        outcome.add_done_callback(lambda _: items.put(None))
        try:
            while (item := items.get()) is not None:
                yield item
        finally:
            cancelled.set()
            while not items.empty():
                items.get()
        outcome.result()

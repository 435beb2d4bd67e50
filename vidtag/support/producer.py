"""An iterator over what a function pushes. It is needed because the detector drives the decode."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import Queue
from threading import Event
from typing import TypeVar

T = TypeVar("T")


class _Abandoned(BaseException):
    """Unwinds the producer. It is no Exception, so that a plugin in between is not blamed for it."""


def iterate_in_thread(produce: Callable[[Callable[[T | None], None]], None]) -> Iterator[T]:
    """What `produce` hands over, from a thread of its own that runs only a little ahead.

    Handing over None only asks whether anyone still listens: if not, the producer is stopped.
    """
    items: Queue[T | None] = Queue(maxsize=4)
    abandoned = Event()

    def hand_over(item: T | None) -> None:
        if abandoned.is_set():
            raise _Abandoned
        if item is not None:
            items.put(item)

    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(produce, hand_over)
        outcome.add_done_callback(lambda _: items.put(None))
        try:
            while (item := items.get()) is not None:
                yield item
        finally:
            abandoned.set()
            while not items.empty():
                items.get()
        outcome.result()

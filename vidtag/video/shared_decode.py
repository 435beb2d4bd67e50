"""Hands pictures from the scan's decode to a text source in another thread through a short backlog."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from threading import Condition
from typing import NamedTuple

from vidtag.core.arrays import Image
from vidtag.support.errors import VidtagError
from vidtag.support.progress import log

BACKLOG_BYTES = 32 << 20
"""The scan waits once the pictures that the source has yet to take are this large together."""
_CHECK_SECONDS = 0.1

Sample = tuple[float, float, Image]
"""A picture's time, the next one's, and its pixels."""


class Sampling(NamedTuple):
    rate: float
    resolution: int


class SharedDecode:
    """Joins one scan and one source. Either may never come, or stop at any time, and the other goes on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._changed = Condition()
        self._sampling: Sampling | None = None
        self._backlog: deque[Sample] = deque()
        self._has_begun = self._is_complete = self._is_closed = False

    def close(self, is_complete: bool = False) -> None:
        """Say that no more pictures will come, or that none is wanted. Only the first call counts."""
        with self._changed:
            if not self._is_closed:
                self._is_closed, self._is_complete = True, is_complete
            self._changed.notify_all()

    # The source's side.

    @contextmanager
    def on_offer(self) -> Iterator[None]:
        """Let `sample_pictures` find this decode in the block. The scan waits until it does, or the end."""
        token = offered_decode.set(self)
        try:
            yield
        finally:
            offered_decode.reset(token)
            self.close()
            self._backlog.clear()

    def samples(self, sampling: Sampling, alone: Iterator[Sample]) -> Iterator[Sample]:
        """The scan's pictures, or those of `alone` if the scan gives none or is already taken."""
        with self._changed:
            if self._sampling:
                return alone
            self._sampling = sampling
            self._changed.notify_all()
        return self._received(alone)

    def _received(self, alone: Iterator[Sample]) -> Iterator[Sample]:
        try:
            yield from iter(self._take, None)
        finally:
            self.close()
        if not self._has_begun:
            yield from alone
        elif not self._is_complete:
            raise VidtagError(f"The pictures of {self.path} stopped early. Run with --debug to see why.")

    def _take(self) -> Sample | None:
        with self._changed:
            self._changed.wait_for(lambda: self._backlog or self._is_closed)
            self._changed.notify_all()
            return self._backlog.popleft() if self._backlog else None

    # The scan's side. It calls `check_cancelled` while it waits.

    def await_sampling(self, check_cancelled: Callable[[], None]) -> Sampling | None:
        """What the source asks for, or None if it needs no pictures."""
        with self._changed:
            self._wait(lambda: self._sampling is not None, check_cancelled)
            return None if self._is_closed else self._sampling

    def send(self, samples: Iterable[Sample], check_cancelled: Callable[[], None]) -> None:
        """Pass the samples on, unless the source has gone. A fault in making one ends only the sharing."""
        if self._is_closed:
            return
        try:
            for sample in samples:
                if not self._put(sample, check_cancelled):
                    return
        except Exception:  # noqa: BLE001 - the source reports that its pictures stopped early
            log.debug("A text source's picture could not be made.", exc_info=True)
            self.close()

    def _put(self, sample: Sample, check_cancelled: Callable[[], None]) -> bool:
        with self._changed:
            self._wait(lambda: len(self._backlog) * sample[2].nbytes < BACKLOG_BYTES, check_cancelled)
            if self._is_closed:
                return False
            self._has_begun = True
            self._backlog.append(sample)
            self._changed.notify_all()
            return True

    def _wait(self, is_ready: Callable[[], bool], check_cancelled: Callable[[], None]) -> None:
        while not self._changed.wait_for(lambda: self._is_closed or is_ready(), _CHECK_SECONDS):
            check_cancelled()


offered_decode: ContextVar[SharedDecode | None] = ContextVar("offered_decode", default=None)

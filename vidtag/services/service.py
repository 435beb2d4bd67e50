"""Calling an outside service: rate-limited, retried a few times, and bounded in time and size."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

from vidtag.services import deadline
from vidtag.services.rate_limiter import Rate, RateLimiter
from vidtag.support.cache import cache_key
from vidtag.support.errors import ServiceError

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

RETRY_PAUSES = (1.0, 2.0)
SILENCE_SECONDS = 10.0
REPLY_SECONDS = 30.0
REPLY_BYTES = 5_000_000


class Unavailable(ServiceError):  # noqa: N818
    """A temporary failure, which `Service.call` retries. The message follows the service's name."""

    def __init__(self, fault: str, rest: float | None = None) -> None:
        super().__init__(fault)
        self.rest = rest
        """The seconds that the service asks callers to wait, as in Retry-After."""


class RefusedError(ServiceError):
    """The service answered with a status such as 403, so the same request would be refused again."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes
    """Empty if it was longer than `REPLY_BYTES`."""


class Service:
    """A client for one web service, with rate limits, retries and time-outs. Threads may share it.

    `cool_off` is the seconds to pause when the service throttles without a Retry-After header.
    """

    def __init__(self, name: str, address: str, rates: Sequence[Rate] = (), cool_off: float = 60) -> None:
        self.name = name
        self.cool_off = cool_off
        self.rate_limiter = RateLimiter(name, cache_key(name, address), rates)

    @staticmethod
    def contact() -> str:
        """How a service can reach whoever runs vidtag, fit for a header. It may be empty."""
        return quote(os.environ.get("VIDTAG_CONTACT", "").strip(), safe=" @:/+;,?=&%#")

    @classmethod
    def user_agent(cls) -> str:
        return (
            f"vidtag/{version('vidtag')} ({cls.contact() or 'finds when the tags of a video are on screen'})"
        )

    def call(self, attempt: Callable[[], T]) -> T:
        """Call `attempt` within the rate limits, and retry it if it raises `Unavailable`."""
        pauses = iter(RETRY_PAUSES)
        while True:
            self.rate_limiter.acquire()
            try:
                return attempt()
            except Unavailable as fault:
                pause = next(pauses, None)
                if fault.rest:
                    self.rate_limiter.pause(fault.rest)
                    if pause is None:
                        raise self.rate_limiter.throttled(fault.rest) from None
                elif pause is None or not deadline.sleep(pause):
                    raise ServiceError(f"{self.name} {fault}. Try again later.") from None

    def request(self, method: str, url: str, **arguments: Any) -> Reply:
        """One try, to be made within `call`. It follows no redirect. The `arguments` are httpx's."""
        import httpx

        headers = {"User-Agent": self.user_agent(), **arguments.pop("headers", {})}
        try:
            with _client().stream(
                method, url, headers=headers, timeout=SILENCE_SECONDS, **arguments
            ) as reply:
                status = reply.status_code
                wait = retry_after(reply.headers.get("Retry-After", ""))
                if status == 429:
                    raise Unavailable("is at its rate limit", self.cool_off if wait is None else wait)
                if status >= 500:
                    raise Unavailable(f"is down (HTTP {status})", wait)
                return Reply(status, reply.headers, _body(reply))
        except httpx.TimeoutException:
            raise Unavailable("did not answer in time") from None
        except httpx.ConnectError as error:
            raise Unavailable(f"could not be reached ({error})") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:  # These may quote a header, and so a key.
            raise Unavailable(f"could not be reached ({type(error).__name__})") from None

    def accepted(self, reply: Reply) -> bytes:
        """The reply's body. Raises `ServiceError` unless its status is 200."""
        if reply.status != 200:
            raise RefusedError(
                f"{self.name} refused the request (HTTP {reply.status}). See docs/services.md."
            )
        return reply.body

    @staticmethod
    @contextmanager
    def reading() -> Iterator[None]:
        """A block for parsing a reply. An error from a malformed one becomes `Unavailable`."""
        try:
            yield
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            raise Unavailable("sent a reply that cannot be read") from error


def retry_after(header: str) -> float | None:
    """The seconds that the header asks for, as a number or as a date."""
    with suppress(ValueError, OverflowError):
        if header.strip().isdecimal():
            return float(header)
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None


def _body(reply: httpx.Response) -> bytes:
    body, give_up_at = bytearray(), time.monotonic() + REPLY_SECONDS
    for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > REPLY_BYTES:
            return b""
        if time.monotonic() > give_up_at:
            raise Unavailable("did not answer in time")
    return bytes(body)


@cache
def _client() -> httpx.Client:
    import httpx  # Here, so that a run which calls no service never pays for it.

    try:
        return httpx.Client()
    except (ImportError, OSError, ValueError) as error:
        raise ServiceError(
            f"No service can be called ({type(error).__name__}). Check the proxy and SSL_CERT_FILE settings."
        ) from error

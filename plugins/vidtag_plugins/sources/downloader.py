"""yt-dlp as vidtag runs it: silent, paced, bounded, and with its errors in plain words."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from vidtag_plugins.sources.messages import Messages, redact
from vidtag_plugins.sources.refusals import DownloadError, explain


@contextmanager
def downloader(
    address: str, messages: Messages, before_request: Callable[[str], None], **options: Any
) -> Iterator[Any]:
    """A `YoutubeDL` that calls `before_request` with the address of each HTTP request it is about to send.

    What goes wrong in the block becomes a `DownloadError` about `address`, or a `Throttled`.
    """
    import yt_dlp

    class PacedYoutubeDL(yt_dlp.YoutubeDL):  # type: ignore[misc]
        def urlopen(self, req: Any) -> Any:
            before_request(req if isinstance(req, str) else req.url)
            return super().urlopen(req)

    common = {
        "logger": messages,
        "color": "no_color",
        "noprogress": True,
        "cachedir": False,
        "noplaylist": True,
        "extract_flat": "in_playlist",
        "socket_timeout": 20,
        "retries": 3,
        "fragment_retries": 3,
        "extractor_retries": 2,
    }
    try:
        with PacedYoutubeDL(common | options) as youtube:
            yield youtube
    except yt_dlp.utils.YoutubeDLError as error:
        message = redact(str(error).replace(address, ""))
        with_cookies = "cookiefile" in options or "cookiesfrombrowser" in options
        raise explain(address, message, messages.warnings, with_cookies) from error


@dataclass
class DownloadProgress:
    """Shows a download's progress and stops it at the limit, which yt-dlp keeps only if it knows the size."""

    source: str
    megabytes: int
    advance: Callable[[float], None]
    shown: float = 0

    def __call__(self, state: dict[str, Any]) -> None:
        done = state.get("downloaded_bytes") or 0
        if max(done, state.get("total_bytes") or 0) > self.megabytes * 1e6:
            raise DownloadError(self.source, f"is over {self.megabytes:,} MB. Raise yt-dlp.max_megabytes.")
        if total := state.get("total_bytes") or state.get("total_bytes_estimate"):
            self.advance(done / total - self.shown)
            self.shown = done / total

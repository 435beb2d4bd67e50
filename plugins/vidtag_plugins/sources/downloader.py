"""yt-dlp as vidtag runs it: silent, bounded, and with its errors in plain words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from vidtag import VidtagError, log

_COOKIES = "Pass your cookies with --set yt-dlp.cookies=FILE or --set yt-dlp.cookies_from_browser=firefox"
LIVE = "is a live stream that has not ended. Try again when it has."
BOT_CHECK = f"is behind a check for bots. {_COOKIES}, or try from another network."
THROTTLED = "cannot be fetched for now, as the site is limiting your requests. Try again in an hour."
# Sites' messages overlap ("sign in" is in most), so the order matters.
_CAUSES = {
    r"not a bot|captcha challenge|anti-bot challenge": BOT_CHECK,
    r"isn.t available, try again later|rate-limited|HTTP Error 429": THROTTLED,
    r"private video|video is private": f"is private. {_COOKIES}, if your account may watch it.",
    r"in your country|geo.?restrict|from your location": "is blocked in your country. Use a copy on disk.",
    r"live event will begin|premieres in": LIVE,
    r"members.only|sign in to|log ?in required|registered users": f"needs an account. {_COOKIES}.",
    r"DRM protect": "is protected by DRM, so it cannot be decoded. Use an unprotected copy.",
    r"No space left|not enough space": "does not fit on the disk. Make room, or run `vidtag cache --clear`.",
    r"Unsupported URL": "holds no video that yt-dlp can find. Check the address.",
    r"HTTP Error 404|HTTP Error 410|video unavailable": "does not exist, or was removed. Check the address.",
}


class DownloadError(VidtagError):
    def __init__(self, address: str, cause: str) -> None:
        super().__init__(f"{address} {cause}")
        self.cause = cause
        self.known = cause in _CAUSES.values()


def known_cause(message: str) -> str | None:
    return next((cause for sign, cause in _CAUSES.items() if re.search(sign, message, re.I)), None)


@dataclass
class Messages:
    """yt-dlp's logger. Without one it prints, however quiet it is told to be."""

    warnings: list[str] = field(default_factory=list)

    def debug(self, message: str) -> None:
        """Left out of the log: these hold signed addresses."""

    def warning(self, message: str) -> None:
        self.warnings.append(message)
        log.debug("yt-dlp: %s", message)

    error = warning


@contextmanager
def downloader(address: str, **options: Any) -> Iterator[Any]:
    """A `YoutubeDL`. What goes wrong in the block becomes a `DownloadError` about `address`."""
    import yt_dlp

    common = {
        "logger": Messages(),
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
        with yt_dlp.YoutubeDL(common | options) as youtube:
            yield youtube
    except yt_dlp.utils.YoutubeDLError as error:
        message = str(error).replace(address, "")
        raise DownloadError(address, known_cause(message) or _unknown_cause(message)) from error


def _unknown_cause(message: str) -> str:
    said = re.split(r"\n| \(caused by |; please report", re.sub(r"^(ERROR: )+(\[.*?\] \S*: )?", "", message))[
        0
    ]
    return f"cannot be fetched: {said.rstrip('. ')}. Check the address and the network, or update yt-dlp."

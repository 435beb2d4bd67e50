"""yt-dlp's errors as vidtag's own, each with its cause and a remedy."""

import re
from collections.abc import Sequence
from importlib.util import find_spec

from vidtag import Throttled, VidtagError

HAS_DENO_PACKAGE = find_spec("deno") is not None
"""Some platforms have no wheel of Deno, and there a command that asks for one would fail."""
UPGRADE = f'pip install -U "yt-dlp[{"default,deno" if HAS_DENO_PACKAGE else "default"}]"'
LIVE = "is a live stream that has not ended. Try again when it has."

_PASS_COOKIES = (
    "Pass your cookies with --set yt-dlp.cookies=FILE or --set yt-dlp.cookies_from_browser=firefox"
)
_RENEW_COOKIES = "Your cookies were not enough. Sign in again and use fresh ones"
_BOT_CHECK = re.compile(r"not a bot|captcha challenge|anti-bot challenge", re.IGNORECASE)
# YouTube words a temporary ban as if the video had gone: "Video unavailable. This content isn't available".
_RATE_LIMIT = re.compile(
    r"content isn.t available([.,]|$)|rate-limited|HTTP Error 429|IP is likely being blocked", re.IGNORECASE
)
# Sites' messages overlap ("sign in" is in most), so the order matters.
_CAUSES = {
    r"private video|video is private": "is private. {cookie_advice}, if your account may watch it.",
    r"in your country|geo.?restrict|from your location": "is blocked in your country. Use a copy on disk.",
    r"live event will begin|premieres in": LIVE,
    r"members.only|sign in to|log ?in required|registered users|use --cookies": (
        "needs an account. {cookie_advice}."
    ),
    r"DRM protect": "is protected by DRM, so it cannot be decoded. Use an unprotected copy.",
    r"No space left|not enough space": "does not fit on the disk. Make room, or run `vidtag cache --clear`.",
    r"Unsupported URL": "holds no video that yt-dlp can find. Check the address.",
    r"HTTP Error 404|HTTP Error 410|video unavailable": "does not exist, or was removed. Check the address.",
}


class DownloadError(VidtagError):
    """One address cannot be fetched. `known` is false if yt-dlp's reason was not recognised."""

    def __init__(self, address: str, cause: str, known: bool = True) -> None:
        super().__init__(f"{address} {cause}")
        self.cause = cause
        self.known = known


class RateLimitError(Throttled):
    """The site says that it has had too many requests."""


class BotCheckError(Throttled):
    """The site takes this session for a bot, and so will refuse its other videos too."""


def explain(address: str, message: str, warnings: Sequence[str], with_cookies: bool) -> VidtagError:
    """The error to raise for yt-dlp's error `message`, which came after these `warnings`."""
    cookie_advice = _RENEW_COOKIES if with_cookies else _PASS_COOKIES
    if _BOT_CHECK.search(message):
        return BotCheckError(
            f"{address} is behind a check for bots. {cookie_advice}, or try from another network."
        )
    cause = next((text for sign, text in _CAUSES.items() if re.search(sign, message, re.IGNORECASE)), None)
    # yt-dlp only warns of each HTTP 429 from YouTube, and then fails with a message that does not name it.
    evidence = [message] if cause else [message, *warnings]
    if any(map(_RATE_LIMIT.search, evidence)):
        return RateLimitError(
            f"{address} cannot be fetched for now, as the site is limiting your requests. "
            "Try again in an hour."
        )
    if cause:
        return DownloadError(address, cause.format(cookie_advice=cookie_advice))
    remedy = f"Check the address and the network, or upgrade yt-dlp: {UPGRADE}"
    return DownloadError(address, f"cannot be fetched: {_summary(message)}. {remedy}", known=False)


def is_throttling(message: str) -> bool:
    """Whether a message of yt-dlp's reports a rate limit or a check for bots."""
    return bool(_RATE_LIMIT.search(message) or _BOT_CHECK.search(message))


def _summary(message: str) -> str:
    """yt-dlp's message without its prefixes, and without the advice that is meant for its own users."""
    text = re.sub(r"^(ERROR: )+(\[.*?\] \S*: )?", "", message)
    text = re.split(r"\n| \(caused by |; please report|\. Use --list-formats", text)[0]
    return text.rstrip(". ")

"""Passing yt-dlp's warnings to vidtag's log."""

import re
from dataclasses import dataclass, field

from vidtag import log
from vidtag_plugins.sources.refusals import HAS_DENO_PACKAGE, UPGRADE

_GET_RUNTIME = f"Run: {UPGRADE}" if HAS_DENO_PACKAGE else f"Install Deno from deno.com, and run: {UPGRADE}"

# The warnings that the user must act on, and what vidtag says in their place.
_ADVICE = {
    r"No supported JavaScript runtime|(challenge|Signature) solving failed": (
        f"yt-dlp cannot run YouTube's JavaScript, so some videos will not load. {_GET_RUNTIME}"
    ),
    r"cookies are no longer valid": (
        "YouTube no longer accepts your cookies. Sign in again and use fresh ones."
    ),
    r"(cannot|failed to) decrypt .*cookie|Cannot extract cookies": (
        "Some of your browser's cookies cannot be read. Export them, and use --set yt-dlp.cookies=FILE."
    ),
}
_ADDRESS = re.compile(r"(?P<scheme>\w+://)(?:[^/\s]*@)?(?P<host>[^/?#\s'\"]+)[^\s'\"]*")
_OTHER_SECRETS = re.compile(r"(with url: |\?(?=\S+=))\S+|(\bcookie['\"]?: |header value ).*", re.IGNORECASE)


@dataclass
class Messages:
    """yt-dlp's logger. Without one it prints, however quiet it is told to be."""

    advice_given: set[str] = field(default_factory=set)
    """Share it among a run's downloads, so that each piece of advice is shown once."""
    warnings: list[str] = field(default_factory=list)

    def debug(self, message: str) -> None:
        """yt-dlp's account of its progress, which is not logged."""

    def warning(self, message: str) -> None:
        self.warnings.append(message)
        log.debug("yt-dlp: %s", redact(message))
        for sign, advice in _ADVICE.items():
            if re.search(sign, message) and advice not in self.advice_given:
                self.advice_given.add(advice)
                log.warning(advice)

    error = warning


def redact(message: str) -> str:
    """The message without cookies or signed addresses, so that it is safe to paste into a bug report."""
    message = _ADDRESS.sub(_host_only, message)
    return _OTHER_SECRETS.sub(r"\1\2...", message)


def _host_only(address: re.Match[str]) -> str:
    """A signature may be in the path as well as the query. Links to yt-dlp's own help stay whole."""
    if address[0].startswith("https://github.com/yt-dlp/"):
        return address[0]
    return f"{address['scheme']}{address['host']}/..."

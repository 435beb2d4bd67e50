"""Groups sources by site, so that `index` can postpone all the videos of a site that limits requests."""

from urllib.parse import urlsplit

_HOST_ALIASES = {"youtu.be": "youtube.com", "youtube-nocookie.com": "youtube.com"}
_HOST_PREFIXES = ("www.", "m.", "music.", "player.")

Throttles = dict[str, str]
"""By site, the error that it answered with."""


def site_of(source: str, plugin_name: str) -> str:
    """The host of a web address, or the plugin's name for any other source."""
    try:
        address = urlsplit(source)
    except ValueError:
        return plugin_name
    if address.scheme not in ("http", "https"):
        return plugin_name
    host = address.netloc.rpartition("@")[2].lower()
    for prefix in _HOST_PREFIXES:
        host = host.removeprefix(prefix)
    return _HOST_ALIASES.get(host, host)

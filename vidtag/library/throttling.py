"""The sites that are limiting requests. `index` asks them nothing more, and leaves their videos for later."""

from urllib.parse import urlsplit

_OTHER_HOSTS = {"youtu.be": "youtube.com", "youtube-nocookie.com": "youtube.com"}
_HOST_PREFIXES = ("www.", "m.", "music.", "player.")

Throttles = dict[str, str]
"""By site, the error that it answered with."""


def site_of(source: str, plugin_name: str) -> str:
    """The host of a web address. Any other source counts as one site with all that its plugin fetches."""
    try:
        address = urlsplit(source)
    except ValueError:
        return plugin_name
    if address.scheme not in ("http", "https"):
        return plugin_name
    host = address.netloc.rpartition("@")[2].lower()
    for prefix in _HOST_PREFIXES:
        host = host.removeprefix(prefix)
    return _OTHER_HOSTS.get(host, host)

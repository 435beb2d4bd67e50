"""What the two sources of Flickr's photos share: the search words, and the image hosts."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from vidtag import Photo, Service, VidtagError

# No user name, backslash, space or query: nothing on which two parsers could disagree about the host.
_PLAIN_ADDRESS = re.compile(r"(https?://[a-z0-9.-]+(?::\d+)?)(/[\w./~-]+)", re.ASCII)
_OPERATORS = re.compile(r'(?<!\S)-+|["|*~()+\\]')
_IMAGE_COOL_OFF = 3600
"""Flickr's image hosts throttle for up to an hour without saying so, and retries prolong it."""


def search_words(tag: str) -> str:
    """The tag without what a search would take for an operator, such as a leading minus."""
    return " ".join(_OPERATORS.sub(" ", tag).split())


def require_addresses(*addresses: str) -> None:
    for address in addresses:
        if not re.match(r"https?://[^/\s]", address):
            raise ValueError(f"{address!r} is not an address that starts with https://")


class ImageHosts:
    """Downloads photos, only from the allowed hosts, since a photo's address is untrusted."""

    def __init__(self, origins: Sequence[str]) -> None:
        self._origins = [origin.rstrip("/") for origin in origins]
        self._service = Service("Flickr's image server", " ".join(self._origins), cool_off=_IMAGE_COOL_OFF)

    def photo_id(self, address: str) -> str | None:
        """An id from the file's name (the photo's number, version and size). None if it is not allowed."""
        match = _PLAIN_ADDRESS.fullmatch(address)
        if match and any(fnmatchcase(match[1], origin) for origin in self._origins):
            return f"flickr:{PurePosixPath(match[2]).stem}"
        return None

    def load(self, photo: Photo) -> bytes:
        if not self.photo_id(photo.location):
            raise VidtagError("It is not on one of the service's image hosts.")
        reply = self._service.call(lambda: self._service.request("GET", photo.location))
        if reply.status in (401, 403):
            # Either the photo is private or the caller is blocked. vidtag tries another photo to tell.
            self._service.accepted(reply)
        if reply.status != 200 or not reply.body:
            raise VidtagError(f"It has gone, moved or is too large (HTTP {reply.status}).")
        return reply.body

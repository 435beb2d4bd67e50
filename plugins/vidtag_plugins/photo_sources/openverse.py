"""Flickr's openly licensed photos, through Openverse's search."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vidtag import Photo, Rate, Service
from vidtag_plugins.photo_sources.hosted import ImageHosts, require_addresses, search_words

LARGEST_PAGE = 20
"""Without an account. More is answered with HTTP 401."""
_RESIZABLE = re.compile(r"(/\d+_[0-9a-f]+)(?:_[wzcb])?\.jpg$")
"""The sizes above 320 pixels that share its secret. Larger ones have secrets of their own."""
_PUBLIC_DOMAIN = {"cc0": "CC0", "pdm": "Public Domain Mark"}


@dataclass
class Openverse:
    """Flickr's openly licensed photos, through Openverse. It needs no key."""

    url: str = "https://api.openverse.org/v1/images/"
    image_hosts: tuple[str, ...] = ("https://*.staticflickr.com",)

    searches_a_minute = 20
    keep_seconds = 7 * 24 * 3600
    notice = "The photos were found with Openverse, which does not endorse or certify this product."

    def __post_init__(self) -> None:
        require_addresses(self.url, *self.image_hosts)
        self._service = Service(
            "Openverse", self.url, [Rate(self.searches_a_minute, 60), Rate(200, 24 * 3600)]
        )
        self._images = ImageHosts(self.image_hosts)

    def search(self, tag: str, count: int) -> Sequence[Photo]:
        words = search_words(tag)
        return self._service.call(lambda: self._search(words, count)) if words else []

    def load(self, photo: Photo) -> bytes:
        return self._images.load(photo)

    def _search(self, words: str, count: int) -> list[Photo]:
        query = {"q": words, "source": "flickr", "page_size": min(count, LARGEST_PAGE)}
        reply = self._service.request("GET", self.url, params=query)
        self._pause_if_quota_spent(reply.headers)
        if reply.status == 400:
            return []
        with self._service.reading():
            return list(filter(None, map(self._photo, json.loads(self._service.accepted(reply))["results"])))

    def _pause_if_quota_spent(self, headers: Mapping[str, str]) -> None:
        """Obey the reply's quota, which may be lower than published or shared with other users."""
        for name, remaining in headers.items():
            scope = name.removeprefix("x-ratelimit-available-")
            if scope != name and remaining == "0":
                per_minute = headers.get(f"x-ratelimit-limit-{scope}", "").endswith("/min")
                self._service.rate_limiter.pause(60 if per_minute else 3600)

    def _photo(self, row: dict[str, Any]) -> Photo | None:
        text = {name: value for name, value in row.items() if isinstance(value, str)}
        location = _RESIZABLE.sub(r"\1_n.jpg", text.get("url", ""))
        if not (photo_id := self._images.photo_id(location)):
            return None
        terms, page = text.get("license", ""), text.get("foreign_landing_url", "")
        licence_name = _PUBLIC_DOMAIN.get(terms, f"CC {terms.upper()}")
        licence = f"{licence_name} {text.get('license_version', '')}"
        return Photo(
            id=photo_id,
            location=location,
            # Only a tag that a machine made has an accuracy.
            tags=tuple(str(tag["name"]) for tag in row.get("tags") or () if tag.get("accuracy") is None),
            owner=text.get("creator_url") or text.get("creator"),
            title=text.get("title"),
            author=text.get("creator"),
            licence=licence.strip() if terms else None,
            page=page if page.startswith(("https://", "http://")) else None,
        )

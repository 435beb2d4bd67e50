"""Photos from Flickr's own search. flickrapi is unmaintained, so only this module imports it."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from vidtag import Photo, Rate, Service, ServiceError, Unavailable
from vidtag_plugins.photo_sources.hosted import ImageHosts, require_addresses, search_words

SIZES = ("url_n", "url_m", "url_s")
"""320, 500 and 240 pixels long. A size that a photo does not have is absent from the reply."""
_BAD_KEY_ERROR = 100
_BAD_QUERY_ERRORS = (1, 3, 18, 20, 116)
_TEMPORARY_ERRORS = (0, 10, 105, 106, 201)
_MACHINE_TAG = re.compile(r"[^:]+:[^=]+=")
_CC_TERMS = ("BY", "BY-SA", "BY-ND", "BY-NC", "BY-NC-SA", "BY-NC-ND")
LICENCES = {
    "0": "All rights reserved",
    "7": "No known copyright restrictions",
    "8": "United States Government work",
    "9": "CC0 1.0",
    "10": "Public Domain Mark 1.0",
    **{str(number): f"CC {terms} 2.0" for number, terms in zip((4, 5, 6, 2, 1, 3), _CC_TERMS, strict=True)},
    **{str(number): f"CC {terms} 4.0" for number, terms in enumerate(_CC_TERMS, start=11)},
}


@dataclass
class Flickr:
    """Flickr's most relevant photos. It needs a key in FLICKR_API_KEY."""

    url: str = "https://api.flickr.com/services/rest/"
    image_hosts: tuple[str, ...] = ("https://*.staticflickr.com",)

    keep_seconds = 24 * 3600
    notice = "This product uses the Flickr API but is not endorsed or certified by SmugMug, Inc."

    @classmethod
    def available(cls) -> bool:
        return bool(_api_key())

    def __post_init__(self) -> None:
        require_addresses(self.url, *self.image_hosts)
        self._key = _api_key()
        if not self._key:
            raise ValueError("FLICKR_API_KEY is not set. Set it, or use openverse, which needs no key")
        self._service = Service("Flickr", self.url, [Rate(3500, 3600)], cool_off=600)
        self._images = ImageHosts(self.image_hosts)

    def search(self, tag: str, count: int) -> Sequence[Photo]:
        words = search_words(tag)
        return self._service.call(lambda: self._search(words, count)) if words else []

    def load(self, photo: Photo) -> bytes:
        return self._images.load(photo)

    def _search(self, words: str, count: int) -> list[Photo]:
        import flickrapi

        # flickrapi would log the key, so it is never told it.
        client = flickrapi.FlickrAPI("", "", format="parsed-json", store_token=False)
        client.REST_URL = self.url
        client.flickr_oauth.session = SimpleNamespace(post=self._post)
        try:
            with self._service.reading():
                reply = client.photos.search(
                    text=words,
                    sort="relevance",
                    safe_search=1,
                    content_types=0,
                    media="photos",
                    extras=",".join(["tags", "license", "owner_name", *SIZES]),
                    per_page=count,
                )
                return list(filter(None, map(self._photo, reply["photos"]["photo"])))
        except flickrapi.FlickrError as error:
            # Flickr's own message is left out: nothing promises that it never quotes the key.
            if error.code in _BAD_QUERY_ERRORS:
                return []
            if error.code in _TEMPORARY_ERRORS:
                raise Unavailable(f"is down (error {error.code})") from None
            if error.code == _BAD_KEY_ERROR:
                raise ServiceError(
                    "Flickr refused the key. Correct FLICKR_API_KEY, or unset it to use Openverse."
                ) from None
            raise ServiceError(f"Flickr refused the search (error {error.code}). Try again later.") from None

    def _post(self, url: str, data: dict[str, Any], **_: object) -> SimpleNamespace:
        """Send flickrapi's request. Its own session needs a secret to sign with, and loses Retry-After."""
        reply = self._service.request("POST", url, data={**data, "api_key": self._key})
        return SimpleNamespace(status_code=reply.status, content=self._service.accepted(reply))

    def _photo(self, row: dict[str, Any]) -> Photo | None:
        text = {name: str(value) for name, value in row.items() if value not in (None, "")}
        location = next((text[size] for size in SIZES if size in text), "")
        if not (photo_id := self._images.photo_id(location)):
            return None
        return Photo(
            id=photo_id,
            location=location,
            tags=tuple(tag for tag in text.get("tags", "").split() if not _MACHINE_TAG.match(tag)),
            owner=text["owner"],
            title=text.get("title"),
            author=text.get("ownername"),
            licence=LICENCES.get(text.get("license", "")),
            page="https://www.flickr.com/photos/" + quote(f"{text['owner']}/{text['id']}", safe="/@"),
        )


def _api_key() -> str:
    return os.environ.get("FLICKR_API_KEY", "").strip()

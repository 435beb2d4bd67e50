"""The wrapper around a photo source."""

import math
from collections.abc import Iterable

from vidtag.core.media import Photo
from vidtag.core.protocols import PhotoSource
from vidtag.plugins.guard import Guarded, as_plugin_error
from vidtag.plugins.registry import PluginInfo

_WEEK = 7 * 24 * 3600


class CheckedPhotoSource(Guarded):
    @property
    def online(self) -> bool:
        return self._optional("online", True)

    @property
    def keep_seconds(self) -> float | None:
        return self._optional("keep_seconds", _WEEK)

    @property
    def searches_a_minute(self) -> float:
        return self._optional("searches_a_minute", math.inf)

    @property
    def notice(self) -> str | None:
        return self._optional("notice", None)

    def search(self, tag: str, count: int) -> list[Photo]:
        answer = self.plugin_as(PhotoSource).search(tag, count) or []
        photos = list(answer)[:count] if isinstance(answer, Iterable) else None
        if photos is None or not all(isinstance(photo, Photo) for photo in photos):
            raise self.misbehaved("returned from search what is not a Photo")
        return photos

    def load(self, photo: Photo) -> bytes:
        image = self.plugin_as(PhotoSource).load(photo)
        if not isinstance(image, bytes):
            raise self.misbehaved("returned from load what is not bytes")
        return image


def is_available(info: PluginInfo) -> bool:
    """Ask the class whether it can work here, as one that cannot may refuse to be built."""
    with as_plugin_error(info):
        available = getattr(info.load(), "available", None)
        return available is None or bool(available())

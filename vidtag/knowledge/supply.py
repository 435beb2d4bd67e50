"""What the host adds to a photo source: checks, a cache, and the sense to stop calling one that is down."""

import io
import json
from contextlib import suppress
from dataclasses import asdict

from PIL import Image as Pillow

from vidtag.cache import Cache, cache_key
from vidtag.errors import PluginError, ServiceError, VidtagError
from vidtag.media import Photo
from vidtag.photos import FORMATS
from vidtag.plugins.guard import Guarded
from vidtag.reporting import log

KEEP_SECONDS = 7 * 24 * 3600
DOWNLOAD_PIXELS = 4096 * 4096
FAILED_DOWNLOADS_IN_A_ROW = 4


class Supply:
    """One video's use of a source on this machine, whose photos are read only when they are needed."""

    keep_seconds: float | None = None

    def __init__(self, source: Guarded) -> None:
        self.source = source

    def search(self, tag: str, count: int) -> list[Photo]:
        photos = list(self.source.search(tag, count) or ())[:count]
        if not all(isinstance(photo, Photo) for photo in photos):
            raise self.source.misbehaved("returned from search what is not a Photo")
        return photos

    def has(self, photo: Photo) -> bool:
        """Whether `load` can give the photo without waiting for a service."""
        return True

    def download(self, photo: Photo) -> None:
        """Try to get a photo that `has` denies."""

    def load(self, photo: Photo) -> bytes:
        if not isinstance(image := self.source.load(photo), bytes):
            raise self.source.misbehaved("returned from load what is not bytes")
        return image


class OnlineSupply(Supply):
    """One video's use of a service. Each answer is cached as it comes, so an interrupted run resumes."""

    def __init__(self, source: Guarded, fresh: bool) -> None:
        super().__init__(source)
        self.keep_seconds = getattr(source, "keep_seconds", KEEP_SECONDS)
        self._fresh = fresh
        self._images: dict[str, bytes] = {}
        """By the photo's id. Empty for one that is gone or unusable, so that it is not asked for again."""
        self._search_fault: ServiceError | None = None
        self._failed_downloads = 0

    def search(self, tag: str, count: int) -> list[Photo]:
        key = cache_key(self.source, tag.casefold(), count)
        if (photos := self._recall(key)) is None:
            if self._search_fault:
                raise self._search_fault
            try:
                photos = super().search(tag, count)
            except ServiceError as fault:
                self._search_fault = fault
                raise
            Cache("photo-searches").put(
                key, json.dumps([asdict(p) for p in photos]).encode(), self.keep_seconds
            )
        if not self._fresh:
            self._images |= Cache("photos").get_many(photo.id for photo in photos)
        return photos

    def has(self, photo: Photo) -> bool:
        return bool(self._images.get(photo.id))

    def download(self, photo: Photo) -> None:
        if photo.id in self._images or self._failed_downloads >= FAILED_DOWNLOADS_IN_A_ROW:
            return
        try:
            image = _checked(super().load(photo))
        except ServiceError:
            self._failed_downloads += 1
            raise
        except PluginError:
            raise
        except VidtagError as error:
            log.debug("Skipped %s. %s", photo.location, error)
            image = b""
        self._failed_downloads = 0
        Cache("photos").put(photo.id, image, self.keep_seconds)
        self._images[photo.id] = image

    def load(self, photo: Photo) -> bytes:
        return self._images[photo.id]

    def _recall(self, key: str) -> list[Photo] | None:
        with suppress(KeyError, TypeError, ValueError):  # nothing is stored, or nothing readable
            if not self._fresh:
                rows = json.loads(Cache("photo-searches").get(key) or b"")
                return [Photo(**row | {"tags": tuple(row["tags"])}) for row in rows]
        return None


def _checked(image: bytes) -> bytes:
    """A stranger's photo, judged by its header alone."""
    with (
        suppress(OSError, ValueError, SyntaxError, Pillow.DecompressionBombError),
        Pillow.open(io.BytesIO(image), formats=FORMATS) as picture,
    ):
        if picture.width * picture.height <= DOWNLOAD_PIXELS:
            return image
    raise VidtagError("It is too large, or not an image.")

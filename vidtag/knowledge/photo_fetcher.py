"""Fetches photos from a photo source. An online source is cached, and dropped after repeated failures."""

import io
import json
from contextlib import suppress
from dataclasses import asdict
from threading import Lock

from PIL import Image as Pillow

from vidtag.core.media import Photo
from vidtag.inputs.photos import FORMATS
from vidtag.plugins.checked import CheckedPhotoSource
from vidtag.services.service import RefusedError
from vidtag.support.cache import Cache, cache_key
from vidtag.support.errors import PluginError, ServiceError, Throttled, VidtagError
from vidtag.support.progress import log

MAX_DOWNLOAD_PIXELS = 4096 * 4096
MAX_CONSECUTIVE_FAILURES = 8
RETRY_PHOTO_SECONDS = 3600
"""How long a photo is left alone after a fault that may pass, such as HTTP 500."""


class PhotoFetcher:
    """Fetches one video's photos from a local source. A photo is read only when it is needed."""

    keep_seconds: float | None = None

    def __init__(self, source: CheckedPhotoSource) -> None:
        self.source = source

    def search(self, tag: str, count: int) -> list[Photo]:
        return self.source.search(tag, count)

    def has(self, photo: Photo) -> bool:
        """Whether `load` can give the photo without waiting for a service."""
        return True

    def download(self, photo: Photo) -> None:
        """Try to download a photo for which `has` is false."""

    def download_fault(self) -> ServiceError | None:
        """Why downloads failed, if the service is to blame and not the photos."""
        return None

    def load(self, photo: Photo) -> bytes:
        return self.source.load(photo)


class OnlinePhotoFetcher(PhotoFetcher):
    """Fetches one video's photos from a service. Each answer is cached, so an interrupted run resumes."""

    def __init__(self, source: CheckedPhotoSource, fresh: bool) -> None:
        super().__init__(source)
        self.keep_seconds = source.keep_seconds
        self._fresh = fresh
        self._images: dict[str, bytes] = {}
        """By the photo's id. Empty for one that is gone or unusable, so that it is not asked for again."""
        self._search_fault: ServiceError | None = None
        self._delivered: list[Photo] = []
        """Photos that the service has delivered, the latest last."""
        self._failures: dict[str, ServiceError] = {}
        """By the photo's id: faults that may be the photo's or the service's."""
        self._failed_downloads = 0
        self._check_lock = Lock()

    def search(self, tag: str, count: int) -> list[Photo]:
        key = cache_key(self.source, tag.casefold(), count)
        if (photos := self._cached_search(key)) is None:
            if self._search_fault:
                raise self._search_fault
            try:
                photos = super().search(tag, count)
            except ServiceError as fault:
                self._search_fault = fault
                raise
            as_json = json.dumps([asdict(photo) for photo in photos])
            Cache("photo-searches").put(key, as_json.encode(), self.keep_seconds)
        if not self._fresh:
            self._images |= Cache("photos").get_many(photo.id for photo in photos)
            self._delivered[:0] = filter(self.has, photos)
        return photos

    def has(self, photo: Photo) -> bool:
        return bool(self._images.get(photo.id))

    def download(self, photo: Photo) -> None:
        if photo.id in self._images or photo.id in self._failures or self._too_many_failures():
            return
        try:
            image = _checked_image(super().load(photo))
        except Throttled:
            self._failed_downloads = MAX_CONSECUTIVE_FAILURES
            raise
        except ServiceError as fault:
            self._failures[photo.id] = fault
            self._failed_downloads += 1
        except PluginError:
            raise
        except VidtagError as error:
            self._skip(photo.id, error, self.keep_seconds)
        else:
            self._store(photo.id, image, self.keep_seconds)
            self._delivered.append(photo)
            self._failed_downloads = 0
        self._check_service()

    def download_fault(self) -> ServiceError | None:
        faults = list(self._failures.values())
        # With no other photo to compare, one refusal more likely means a private photo than a block.
        if len(faults) == 1 and isinstance(faults[0], RefusedError) and not self._delivered:
            return None
        return faults[0] if faults else None

    def load(self, photo: Photo) -> bytes:
        return self._images[photo.id]

    def _check_service(self) -> None:
        """Skip the photos that failed if the service still delivers one that it delivered before.

        A photo that has become private and a block on the caller both get HTTP 403.
        """
        with self._check_lock:
            failures = dict(self._failures)
            if not failures or not self._delivered or self._too_many_failures():
                return
            try:
                super().load(self._delivered[-1])
            except PluginError:
                raise
            except VidtagError:
                self._failed_downloads += 1
                self._delivered.insert(0, self._delivered.pop())  # it may be private too, so try another next
                return
            for photo_id, fault in failures.items():
                lasting = isinstance(fault, RefusedError)
                self._skip(photo_id, fault, self.keep_seconds if lasting else RETRY_PHOTO_SECONDS)
                del self._failures[photo_id]
            self._failed_downloads = 0

    def _too_many_failures(self) -> bool:
        return self._failed_downloads >= MAX_CONSECUTIVE_FAILURES

    def _skip(self, photo_id: str, error: VidtagError, seconds: float | None) -> None:
        log.debug("Skipped the photo %s. %s", photo_id, error)
        self._store(photo_id, b"", seconds)

    def _store(self, photo_id: str, image: bytes, seconds: float | None) -> None:
        Cache("photos").put(photo_id, image, seconds)
        self._images[photo_id] = image

    def _cached_search(self, key: str) -> list[Photo] | None:
        with suppress(KeyError, TypeError, ValueError):  # nothing is stored, or nothing readable
            if not self._fresh:
                rows = json.loads(Cache("photo-searches").get(key) or b"")
                return [Photo(**row | {"tags": tuple(row["tags"])}) for row in rows]
        return None


def _checked_image(image: bytes) -> bytes:
    """The bytes, if their header shows an image of an acceptable size. Nothing is decoded."""
    with (
        suppress(OSError, ValueError, SyntaxError, Pillow.DecompressionBombError),
        Pillow.open(io.BytesIO(image), formats=FORMATS) as picture,
    ):
        if picture.width * picture.height <= MAX_DOWNLOAD_PIXELS:
            return image
    raise VidtagError("It is too large, or not an image.")

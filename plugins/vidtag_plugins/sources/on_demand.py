"""Fetching a web video's sound and captions when they are first asked for."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from http.cookiejar import Cookie
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from vidtag import Cache, ServiceError, cache_key, progress
from vidtag_plugins.sources.downloader import DownloadProgress
from vidtag_plugins.sources.refusals import DownloadError, RateLimitError
from vidtag_plugins.sources.streams import Stream, choose_captions, choose_sound
from vidtag_plugins.sources.youtube import video_identity

Part = Literal["sound", "captions"]

KEEP_SECONDS = 7 * 24 * 3600
# A new upload gains its automatic captions within hours.
_KEEP_ABSENCE_SECONDS = 24 * 3600
# YouTube's signed addresses last for six hours. Another site's may be refused sooner.
_ADDRESS_SECONDS = 5 * 3600
_ADDRESS_EXPIRED = re.compile(r"HTTP Error (401|403|404|410)")
_LAST_EXTRACTED = "last extracted"


@dataclass(frozen=True, repr=False)
class _Extraction:
    """What is needed to download each part. It holds signed addresses and cookies, so it is never stored."""

    streams: dict[Part, Stream | None]
    page: str
    cookies: list[Cookie]
    time: float


class OnDemand:
    """One video's sound and captions. Each is downloaded at most once, and threads may share it."""

    def __init__(
        self,
        source: str,
        open_downloader: Callable[..., AbstractContextManager[Any]],
        max_megabytes: int,
        fresh: bool,
    ) -> None:
        self._source = source
        self._open_downloader = open_downloader
        self._max_megabytes = max_megabytes
        self._fresh = fresh
        self._cache = Cache("videos")
        self._extraction: _Extraction | None = None
        self._downloaded: dict[Part, Path] = {}

    def fetch_sound(self) -> Path | None:
        return self._fetch("sound")

    def fetch_captions(self) -> Path | None:
        return self._fetch("captions")

    def remember(self, youtube: Any, info: dict[str, Any]) -> _Extraction:
        """Keep an extraction of the video, so that fetching a part needs no other."""
        streams: dict[Part, Stream | None] = {"sound": choose_sound(info), "captions": choose_captions(info)}
        absent = [part for part, stream in streams.items() if stream is None]
        self._cache.put(self._key("absent"), json.dumps(absent).encode(), _KEEP_ABSENCE_SECONDS)
        self._cache.put(_LAST_EXTRACTED, self._video_key(), _ADDRESS_SECONDS)

        common = {"id": info.get("id"), "http_headers": info.get("http_headers")}
        streams = {part: stream and common | stream for part, stream in streams.items()}
        page = info.get("webpage_url") or self._source
        self._extraction = _Extraction(streams, page, list(youtube.cookiejar), time.time())
        return self._extraction

    def _fetch(self, part: Part) -> Path | None:
        try:
            self._cache.folder.mkdir(parents=True, exist_ok=True)
            # One lock for both parts, so that they share one extraction.
            with FileLock(self._cache.folder / f"{self._key('parts')}.lock"):
                if path := self._cached_file(part):
                    return path
                if self._is_known_absent(part):
                    return None
                return self._download_with_valid_address(part)
        except OSError as error:
            cause = f"cannot have its {part} saved: {error.strerror}. Check {self._cache.folder}."
            raise DownloadError(self._source, cause) from error

    def _cached_file(self, part: Part) -> Path | None:
        path = self._downloaded.get(part)
        if path is None and not self._fresh and (name := self._cache.get(self._key(part))):
            path = self._cache.folder / name.decode()
        return path if path and path.is_file() else None

    def _is_known_absent(self, part: Part) -> bool:
        if self._extraction:
            return self._extraction.streams[part] is None
        return part in json.loads(self._cache.get(self._key("absent")) or b"[]")

    def _download_with_valid_address(self, part: Part) -> Path | None:
        if self._extraction and time.time() - self._extraction.time < _ADDRESS_SECONDS:
            try:
                return self._download(part, self._extraction)
            except DownloadError as error:
                if not _ADDRESS_EXPIRED.search(str(error.__cause__)):
                    raise
        return self._download(part, self._extract())

    def _extract(self) -> _Extraction:
        # The pause between downloads is for different videos. Each request is paced in any case.
        is_other_video = self._cache.get(_LAST_EXTRACTED) != self._video_key()
        options = {"format": "bv/b", "playlist_items": "1"}
        with self._open_downloader(self._source, downloading=is_other_video, **options) as youtube:
            return self.remember(youtube, youtube.extract_info(self._source, download=False))

    def _download(self, part: Part, extraction: _Extraction) -> Path | None:
        stream = extraction.streams[part]
        if stream is None:
            return None
        # The stream is in the name so that a download never goes on from another stream's part.
        name = cache_key(self._source, part, stream.get("format_id"), stream.get("language"))
        path = self._cache.folder / f"{name}.{re.sub(r'[^a-z0-9]', '', stream.get('ext') or '') or part}"
        path.unlink(missing_ok=True)
        if stream.get("data") is not None:  # some sites' captions come with the extraction
            path.write_text(stream["data"], encoding="utf-8", errors="replace")
        else:
            with (
                progress(f"Downloading the {part}", 1) as advance,
                self._session(part, extraction) as youtube,
            ):
                youtube.add_progress_hook(DownloadProgress(self._source, self._max_megabytes, advance))
                youtube.dl(str(path), dict(stream), subtitle=part == "captions")
        if not path.is_file() or not path.stat().st_size:
            raise DownloadError(self._source, f"gave an empty file for its {part}. Try again later.")
        self._downloaded[part] = path
        self._cache.put(self._key(part), path.name.encode(), KEEP_SECONDS)
        return path

    @contextmanager
    def _session(self, part: Part, extraction: _Extraction) -> Iterator[Any]:
        """A `YoutubeDL` for downloading one part, with the cookies that the extraction was given."""
        options: dict[str, Any] = {"skip_unavailable_fragments": False, "updatetime": False}
        if part == "sound":
            options |= {"continuedl": not self._fresh, "on_behalf_of": extraction.page}
        else:
            # YouTube limits captions apart from everything else, and much sooner.
            options |= {"continuedl": False, "records_ban": False}
        try:
            with self._open_downloader(self._source, downloading=False, **options) as youtube:
                for cookie in extraction.cookies:
                    youtube.cookiejar.set_cookie(cookie)
                yield youtube
        except RateLimitError as error:
            if part == "sound":
                raise
            raise ServiceError(
                f"The captions of {self._source} cannot be fetched for now, as the site is limiting "
                "requests for captions. Try again later."
            ) from error

    def _key(self, what: str) -> str:
        return cache_key(self._source, what)

    def _video_key(self) -> bytes:
        return cache_key(video_identity(self._source)).encode()

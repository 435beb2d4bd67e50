"""Related words from other uploaders."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote_plus

from vidtag import Cache, Rate, Service, ServiceError, Tag, Video, cache_key, tag_key
from vidtag_plugins.sources.downloader import downloader
from vidtag_plugins.sources.info import WEB_ADDRESS, video_from_info
from vidtag_plugins.sources.messages import Messages
from vidtag_plugins.sources.refusals import DownloadError, is_throttling
from vidtag_plugins.sources.youtube import BAN_SECONDS, video_identity

KEEP_SECONDS = 7 * 24 * 3600
MOST_VIDEOS = 20
REQUEST_RATES = (Rate(4, 2), Rate(300, 3600))
"""Well under a guest's 1,000 requests an hour, since a ban would stop the user's downloads too."""
_TAGS_IN_QUERY = 3
# The watch page holds the tags, and the `web` client needs no other request.
_WATCH_PAGE_ONLY = {"player_client": ["web"], "player_skip": ["js"], "skip": ["hls", "dash"]}
_NO_STREAMS = {
    "ignore_no_formats_error": True,
    "extractor_args": {"youtube": _WATCH_PAGE_ONLY},
    "socket_timeout": 10,
}


@dataclass
class RelatedVideos:
    """Tags that several channels give to the videos which a YouTube search finds for this one."""

    videos: int = 6
    min_channels: int = 2
    url: str = "https://www.youtube.com/results?search_query={query}&sp=EgIQAQ%3D%3D"
    fresh: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.min_channels <= self.videos <= MOST_VIDEOS:
            raise ValueError(f"min_channels must be from 1 to videos, and videos at most {MOST_VIDEOS}")
        if not WEB_ADDRESS.match(self.url) or "{query}" not in self.url:
            raise ValueError("url must be the address of a search, with {query} in it")
        self._rate_limiter = Service("YouTube's search", self.url, REQUEST_RATES).rate_limiter

    def expand(self, tags: Sequence[str], video: Video) -> Iterator[Tag]:
        # A local file's title may be its name, which the user never meant as a tag.
        query = (video.public and video.title) or " ".join(tags[:_TAGS_IN_QUERY])
        others: list[Video] = []
        try:
            for address in self._search(query, video) if query else ():
                info = self._cached(address, partial(self._video_info, address))
                others.append(video_from_info(info, address, video.path, public=True))
        except ServiceError:
            yield from self._shared_tags(others)
            raise
        yield from self._shared_tags(others)

    def _shared_tags(self, others: Sequence[Video]) -> Iterator[Tag]:
        """The tags of at least `min_channels` channels. One tends to repeat its tags, so counts once."""
        uses = dict.fromkeys(
            (tag_key(tag), other.channel or other.source) for other in others for tag in other.tags
        )
        spelling = {tag_key(tag): tag for video in reversed(others) for tag in video.tags}
        for key, channels in Counter(key for key, _ in uses).most_common():
            if channels >= self.min_channels:
                yield Tag(spelling[key], "suggested", source=f"related videos: {channels} of {len(others)}")

    def _search(self, query: str, video: Video) -> list[str]:
        """The addresses of the videos that the search finds, without `video` itself."""
        address = self.url.replace("{query}", quote_plus(query))
        found = self._cached((address, self.videos), partial(self._result_urls, address))
        pages = {video_identity(page): page for page in found}
        for own_address in filter(None, (video.url, video.source)):
            pages.pop(video_identity(own_address), None)
        return list(pages.values())[: self.videos]

    def _result_urls(self, address: str) -> list[str]:
        try:
            info = self._extract(address, playlist_items=f"1:{self.videos + 1}")
        except DownloadError as error:
            raise ServiceError(f"YouTube's search {error.cause}") from error
        return [entry["url"] for entry in info.get("entries", ()) if WEB_ADDRESS.match(entry.get("url", ""))]

    def _video_info(self, address: str) -> dict[str, Any]:
        try:
            info = self._extract(address, playlist_items="1")
        except DownloadError as error:
            if not error.known:  # A private or removed video is no fault of the service.
                raise ServiceError(f"A related video {error.cause}") from error
            return {}
        return {field: info.get(field) for field in ("title", "description", "tags", "channel", "uploader")}

    def _extract(self, address: str, **options: Any) -> dict[str, Any]:
        messages = Messages()
        try:
            with downloader(address, messages, self._count_request, **_NO_STREAMS, **options) as youtube:
                return youtube.extract_info(address, download=False)
        finally:
            # When no stream is asked for, a refusal is only a warning.
            if any(map(is_throttling, messages.warnings)):
                self._rate_limiter.pause(BAN_SECONDS)
                raise self._rate_limiter.throttled(BAN_SECONDS)

    def _count_request(self, address: str) -> None:
        self._rate_limiter.acquire()

    def _cached(self, request: object, fetch: Callable[[], Any]) -> Any:
        cache, key = Cache("related-videos"), cache_key(request)
        if self.fresh or not (stored := cache.get(key)):
            stored = json.dumps(fetch()).encode()
            cache.put(key, stored, KEEP_SECONDS)
        return json.loads(stored)

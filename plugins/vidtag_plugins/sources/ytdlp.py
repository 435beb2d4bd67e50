"""Videos on the web."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from vidtag import Cache, Video, VidtagError, cache_key, log, open_video, progress, read_text
from vidtag_plugins.sources.downloader import DownloadProgress, downloader
from vidtag_plugins.sources.info import WEB_ADDRESS, language_of, video_from_info
from vidtag_plugins.sources.messages import Messages
from vidtag_plugins.sources.on_demand import KEEP_SECONDS, OnDemand
from vidtag_plugins.sources.refusals import LIVE, DownloadError, RateLimitError
from vidtag_plugins.sources.youtube import YouTubePacer

MOST_MEMBERS = 5000
_DESCRIPTION = ("title", "description", "tags", "categories", "channel", "uploader", "webpage_url")
_COOKIE = re.compile(
    r"(#HttpOnly_)?(\.\S+\tTRUE|[^.#\s]\S*\tFALSE)\t[^\t]*\t(TRUE|FALSE)\t([0-9]+(\.[0-9]+)?)?(\t[^\t]*){2}"
)
_COMMENT = re.compile(r"#(?!HttpOnly_)")


@dataclass
class YtDlp:
    """A video on YouTube or any other site that yt-dlp knows: one small stream, and its sound on demand."""

    height: int = 720
    """The picture's most lines. With fewer, the text of slides and screens cannot be read."""
    cookies: Path | None = None
    cookies_from_browser: str | None = None
    max_megabytes: int = 4000
    fresh: bool = False

    def __post_init__(self) -> None:
        if min(self.height, self.max_megabytes) < 1:
            raise ValueError("height and max_megabytes must be at least 1")
        self._cache = Cache("videos")
        self._advice_given: set[str] = set()

    def claims(self, source: str) -> bool:
        return bool(WEB_ADDRESS.match(source))

    def fetch(self, source: str) -> Video:
        key, folder = cache_key(source, self.height), self._cache.folder
        folder.mkdir(parents=True, exist_ok=True)
        on_demand = OnDemand(source, self._downloader, self.max_megabytes, self.fresh)
        with FileLock(folder / f"{key}.lock"):
            if not (info := self._recall(source)):
                info = self._download(source, key, on_demand)
                self._cache.put(key, json.dumps(info).encode(), KEEP_SECONDS)
        video = video_from_info(info, source, folder / info["file"], public=True)
        fetch_sound = None if _has_sound(video.path) else on_demand.fetch_sound
        return replace(video, fetch_sound=fetch_sound, fetch_captions=on_demand.fetch_captions)

    def members(self, source: str) -> list[str]:
        """The videos of a playlist or channel, or else just `source`."""
        from yt_dlp.extractor import gen_extractor_classes

        extractor = next(each for each in gen_extractor_classes() if each.suitable(source))
        if extractor.is_single_video(source) or self._recall(source):
            return [source]
        with self._downloader(source, downloading=False, playlist_items=f"1:{MOST_MEMBERS + 1}") as youtube:
            info = youtube.extract_info(source, download=False)
        if "entries" not in info:
            return [source]
        members = list(dict.fromkeys(_addresses(info)))
        if not members:
            raise DownloadError(source, "lists no videos. Check the address.")
        if len(members) > MOST_MEMBERS:
            log.warning(f"{source} lists more than {MOST_MEMBERS:,} videos. The rest are left out.")
        return members[:MOST_MEMBERS]

    def _recall(self, source: str) -> dict[str, Any] | None:
        stored = None if self.fresh else self._cache.get(cache_key(source, self.height))
        info = json.loads(stored) if stored else None
        return info if info and (self._cache.folder / info["file"]).is_file() else None

    def _download(self, source: str, key: str, on_demand: OnDemand) -> dict[str, Any]:
        """An interrupted download leaves a .part file, from which the next one goes on."""
        options: dict[str, Any] = {
            "format": "bv/b",
            "format_sort": [f"res:{self.height}", "vcodec:h264", "proto"],
            "playlist_items": "1",
            "paths": {"home": str(self._cache.folder)},
            # The format is in the name so that a download never goes on from another stream's part.
            "outtmpl": f"{key}.%(format_id).40S.%(ext)s",
            "overwrites": True,
            "continuedl": not self.fresh,
            "skip_unavailable_fragments": False,
            "updatetime": False,
            "fixup": "never",
        }
        with (
            progress("Downloading the video", 1) as advance,
            self._downloader(source, downloading=True, **options) as youtube,
        ):
            info = youtube.extract_info(source, download=False)
            if "entries" in info:
                raise DownloadError(
                    source, "is a playlist or channel. Give one video, or use `vidtag index`."
                )
            if info.get("live_status") in ("is_live", "is_upcoming"):
                raise DownloadError(source, LIVE)
            on_demand.remember(youtube, info)
            youtube.add_progress_hook(DownloadProgress(source, self.max_megabytes, advance))
            youtube.process_info(info)
        description = {field: info.get(field) for field in _DESCRIPTION}
        return description | {"language": language_of(info), "file": Path(info["filepath"]).name}

    @contextmanager
    def _downloader(
        self,
        source: str,
        *,
        downloading: bool,
        on_behalf_of: str | None = None,
        records_ban: bool = True,
        **options: Any,
    ) -> Iterator[Any]:
        """A paced `YoutubeDL` with the user's cookies.

        `downloading` adds the pause between videos. `on_behalf_of` is the page of a stream on another
        host, to which that page's pace and ban then apply. `records_ban` makes a rate limit a ban.
        """
        if self.cookies:
            options["cookiefile"] = _cookie_jar(Path(self.cookies))
        if self.cookies_from_browser:
            options["cookiesfrombrowser"] = tuple(self.cookies_from_browser.split(":", maxsplit=1))
        pacer = YouTubePacer(bool(self.cookies or self.cookies_from_browser), downloading)
        if on_behalf_of:
            pacer.before_request(on_behalf_of)
        try:
            with downloader(source, Messages(self._advice_given), pacer.before_request, **options) as youtube:
                yield youtube
        except RateLimitError:  # not a check for bots, which another network can end at once
            if records_ban:
                pacer.record_ban()
            raise


def _has_sound(path: Path) -> bool:
    """Read from the file, as many sites do not say what their streams hold."""
    try:
        with open_video(path) as container:
            return bool(container.streams.audio)
    except VidtagError:  # reported when the video is decoded
        return False


def _addresses(playlist: dict[str, Any]) -> Iterator[str]:
    """A channel is a playlist of playlists. Videos that share one page are told apart by their streams."""
    for entry in filter(None, playlist["entries"]):
        if "entries" in entry:
            yield from _addresses(entry)
            continue
        own_page = entry.get("_type", "video") == "video" and entry.get("webpage_url")
        address = own_page if own_page and own_page != playlist.get("webpage_url") else entry.get("url", "")
        if WEB_ADDRESS.match(address):
            yield address


def _cookie_jar(path: Path) -> io.StringIO:
    """A copy, as yt-dlp writes to its cookie file, and without bad lines, whose secrets it would print."""
    lines = read_text(path).split("\n")
    cookies = [line for line in lines if _COOKIE.fullmatch(line)]
    if not cookies:
        raise VidtagError(f"{path} holds no cookies. Export them in the Netscape format, with tabs.")
    for number, line in enumerate(lines, start=1):
        if line.strip() and not _COMMENT.match(line) and not _COOKIE.fullmatch(line):
            log.warning(f"Skipped line {number} of {path}, which is not a cookie in the Netscape format.")
    return io.StringIO("\n".join(["# Netscape HTTP Cookie File", *cookies, ""]))

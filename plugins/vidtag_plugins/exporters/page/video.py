"""What a page needs in order to name a video, play it, and link to its site."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import av

from vidtag import Footage, Result, VideoFacts, VidtagError, cache_key, open_video, without_folders
from vidtag_plugins.exporters.common import address, is_web
from vidtag_plugins.exporters.page.video_paths import is_file, relative_url, video_urls

LENGTH_SLACK_SECONDS = 0.5
"""Browsers and FFmpeg count a file's length a little differently."""

_SECOND = "SECOND"
_TIME_PARAMETERS = {"youtube.com": "t", "youtu.be": "t", "bilibili.com": "t", "dailymotion.com": "start"}


def find_footage(video: VideoFacts, folder: Path) -> Footage | None:
    """The file that was analysed, if it is where it was or in the page's `folder`."""
    for file in _files_of_its_name(video, folder):
        with suppress(VidtagError):
            return Footage.of(replace(video, path=str(file)))
    return None


def describe_video(result: Result, footage: Footage | None, folder: Path) -> dict[str, Any]:
    video = result.video
    mentions = [mention for tag in result.tags for mention in (*tag.mentions, *tag.possible_mentions)]
    end = max([video.duration, *(mention.end for mention in mentions)])  # the sound may outlast the picture
    return {
        "key": cache_key(video.sha256 or video.fingerprint or _name(video), video.picture_start)[:12],
        "title": without_path(video.title) or _name(video),
        "name": _name(video),
        "sha256": None if is_web(video.source) else video.sha256,
        "fetched": is_web(video.source),
        "link": _link_around_time(without_folders(video.url)) if video.url and is_web(video.url) else None,
        "duration": video.duration,
        "end": end,
        "shape": video.width / video.height if video.width and video.height else None,
        "scale": result.scale,
        "sources": video_urls(footage.path, folder) if footage else _sources_to_come(video, folder),
        "replaced": not footage and bool(_files_of_its_name(video, folder)),
        "lengths": None if result.partial else _lengths(video.duration, end, footage),
        "silent": bool(footage and not footage.has_sound),
        # Other players subtract a late first timestamp.
        "browserStart": round(max(0.0, footage.start_time), 3) if footage else 0.0,
    }


def without_path(title: str | None) -> str | None:
    """A title that is a path, as some programs write, is cut to the file's name."""
    is_path = title and (PureWindowsPath(title).root or title.startswith(("file:", "http:", "https:")))
    return without_folders(title) if title and is_path else title


def _files_of_its_name(video: VideoFacts, folder: Path) -> list[Path]:
    if not video.path:
        return []
    return [file for file in (Path(video.path), folder / PureWindowsPath(video.path).name) if is_file(file)]


def _sources_to_come(video: VideoFacts, folder: Path) -> list[str]:
    """A file that is missing now can still be put beside the page."""
    if not video.path or is_web(video.source) or _files_of_its_name(video, folder):
        return []
    return [relative_url(Path(_name(video)))]


def _lengths(duration: float, end: float, footage: Footage | None) -> tuple[float, float]:
    """The least and most seconds that a browser may give for the file. A page can check nothing else."""
    lengths = [duration, end]
    if footage:
        with open_video(footage.path) as container:
            lengths.append((container.duration or 0) / av.time_base or duration)
        lengths.append(max(lengths) + footage.start_time)
    return min(lengths) - LENGTH_SLACK_SECONDS, max(lengths) + LENGTH_SLACK_SECONDS


def _name(video: VideoFacts) -> str:
    """A fetched video's address, or else its file's name."""
    if is_web(video.source):
        return without_folders(address(video))
    return PureWindowsPath(address(video)).name  # a Windows path may have either slash


def _link_around_time(url: str) -> tuple[str, str]:
    """The parts of the address that go before and after a number of seconds."""
    parts = urlsplit(url)
    site = ".".join((parts.hostname or "").split(".")[-2:])
    if name := _TIME_PARAMETERS.get(site):
        query = [(key, value) for key, value in parse_qsl(parts.query) if key != name]
        parts = parts._replace(query=urlencode([*query, (name, _SECOND)]), fragment="")
    else:
        parts = parts._replace(fragment=f"t={_SECOND}s" if site == "vimeo.com" else f"t={_SECOND}")
    before, _, after = parts.geturl().rpartition(_SECOND)
    return before, after

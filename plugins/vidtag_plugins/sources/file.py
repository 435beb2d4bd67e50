"""Videos on this machine."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vidtag import Video, VidtagError, log, open_video, read_text
from vidtag_plugins.sources.folders import videos_under
from vidtag_plugins.sources.info import WEB_ADDRESS, video_from_info

_CONTAINER_KEYS = {
    "title": ("title", "com.apple.quicktime.title"),
    "tags": ("keywords", "com.apple.quicktime.keywords", "tags", "wm/category"),
    "description": ("description", "com.apple.quicktime.description", "synopsis", "comment"),
    "categories": ("genre",),
    "channel": ("artist",),
    "webpage_url": ("purl", "comment"),
}


@dataclass
class LocalFile:
    """A video file, described by the .info.json beside it or else by its own metadata."""

    def claims(self, source: str) -> bool:
        return not WEB_ADDRESS.match(source)

    def fetch(self, source: str) -> Video:
        path = _existing(source)
        if path.is_dir():
            raise VidtagError(
                f"{source} is a folder. Name a video in it, or use `vidtag index` for them all."
            )
        video = video_from_info(_sidecar(path), source, path, public=False)
        if video.tags and video.title:
            return video
        embedded = video_from_info(_embedded(path), source, path, public=False)
        video = replace(embedded, **{field: value for field, value in vars(video).items() if value})
        return replace(video, title=video.title or path.stem)

    def members(self, source: str) -> list[str]:
        """The videos anywhere under a folder, linked folders included. It says what it passes over."""
        folder = _existing(source)
        if not folder.is_dir():
            return [source]
        videos = [str(path) for path in videos_under(folder)]
        if not videos:
            raise VidtagError(f"There are no videos under {source}. Check the folder, or name each file.")
        return videos


def _existing(source: str) -> Path:
    if not source:
        raise VidtagError("The video's name is empty. Give a file, or an address that starts with https://.")
    try:
        path = Path(source).expanduser() if source.startswith(("~/", "~\\")) else Path(source)
        path.stat()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise VidtagError(
            f"Cannot open {source}: {cause}. Check the path, or give an address that starts with https://."
        ) from error
    return path


def _sidecar(video: Path) -> dict[str, Any]:
    names = (f"{video.stem}.info.json", f"{video.name}.info.json")
    # Path.is_file would raise for a name that the longer ending makes too long.
    path = next((found for name in names if os.path.isfile(found := video.with_name(name))), None)  # noqa: PTH113
    if path is None:
        return {}
    try:
        info = json.loads(read_text(path), strict=False)
    except (ValueError, RecursionError) as error:
        raise VidtagError(f"{path} is not valid JSON: {error}. Correct it, or remove it.") from error
    if not isinstance(info, dict):
        raise VidtagError(f'{path} is not an object such as {{"tags": ["dog"]}}. Correct it, or remove it.')
    info = {key.strip().lower(): value for key, value in info.items()}
    if info.get("_type") == "playlist":
        log.warning(f"{path} describes a playlist or channel, not this video, so it is not used.")
        return {}
    return info


def _embedded(path: Path) -> dict[str, Any]:
    with open_video(path) as container:
        metadata = {key.lower(): value for key, value in container.metadata.items()}
    return {
        field: next(filter(None, map(metadata.get, keys)), None) for field, keys in _CONTAINER_KEYS.items()
    }

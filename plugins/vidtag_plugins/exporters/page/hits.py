"""A search's hits in the form that the hits page's script reads."""

import mimetypes
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from vidtag import Footage, Mention, Result, TagResult, VidtagError, tag_key, to_jpeg
from vidtag_plugins.exporters.common import Place, address, is_web, kind_of
from vidtag_plugins.exporters.page.content import keyframe_showing
from vidtag_plugins.exporters.page.pictures import SIDES
from vidtag_plugins.exporters.page.video import describe_video, find_footage
from vidtag_plugins.exporters.page.video_paths import short_folders

Picture = tuple[float, bytes]
"""A time in the video, and a JPEG of it."""


def is_of_hits(result: Result) -> bool:
    """Only the results that a search gives have no shots."""
    return not result.shots


def describe_hits(results: Sequence[Result], folder: Path) -> tuple[dict[str, Any], list[list[bytes]]]:
    """The videos and their hits, best first, and each video's pictures, for a page in `folder`."""
    videos, hits, jpegs = [], [], []
    for number, (result, shown_folder) in enumerate(zip(results, _folders(results), strict=True)):
        footage = find_footage(result.video, folder)
        videos.append(describe_video(result, footage, folder) | {"folder": shown_folder})
        own: list[bytes] = []
        for tag in result.tags:
            for place in tag.places:
                hit = _hit(tag, place) | {"video": number}
                if picture := _picture(place, result, footage):
                    hit |= {"picture": len(own), "pictureTime": picture[0]}
                    own.append(picture[1])
                hits.append(hit)
        jpegs.append(own)
    hits.sort(key=lambda hit: (-hit["score"], not hit["corrected"]))
    return {"videos": videos, "hits": hits}, jpegs


def _hit(tag: TagResult, place: Place) -> dict[str, Any]:
    query_type, _ = mimetypes.guess_type(tag.tag)
    return {
        "tag": tag.tag,
        "key": tag_key(tag.tag),
        # A picture's name is no tag, so there is nothing to correct.
        "markable": not (query_type or "").startswith("image/"),
        "kind": kind_of(place),
        "text": place.text if isinstance(place, Mention) else None,
        **{name: getattr(place, name) for name in ("start", "end", "score", "corrected")},
    }


def _picture(place: Place, result: Result, footage: Footage | None) -> Picture | None:
    """The best keyframe of a span. Words may come and go between keyframes, so theirs is from the video."""
    row = keyframe_showing(place, result.keyframes) if isinstance(place, Mention) else place.keyframe
    if footage and (row is None or not result.thumbnails):
        time = (place.start + place.end) / 2
        with suppress(VidtagError, StopIteration):  # the file may be damaged there
            return time, to_jpeg(next(footage.pictures([time])), SIDES[0])
    if row is None:
        around = (n for n, each in enumerate(result.keyframes) if each.start <= place.start < each.end)
        row = next(around, None)
    if row is None or not result.thumbnails:
        return None
    return result.keyframes[row].time, result.thumbnails[row]


def _folders(results: Sequence[Result]) -> list[str]:
    """Each video's folder or, if it was downloaded, its site."""
    addresses = [address(result.video) for result in results]
    files = [each for each in addresses if not is_web(each)]
    folders = dict(zip(files, short_folders(files), strict=True))
    return [folders[each] if each in folders else urlsplit(each).hostname or "" for each in addresses]

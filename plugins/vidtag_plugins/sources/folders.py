"""Finding the videos under a folder."""

import os
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path

from vidtag import VidtagError, log, open_video

VIDEO_ENDINGS = {
    *(".360", ".3g2", ".3gp", ".asf", ".avi", ".divx", ".dv", ".f4v", ".flv", ".gif", ".insv", ".m2t"),
    *(".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf"),
    *(".ogv", ".qt", ".rm", ".rmvb", ".tod", ".ts", ".vob", ".webm", ".wmv", ".y4m"),
}
"""These are taken unopened, so that a broken one is reported. Any other file is taken if it holds video."""

# Photos, their sidecars and documents. A folder may hold thousands, and FFmpeg opens some photos as videos.
_OTHER_ENDINGS = {
    *(".aae", ".arw", ".avif", ".cr2", ".cr3", ".dng", ".heic", ".heif", ".hif", ".insp", ".jpeg", ".jpg"),
    *(".json", ".mp3", ".mpo", ".nef", ".orf", ".pdf", ".raf", ".rw2", ".srt", ".tar", ".thm", ".tif"),
    *(".tiff", ".txt", ".wav", ".webp", ".xml", ".xmp", ".zip"),
}
SUBTITLE_ENDINGS = {".srt", ".vtt", ".ass", ".ssa"}
_READ_WITH_A_VIDEO = (".info.json", *SUBTITLE_ENDINGS)
_KINDS_NAMED = 6


def videos_under(folder: Path) -> list[Path]:
    """The videos in order of their paths. One line of the log counts everything else, by kind."""
    videos = []
    passed_over: Counter[str] = Counter()
    for path in _files(folder, passed_over):
        if _is_video(path):
            videos.append(path)
        elif not path.name.lower().endswith(_READ_WITH_A_VIDEO):
            passed_over[path.suffix.lower() or "without an ending"] += 1
    if total := passed_over.total():
        kinds = [f"{count:,} {kind}" for kind, count in passed_over.most_common(_KINDS_NAMED)]
        others = ["others"] if len(passed_over) > _KINDS_NAMED else []
        what = "item" if total == 1 else "items"
        log.warning(f"Passed over {total:,} {what} under {folder}: {', '.join(kinds + others)}.")
    return sorted(videos)


def _files(folder: Path, passed_over: Counter[str]) -> Iterator[Path]:
    """Each file that is not hidden. A folder is entered once, however many links lead to it."""
    # A link to a folder above would bring in everything beside this one.
    entered = set(folder.resolve().parents)
    waiting = deque([folder])
    while waiting:
        current = waiting.popleft()
        if (real := current.resolve()) in entered:
            continue
        entered.add(real)
        try:
            paths = sorted(current.iterdir())
        except OSError as error:
            log.warning(f"Cannot look in {current}: {error.strerror}. Check its permissions.")
            continue
        for path in paths:
            # Unlike Path's methods, these do not raise for a link that leads somewhere forbidden.
            if path.name.startswith("."):
                passed_over["hidden"] += 1
            elif os.path.isdir(path):  # noqa: PTH112
                waiting.append(path)
            elif os.path.isfile(path):  # noqa: PTH113
                yield path
            else:
                passed_over["unreadable"] += 1


def _is_video(path: Path) -> bool:
    ending = path.suffix.lower()
    if ending in VIDEO_ENDINGS or ending in _OTHER_ENDINGS:
        return ending in VIDEO_ENDINGS
    try:
        with open_video(path) as container:
            if container.format.name == "mjpeg":  # any file with JPEGs in it, such as a database
                return False
            # FFmpeg guesses a raw format from the ending alone, and then finds no frame size.
            return any(track.codec_context and track.width for track in container.streams.video)
    except VidtagError:
        return False

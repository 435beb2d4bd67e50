"""Relative paths from a page to its video, which give away neither the user's name nor an absolute path."""

import getpass
import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from vidtag import VideoFacts, cache_key, log

LINKS_FOLDER = ".vidtag-links"
_PARENTS_OF_HOMES = {"home", "users"}


def video_urls(video: VideoFacts, page_folder: Path) -> list[str]:
    """Where the browser looks for the video, in order. The last is beside the page, in case both are sent."""
    if not (video.path and os.path.isfile(video.path)):  # noqa: PTH113 - Path's raises for a locked folder
        return []
    given = Path(video.path)
    file = given.parent.resolve() / given.name
    path = _relative_path(file, page_folder) or _link(file, page_folder)
    paths = dict.fromkeys(filter(None, [path, Path(file.name)]))
    return [quote(os.fsencode(path.as_posix())) for path in paths]


def _relative_path(file: Path, page_folder: Path) -> Path | None:
    """None if the path would name the user, or spell out the absolute path."""
    try:
        shared = Path(os.path.commonpath([file, page_folder]))
    except ValueError:  # they are on different drives
        return None
    folders = [name.casefold() for name in file.parent.relative_to(shared).parts]
    if folders:
        from_the_root = shared == shared.parent
        into_a_home = _PARENTS_OF_HOMES.intersection([shared.name.casefold(), *folders[:-1]])
        names_the_user = any(user in folder for user in _user_names() for folder in folders)
        if from_the_root or into_a_home or names_the_user:
            return None
    return Path(os.path.relpath(file, page_folder))


def _user_names() -> set[str]:
    names = set()
    with suppress(KeyError, OSError):  # a container's user may have no name
        names.add(getpass.getuser())
    with suppress(RuntimeError):
        names.add(Path.home().name)
    return {name.casefold() for name in names if name}


def _link(file: Path, page_folder: Path) -> Path | None:
    """Make a symbolic link to the video beside the page, and return the path to it."""
    stat = file.stat()
    # The link keeps the file's name, which saved marks go by. Its folder tells namesakes apart.
    path = Path(LINKS_FOLDER, cache_key(stat.st_size, stat.st_mtime_ns, stat.st_ino)[:12], file.name)
    link = page_folder / path
    try:
        link.parent.mkdir(parents=True, exist_ok=True)
        if link.is_symlink():
            link.unlink()
        link.symlink_to(file)
    except OSError:
        with suppress(OSError):
            link.parent.rmdir()
            link.parent.parent.rmdir()
        log.warning("No link to %s can be made here. To play it, write the page in its folder.", file)
        return None
    return path

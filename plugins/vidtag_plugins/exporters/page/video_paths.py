"""Relative paths from a page to its video, which give away neither the user's name nor an absolute path."""

import getpass
import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from urllib.parse import quote

from vidtag import cache_key, log

LINKS_FOLDER = ".vidtag-links"
_PARENTS_OF_HOMES = {"home", "users"}


def video_urls(video: Path, page_folder: Path) -> list[str]:
    """Where the browser looks for the video, in order. The last is beside the page, in case both are sent."""
    file = video.parent.resolve() / video.name
    path = _relative_path(file, page_folder) or _link(file, page_folder)
    return [relative_url(each) for each in dict.fromkeys(filter(None, [path, Path(file.name)]))]


def relative_url(path: Path) -> str:
    return quote(os.fsencode(path.as_posix()))


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path's raises for a locked folder


def short_folders(files: Sequence[str]) -> list[str]:
    """Each file's folder, from the last one that they all share, and without the user's name."""
    folders = [PureWindowsPath(file).parent.parts for file in files]  # a Windows path may have either slash
    shared = list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False)))
    first = max(1, len(shared) - 1)
    return ["/".join(_after_the_user(parts, first)) for parts in folders]


def _after_the_user(parts: Sequence[str], first: int) -> Sequence[str]:
    """The parts from `first` on. A tilde stands for those up to the last that names a user."""
    names, users = [part.casefold() for part in parts], _user_names()
    for place in reversed(range(first, len(parts))):
        if names[place - 1] in _PARENTS_OF_HOMES or any(user in names[place] for user in users):
            return ["~", *parts[place + 1 :]]
    return parts[first:]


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

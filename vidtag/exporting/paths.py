"""Whether a path can take an output, found out before the work that makes it."""

import errno
import os
import stat
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vidtag.exporting.media_files import has_valid_mark, is_media
from vidtag.support.errors import VidtagError
from vidtag.support.files import PathLike


def check_output(path: Path, inputs: Iterable[PathLike] = (), *, folder: bool = False) -> None:
    """Refuse a file, or a `folder` of files, that cannot be written or would replace `inputs` or media."""
    if any(same_file(path, Path(source)) for source in inputs):
        raise VidtagError(f"{path} is an input, which vidtag never overwrites. Give the output another name.")
    try:
        with suppress(FileNotFoundError):
            if not (stat.S_ISDIR if folder else stat.S_ISREG)(path.stat().st_mode):
                kind = "folder" if folder else "regular file"
                raise VidtagError(f"Cannot write {path}: it is not a {kind}. Give the output another name.")
            if not folder and is_media(real(path)) and not has_valid_mark(path):
                raise VidtagError(
                    f"{path} holds video, sound or a photo that vidtag did not write, or that was edited "
                    "since. Give the output another name, or move that file."
                )
        trial = scratch_path(path if path.is_dir() else real(path).parent)
        trial.touch(exist_ok=False)
        trial.unlink()
    except OSError as error:
        raise cannot_write(path, error) from error


def scratch_path(folder: Path) -> Path:
    """An unused, hidden name in the folder.

    On Windows before Python 3.13, `tempfile` tries two billion names in a folder that refuses them all.
    """
    return folder / f".{uuid.uuid4().hex}.part"


def cannot_write(path: Path, error: OSError) -> VidtagError:
    if error.errno == errno.ENOENT:
        return VidtagError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    cause = error.strerror or error
    return VidtagError(f"Cannot write {path}: {cause}. Check the name, the permissions and the free space.")


def video_inputs(video: PathLike) -> list[Path]:
    """A video's file, and the names that its description may have beside it."""
    name = os.fspath(video)
    return [Path(name), *(Path(f"{stem}.info.json") for stem in (name, name.removesuffix(Path(name).suffix)))]


def real(path: Path) -> Path:
    """With links followed, so that writing changes a link's target and leaves the link."""
    return Path(os.path.realpath(path))


def same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return real(one) == real(other)

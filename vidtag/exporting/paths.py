"""Checks that an output path can be written, and lists the input files that no output may replace."""

import errno
import os
import stat
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vidtag.exporting.media_files import has_valid_mark, is_media
from vidtag.plugins.settings import Settings
from vidtag.support.errors import VidtagError
from vidtag.support.files import PathLike


def check_output(path: Path, inputs: Iterable[PathLike] = (), *, folder: bool = False) -> None:
    """Refuse a file, or a `folder` of files, that cannot be written or would replace `inputs` or media."""
    if any(same_file(path, Path(source)) for source in inputs):
        raise VidtagError(f"{path} is an input, which vidtag never overwrites. Give the output another name.")
    try:
        with suppress(FileNotFoundError):
            _require_replaceable(path, folder)
        test_file = scratch_path(path)
        test_file.touch(exist_ok=False)
        test_file.unlink()
    except OSError as error:
        raise cannot_write(path, error) from error


def _require_replaceable(path: Path, folder: bool) -> None:
    mode = path.stat().st_mode
    is_right_kind = stat.S_ISDIR(mode) if folder else stat.S_ISREG(mode)
    if not is_right_kind:
        kind = "folder" if folder else "regular file"
        raise VidtagError(f"Cannot write {path}: it is not a {kind}. Give the output another name.")
    if not folder and is_media(follow_links(path)) and not has_valid_mark(path):
        raise VidtagError(
            f"{path} holds video, sound or a photo that vidtag did not write, or that was edited "
            "since. Give the output another name, or move that file."
        )


def scratch_path(output: Path) -> Path:
    """An unused, hidden name inside `output` if that is a folder, and otherwise beside it.

    On Windows before Python 3.13, `tempfile` tries two billion names in a folder that refuses them all.
    """
    folder = output if output.is_dir() else follow_links(output).parent
    return folder / f".{uuid.uuid4().hex}.part"


def cannot_write(path: Path, error: OSError) -> VidtagError:
    if error.errno == errno.ENOENT:
        return VidtagError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    cause = error.strerror or error
    return VidtagError(f"Cannot write {path}: {cause}. Check the name, the permissions and the free space.")


def video_inputs(video: PathLike) -> list[Path]:
    """A video's file, and the names that its description may have beside it."""
    name = os.fspath(video)
    stem = name.removesuffix(Path(name).suffix)
    return [Path(name), Path(f"{name}.info.json"), Path(f"{stem}.info.json")]


def photo_inputs(paths: Iterable[Path]) -> list[Path]:
    """The given files and folders, and the tables of tags and labels in those folders."""
    inputs = list(paths)
    for folder in [path for path in inputs if path.is_dir()]:
        inputs += [file for file in folder.iterdir() if file.name.casefold() in ("tags.csv", "truth.csv")]
    return inputs


def settings_inputs(settings: Settings) -> list[PathLike]:
    """The files that the settings name: the library, vocabulary, config file, photo table and plugins."""
    photo_table = settings.photos and Path(settings.photos, "tags.csv")
    named = [settings.vocabulary, settings.config_file, photo_table, *settings.plugins]
    return [settings.library_file, *(path for path in named if isinstance(path, str | Path))]


def follow_links(path: Path) -> Path:
    """The path with symbolic links resolved, so that writing replaces a link's target and not the link."""
    return Path(os.path.realpath(path))


def same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return follow_links(one) == follow_links(other)

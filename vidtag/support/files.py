"""Where vidtag keeps things, and how it reads and writes files."""

import hashlib
import os
import shutil
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import platformdirs

from vidtag.support import limits
from vidtag.support.errors import VidtagError

PathLike = str | os.PathLike[str]

_SAMPLES = 32
_SAMPLE_BYTES = 65_536


def home(part: Literal["cache", "models", "data", "config"]) -> Path:
    """The folder for one kind of stored data. It may not exist yet."""
    if part == "models" and (shared := os.environ.get("VIDTAG_MODELS")):
        return Path(shared).expanduser().absolute()
    if root := os.environ.get("VIDTAG_HOME"):
        return Path(root).expanduser().absolute() / part
    folders = platformdirs.PlatformDirs("vidtag", appauthor=False)
    return {
        "cache": folders.user_cache_path / "cache",
        "models": folders.user_cache_path / "models",
        "data": folders.user_data_path,
        "config": folders.user_config_path,
    }[part]


def is_in_home(name: object) -> bool:
    """Whether a path is inside a folder that vidtag writes to, or on the way to one."""
    path, folders = Path(str(name)), (home("cache"), home("models"), home("data"))
    return any(path.is_relative_to(folder) or folder.is_relative_to(path) for folder in folders)


def read_text(path: Path) -> str:
    """A UTF-8 file's text, without a byte-order mark and with every line end as a newline."""
    try:
        limits.require_at_most(limits.TEXT_FILE_BYTES, path.stat().st_size, f"Bytes in {path}", "Split it.")
        text = path.read_text(encoding="utf-8-sig")
        if "\0" in text:  # UTF-16 without its mark, or no text at all
            raise UnicodeError
        return text
    except UnicodeError as error:
        raise VidtagError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except OSError as error:
        raise VidtagError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path with the same extension, which replaces `path` only if the block finishes."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.part{path.suffix}")
    try:
        yield scratch
        with suppress(OSError):  # a private file stays private
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def fingerprint(path: Path) -> str:
    """A hash of the file's size and 2 MB of samples. Confirm a match with `hashing.content_hash`."""
    size = path.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for sample in range(_SAMPLES):
            file.seek(max(0, size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:32]


class FileFinder:
    """Finds files by names typed on any system: with either slash, letter case or form of accents."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.by_folded_name: dict[str, Path] | None = None

    def find(self, name: str) -> Path | None:
        if os.path.isfile(path := self.folder / name):  # noqa: PTH113 (Path.is_file raises for a long name)
            return path
        if self.by_folded_name is None:
            paths = sorted(path for path in self.folder.rglob("*") if path.is_file())
            self.by_folded_name = {self._fold(str(path.relative_to(self.folder))): path for path in paths}
        return self.by_folded_name.get(self._fold(name))

    @staticmethod
    def _fold(name: str) -> str:
        return unicodedata.normalize("NFKC", name).casefold().replace("\\", "/").removeprefix("./")


def fingerprint_of(video: str) -> str:
    """The fingerprint within a video's id."""
    return video.partition("-")[0]
